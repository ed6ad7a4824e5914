"""`map`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from ucphrase_index.frontend import (
    MapOptions,
    StoreOptions,
    given,
)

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
    asked: MapOptions,
    form: Annotated[
        MapFormat,
        typer.Option(
            "--format",
            metavar="FORMAT",
            case_sensitive=False,
            help="The clusters as table, json or csv, or the network as vosviewer or graphml.",
        ),
    ] = MapFormat.TABLE,
    store: StoreOptions,
) -> None:
    """Group the commonest topics by area. `explore` draws the same map."""
    with opened(index, store) as handle:
        if form in (MapFormat.VOSVIEWER, MapFormat.GRAPHML):
            handle.export_map(sys.stdout.buffer, form, **given(asked))
        else:
            clusters = handle.topic_map(**given(asked))
            show_rows(
                clusters, ("cluster", "members", "growing", "area", "documents"), Format(form)
            )
