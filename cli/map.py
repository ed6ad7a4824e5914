"""`map`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import DateOption, FacetOption

from . import options
from .app import command
from .output import Format, show_rows
from .running import opened


class MapFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    VOSVIEWER = "vosviewer"
    GRAPHML = "graphml"


@command("map")
def map_topics(
    index: options.IndexName,
    *,
    top: Annotated[int, typer.Option(help="How many of the commonest topics to take.")] = 100,
    facet: FacetOption,
    dates: DateOption,
    form: Annotated[
        MapFormat,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="The clusters as table, json or csv, or the network as vosviewer or graphml.",
        ),
    ] = MapFormat.TABLE,
    store: StoreOptions,
) -> None:
    """Group the topics by the documents that they share. `explore` draws the same map."""
    from ucphrase_index._facade.maps import EXPORTS, cluster_rows, network_of

    with opened(index, store) as handle:
        network = network_of(handle, top, facet.facet, dates.date_field)
    if form in EXPORTS:
        sys.stdout.buffer.write(EXPORTS[form](network))
    else:
        show_rows(cluster_rows(network), ("cluster", "members", "growing"), Format(form))
