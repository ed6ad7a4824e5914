"""Works out what an index's dashboard can show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._dashboards.panels import DashboardConfig
from ucphrase_index._stores.base import is_mapped_date
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.queries import NANOSECOND_DAYS, expression

_DEFAULT_LINES = 5  # How many emerging phrases are charted when the user names none.
_MAX_LINES = 20


class TrendFacts(NamedTuple):
    """What a dashboard needs to know of an index's trends. The defaults mean no trends."""

    unit: str = "year"
    table: str | None = None
    emerging: Sequence[str] = ()


def chosen_keys(
    collection: Collection, phrases: Sequence[str], note: Callable[[str], None]
) -> list[str]:
    """Returns the keys of the phrases that the user wants charted over time."""
    if len(phrases) > _MAX_LINES:
        raise UsageError(f"Give `phrases` at most {_MAX_LINES} times.")
    collection.require_enriched()
    chosen = list(collection.keys(phrases))
    known = collection.store.counts.of(collection.selection, collection.path(), chosen)
    for key in (key for key in chosen if key not in known):
        note(f"No document uses '{key}' yet, so its line is not drawn.")
    return chosen


def config_of(collection: Collection, chosen: Sequence[str], trends: TrendFacts) -> DashboardConfig:
    is_date = is_mapped_date(collection.indices, collection.date_field)
    config = DashboardConfig(
        collection.index,
        expression(collection.selection.index),
        collection.target,
        collection.fields,
        collection.date_field if is_date else None,
        trends.unit,
        trends.table,
        chosen or trends.emerging[:_DEFAULT_LINES],
        collection.types,
        facet=collection.facet(),
        has_subjects=collection.has_subjects,
    )
    is_recent_only = is_date and collection.dates.in_nanoseconds
    return replace(config, first_day=NANOSECOND_DAYS[0]) if is_recent_only else config


def with_fields(config: DashboardConfig, connection: Connection) -> DashboardConfig:
    """Adds the indices' field capabilities, which only OpenSearch Dashboards needs."""
    capabilities = {
        name: connection.call("GET", path_to(name, "_field_caps"), fields="*")["fields"]
        for name in filter(None, (config.index, config.trends))
    }
    return replace(config, capabilities=capabilities)
