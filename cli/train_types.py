"""`train-types`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.training import TypeTrainOptions

from . import options
from .app import command
from .output import Format, say, show_record
from .running import metered


@command("train-types")
def train_types(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Labels as brat, CoNLL, JSONL or ACL RD-TEC XML: files, folders or archives.",
        ),
    ],
    *,
    asked: TypeTrainOptions,
    aux: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TASK=PATH",
            help="Learn a second task too, which may help the first. TASK is chunking, framenet, "
            "hyperlinks, multiword or supersense, and PATH is its corpus. With phrases=INDEX, it "
            "is the phrases of an index's own text. Repeat it for more tasks.",
        ),
    ] = None,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Learn phrases' boundaries and types from labelled text.

    --field and the store's options are for `--aux phrases=INDEX`.
    """
    from ucphrase_index._facade.type_training import train_types

    with metered() as progress:
        report = train_types(files, aux or (), asked, store, progress)
    show_record(asdict(report), form)
    say(f"Give --types {asked.out} to `enrich`, `tag` or `serve` to use it.")
