"""`pipeline`."""

from typing import Annotated

import typer

from ucphrase_index import (
    UsageError,
)
from ucphrase_index.frontend import (
    PipelineOptions,
    StoreOptions,
    given,
)

from . import options
from .app import command
from .output import Format, say, show_record
from .running import opened


@command("pipeline", examples=["papers --url URL --set-default"])
def pipeline(
    index: options.IndexName,
    *,
    asked: PipelineOptions,
    remove: Annotated[
        bool, typer.Option("--remove", help="Detach the pipeline and delete it.")
    ] = False,
    service: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Print the set-ups that call the service at this address with no plugin.",
        ),
    ] = None,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Create the ingest pipeline that tags an index's new documents."""
    if asked.set_default + remove + bool(service) > 1:
        raise UsageError("Give only one of --set-default, --remove and --service.")
    with opened(index, store) as handle:
        if remove:
            show_record({"removed": handle.remove_pipeline()}, form)
        elif service:
            texts = handle.prepare_ingest(service, fields=asked.fields)
            if form is Format.TABLE:
                print("\n".join(texts.values()))
            else:
                show_record(texts, form)
        else:
            report = handle.create_pipeline(**given(asked))
            show_record(report, form)
            say(
                "A server prints a document anew after any pipeline, which rounds some numbers. "
                "docs/ingest.md says which; `enrich --watch` keeps them all."
            )
            if not report["default_for"]:
                say(f"Index with ?pipeline={report['pipeline']}, or attach it with --set-default.")
            elif report["default_for"] != [index]:
                say("Indices made later need this in their template. docs/ingest.md shows how.")
