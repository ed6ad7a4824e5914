"""Works out what an index's dashboard can show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._dashboards.panels import Subject
from ucphrase_index._stores.base import is_mapped_date
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.queries import NANOSECOND_DAYS, expression

_LINES, _MOST_LINES = 5, 20


class TrendFacts(NamedTuple):
    """What a dashboard needs to know of an index's trends. The defaults are for one with none."""

    unit: str = "year"
    table: str | None = None
    emerging: Sequence[str] = ()


def chosen_keys(
    collection: Collection, phrases: Sequence[str], note: Callable[[str], None]
) -> list[str]:
    """The keys of the phrases that the user wants drawn over time."""
    if len(phrases) > _MOST_LINES:
        raise UsageError(f"Give `phrases` at most {_MOST_LINES} times.")
    collection.require_enriched()
    chosen = list(collection.keys(phrases))
    known = collection.store.counts.of(collection.selection, collection.path(), chosen)
    for key in (key for key in chosen if key not in known):
        note(f"No document uses '{key}' yet, so its line is not drawn.")
    return chosen


def subject_of(collection: Collection, chosen: Sequence[str], trends: TrendFacts) -> Subject:
    is_date = is_mapped_date(collection.indices, collection.date_field)
    subject = Subject(
        collection.index,
        expression(collection.selection.index),
        collection.target,
        collection.fields,
        collection.date_field if is_date else None,
        trends.unit,
        trends.table,
        chosen or trends.emerging[:_LINES],
        collection.types,
        facet=collection.facet(),
        has_subjects=collection.has_subjects,
    )
    is_recent_only = is_date and collection.dates.in_nanoseconds
    return replace(subject, first_day=NANOSECOND_DAYS[0]) if is_recent_only else subject


def with_fields(subject: Subject, connection: Connection) -> Subject:
    """`subject` with its indices' fields, which only OpenSearch Dashboards needs to be told."""
    capabilities = {
        name: connection.call("GET", path_to(name, "_field_caps"), fields="*")["fields"]
        for name in filter(None, (subject.index, subject.trends))
    }
    return replace(subject, capabilities=capabilities)
