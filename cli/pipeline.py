"""`pipeline`."""

from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import FieldsOption

from . import options
from .app import command
from .output import Format, say, show_record
from .running import opened


@command("pipeline")
def pipeline(
    index: options.IndexName,
    *,
    text: FieldsOption,
    set_default: Annotated[
        bool,
        typer.Option(
            "--set-default",
            help="Make it the index's default pipeline. An existing one runs first.",
        ),
    ] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Detach the pipeline and delete it.")
    ] = False,
    fail_closed: Annotated[
        bool | None,
        typer.Option(
            "--fail-closed/--fail-open",
            help=(
                "Reject a document that cannot be tagged, or index it untagged. Default: as "
                "before, or open."
            ),
        ),
    ] = None,
    check: Annotated[bool, typer.Option(help="Try the service with a simulated document.")] = True,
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
    from ucphrase_index._facade import ingest

    if set_default + remove + bool(service) > 1:
        raise UsageError("Give only one of --set-default, --remove and --service.")
    with opened(index, store) as handle:
        if remove:
            show_record({"removed": ingest.remove_pipeline(handle)}, form)
        elif service:
            texts = ingest.other_setups(handle, text.fields, service)
            if form is Format.TABLE:
                print("\n".join(texts.values()))
            else:
                show_record(texts, form)
        else:
            report = ingest.create_pipeline(handle, text.fields, set_default, fail_closed, check)
            show_record(report, form)
            say(
                "A server prints a document anew after any pipeline, which rounds some numbers. "
                "docs/ingest.md says which; `enrich --watch` keeps them all."
            )
            if not report["default_for"]:
                say(f"Index with ?pipeline={report['pipeline']}, or attach it with --set-default.")
            elif report["default_for"] != [index]:
                say("Indices made later need this in their template. docs/ingest.md shows how.")
