"""`dashboards`."""

from ucphrase_index.frontend import DashboardOptions, StoreOptions, given

from . import options
from .app import command
from .output import Format, show_record
from .running import opened


@command("dashboards", examples=["papers --url URL --kibana https://localhost:5601"])
def dashboards(
    index: options.IndexName,
    *,
    asked: DashboardOptions,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Import a ready dashboard, signing in as to the cluster, or write it to a file."""
    with opened(index, store) as handle:
        report = handle.create_dashboard(**given(asked))
    show_record(report, form)
