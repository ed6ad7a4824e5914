"""`train-types`."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import ucphrase_index
from ucphrase_index import (
    UsageError,
)
from ucphrase_index.frontend import (
    StoreOptions,
    TypeTrainOptions,
    given,
)

from . import options
from .app import command
from .output import Format, say, show_record
from .running import metered, opened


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

    The text of --unlabelled and of `--aux phrases=INDEX` is named by --field. Only the latter uses
    the store's options.
    """
    with metered() as control, ExitStack() as indices:
        corpora: dict[str, list[str | ucphrase_index.Index]] = {}
        for task, source in map(_task_and_source, aux or ()):
            index = indices.enter_context(opened(source, store)) if task == "phrases" else None
            corpora.setdefault(task, []).append(index or source)
        report = ucphrase_index.train_types(*files, **given(asked), aux=corpora, control=control)
    show_record(asdict(report), form)
    say(f"Give --types {asked.out} to `enrich`, `tag` or `serve` to use it.")


def _task_and_source(text: str) -> tuple[str, str]:
    task, _, source = text.partition("=")
    if not source:
        raise UsageError(f"--aux takes TASK=PATH, such as chunking=train.txt; not '{text}'.")
    return task, source
