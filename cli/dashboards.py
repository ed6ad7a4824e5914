"""`dashboards`."""

from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import DateOption

from . import options
from .app import command
from .output import Format, show_record
from .running import opened


@command("dashboards")
def dashboards(
    index: options.IndexName,
    *,
    kibana: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="UCPHRASE_KIBANA",
            help="The address of the Kibana or OpenSearch Dashboards to import into.",
        ),
    ] = None,
    space: Annotated[
        str | None, typer.Option(help="The Kibana space or OpenSearch tenant to import into.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the saved objects to this file instead.")
    ] = None,
    product: Annotated[
        str | None,
        typer.Option(
            help="Make it for kibana or for opensearch. Default: the one that suits the cluster."
        ),
    ] = None,
    phrase: Annotated[
        list[str] | None,
        typer.Option(help="Draw this phrase over time. Default: five emerging ones."),
    ] = None,
    dates: DateOption,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Import a ready dashboard, signing in as to the cluster, or write it to a file."""
    from ucphrase_index._facade.dashboards import import_dashboard, make_dashboard

    if not kibana and not out:
        raise UsageError(
            "Give --kibana URL to import the dashboard, or --out FILE.ndjson to write it."
        )
    with opened(index, store) as handle:
        dashboard = make_dashboard(handle, product, phrase or (), dates.date_field)
    report = {"product": dashboard.product, "objects": len(dashboard.objects)}
    if out:
        out.write_bytes(dashboard.to_ndjson())
        report["file"] = str(out)
    else:
        report["dashboard"] = import_dashboard(dashboard, kibana or "", space, store)
    show_record(report, form)
