"""`pipeline`."""

from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError

from . import options
from .app import command
from .output import Format, say, show_record


@command("pipeline")
def pipeline(
    index: options.IndexName,
    *,
    field: options.Fields = None,
    set_default: Annotated[
        bool, typer.Option("--set-default", help="Attach it, after any default pipeline.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Detach and delete it.")] = False,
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
        typer.Option(metavar="URL", help="Print set-ups that need no plugin, for this service."),
    ] = None,
    form: options.Formatted = Format.TABLE,
    where: options.StoreOptions,
) -> None:
    """Create the ingest pipeline that tags an index's new documents."""
    from ucphrase_index._ingest import setup as job
    from ucphrase_index._ingest.without_plugin import alternatives

    if set_default + remove + bool(service) > 1:
        raise UsageError("Give only one of --set-default, --remove and --service.")
    with where.open() as store:
        if remove:
            show_record({"removed": job.remove(store, index)}, form)
        elif service:
            settings = job.settings_for(store, index, field, say)
            texts = alternatives(store, index, settings, service)
            job.prepare(store, index, settings)
            if form is Format.TABLE:
                print("\n".join(texts.values()))
            else:
                show_record(texts, form)
        else:
            report = job.set_up(store, index, field, set_default, fail_closed, check, say)
            show_record(report, form)
            say(
                "A server prints a document anew after any pipeline, which rounds some numbers. "
                "docs/ingest.md says which; `enrich --watch` keeps them all."
            )
            if not report["default_for"]:
                say(f"Index with ?pipeline={report['pipeline']}, or attach it with --set-default.")
            elif report["default_for"] != [index]:
                say("Indices made later need this in their template. docs/ingest.md shows how.")
