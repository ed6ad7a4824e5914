"""`train-types`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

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
    out: Annotated[Path, typer.Option(help="The folder to write the type model to.")],
    dev: Annotated[
        Path | None, typer.Option(help="Labels to stop early on. Default: a tenth of FILE.")
    ] = None,
    aux: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TASK=PATH",
            help="TASK=PATH: also learn chunking, framenet, hyperlinks, multiword or supersense "
            "from a corpus, or phrases=INDEX from an index's own text. Repeat for more.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            help="A BERT- or RoBERTa-family encoder's name or folder, or bilstm for the paper's. "
            "Default: intfloat/e5-small-v2."
        ),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(help="The most passes over the labels. Default: by their size.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed and labels give the same model.")] = 0,
    model: Annotated[
        str | None,
        typer.Option(help="The phrase model that will split the text. Default: shipped."),
    ] = None,
    field: options.Fields = None,
    encoding: options.Encoding = None,
    form: options.Formatted = Format.TABLE,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, or a GPU such as cuda:1.")] = "auto",
    where: options.StoreOptions,
) -> None:
    """Learn phrases' boundaries and types from labelled text.

    --field and the store's options are for `--aux phrases=INDEX`.
    """
    from ucphrase_index._catalog.sample import sample_texts
    from ucphrase_index._taggers.registry import Hardware
    from ucphrase_index._training.types.job import parse_auxiliary, train_types

    def sample(index: str, count: int) -> list[list[str]]:
        with where.open() as store:
            return sample_texts(store, index, field, None, count, seed, progress)

    with metered() as progress:
        report = train_types(
            files,
            out,
            dev=dev,
            auxiliary=list(map(parse_auxiliary, aux or ())),
            sample=sample,
            model=model,
            encoder=encoder,
            epochs=epochs,
            seed=seed,
            encoding=encoding,
            hardware=Hardware(device),
            progress=progress,
        )
    show_record(asdict(report), form)
    say(f"Give --types {out} to `enrich`, `tag` or `serve` to use it.")
