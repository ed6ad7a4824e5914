"""`train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from . import options
from .app import command
from .output import Format, say, show_record
from .running import metered


@command("train")
def train(
    index: options.IndexName,
    *,
    field: options.Fields = None,
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    max_docs: Annotated[int, typer.Option(help="The size of the random sample.")] = 2000,
    language: Annotated[str, typer.Option(help="A spaCy language code.")] = "en",
    layers: Annotated[int, typer.Option(help="The encoder layers whose attention is read.")] = 3,
    tagger: Annotated[
        str, typer.Option(help="fast trains both taggers; attention only that one.")
    ] = "fast",
    seed: Annotated[int, typer.Option(help="The same seed and text give the same model.")] = 0,
    classifier: Annotated[
        str,
        typer.Option(
            help="cnn, or one of the paper's alternatives: tie-or-break, bio-crf, embedding, "
            "fine-tuned."
        ),
    ] = "cnn",
    gazetteer: Annotated[
        str | None,
        typer.Option(help="Learn from this list's phrases, not from those that documents repeat."),
    ] = None,
    query: options.Query = None,
    form: options.Formatted = Format.TABLE,
    machine: options.HardwareOptions,
    where: options.StoreOptions,
) -> None:
    """Train a model on an index's own text. No labels are needed."""
    from ucphrase_index._training.phrases.job import train

    with where.open() as store, metered() as progress:
        report = train(
            store,
            index,
            out,
            fields=field,
            query=query,
            max_docs=max_docs,
            language=language,
            layers=layers,
            tagger=tagger,
            seed=seed,
            classifier=classifier,
            gazetteer=gazetteer,
            hardware=machine.hardware(),
            progress=progress,
        )
    show_record(asdict(report), form)
    say(f"Give --model {out} to `enrich` or `tag` to use it.")
