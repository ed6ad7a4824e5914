"""Works out what an index's dashboard can show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import is_mapped_date
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.queries import NANOSECOND_DAYS, expression

_DEFAULT_LINES = 5  # How many emerging phrases are charted when the user names none.
_MAX_LINES = 20
# How many of a field's commonest values get a label. Kibana reads them all for each cell it draws.
_MAX_LABELLED_VALUES = 2000


@dataclass(frozen=True)
class DashboardConfig:
    """What one index's dashboard shows."""

    product: str
    name: str
    index: str  # The index that holds the enrichments.
    target: str
    fields: Sequence[str]
    date_field: str | None  # None unless the field is mapped as a date.
    in_nanoseconds: bool
    unit: str  # The period of the charts over time, such as "year".
    trends: str | None  # The name of the trends table, if there is one.
    chosen: Sequence[str]  # The keys of the phrases to chart over time.
    types: Mapping[str, str]  # The phrase types' names, by slug.
    facet: str  # "topics" or "keyphrases".
    has_areas: bool
    has_subjects: bool
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # By field, then by key.
    capabilities: Mapping[str, Any] = field(default_factory=dict)  # Each index's `_field_caps`.

    @property
    def is_kibana(self) -> bool:
        return self.product == "kibana"

    @property
    def first_day(self) -> str:
        """Where the dashboard's time range begins."""
        return NANOSECOND_DAYS[0] if self.in_nanoseconds else "1000-01-01"

    def path(self, name: str) -> str:
        return f"{self.target}.{name}"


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
    chosen = list(dict.fromkeys(collection.keys(phrases)))
    known = collection.store.counts.of(collection.selection, collection.path(), chosen)
    for key in (key for key in chosen if key not in known):
        note(f"No document uses '{key}' yet, so its line stays at zero.")
    return chosen


def config_of(
    collection: Collection, product: str, chosen: Sequence[str], trends: TrendFacts
) -> DashboardConfig:
    is_date = is_mapped_date(collection.indices, collection.date_field)
    return DashboardConfig(
        product=product,
        name=collection.index,
        index=expression(collection.selection.index),
        target=collection.target,
        fields=collection.fields,
        date_field=collection.date_field if is_date else None,
        in_nanoseconds=is_date and collection.dates.in_nanoseconds,
        unit=trends.unit,
        trends=trends.table,
        chosen=chosen or trends.emerging[:_DEFAULT_LINES],
        types=collection.types,
        facet=collection.facet(),
        has_areas=collection.has_areas,
        has_subjects=collection.has_subjects,
    )


def with_labels(
    config: DashboardConfig, collection: Collection, connection: Connection
) -> DashboardConfig:
    """Adds the labels of the areas, of each facet's commonest values and of the charted phrases."""
    names = dict.fromkeys((config.facet, "keyphrases", *(f"types.{s}" for s in config.types)))
    aggs = {
        name: {"terms": {"field": config.path(name), "size": _MAX_LABELLED_VALUES}}
        for name in names
    }
    reply = connection.call("POST", path_to(config.index, "_search"), {"size": 0, "aggs": aggs})
    keys = {name: [b["key"] for b in reply["aggregations"][name]["buckets"]] for name in names}
    trends = collection.store.tables.rows(config.trends) if config.trends else ()
    keys["phrases"] = [*config.chosen, *(row["phrase"] for row in trends)]
    labels = {name: collection.labels(keys[name]) for name in keys if keys[name]}
    labels["areas"] = collection.area_labels
    return replace(config, labels={config.path(name): labels[name] for name in labels})


def with_fields(config: DashboardConfig, connection: Connection) -> DashboardConfig:
    """Adds the indices' field capabilities, which only OpenSearch Dashboards needs."""
    capabilities = {
        name: connection.call("GET", path_to(name, "_field_caps"), fields="*")["fields"]
        for name in filter(None, (config.index, config.trends))
    }
    return replace(config, capabilities=capabilities)
