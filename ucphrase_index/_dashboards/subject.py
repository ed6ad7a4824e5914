"""Works out what an index's dashboard can show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._dashboards.panels import Subject
from ucphrase_index._stores.base import is_mapped_date
from ucphrase_index._stores.cluster.connection import path_to
from ucphrase_index._stores.cluster.queries import NANOSECOND_DAYS, expression
from ucphrase_index._stores.cluster.store import ClusterStore
from ucphrase_index._trends.periods import WIDTHS
from ucphrase_index._trends.report import periods_of
from ucphrase_index._trends.table import refresh_trends

_LINES, _MOST_LINES = 5, 20


def subject_of(
    collection: Collection, phrases: Sequence[str], note: Callable[[str], None]
) -> Subject:
    if len(phrases) > _MOST_LINES:
        raise UsageError(f"Give --phrase at most {_MOST_LINES} times.")
    collection.require_enriched()
    tables, chosen = collection.store.tables, list(collection.keys(phrases))
    known = collection.store.counts.of(collection.selection, collection.path(), chosen)
    for key in (key for key in chosen if key not in known):
        note(f"No document uses '{key}' yet, so its line is not drawn.")
    unit, trends = "year", None
    try:
        width = len(min(periods_of(collection)))
        unit = next(name for name in WIDTHS if WIDTHS[name] == width)
        if tables.size(name := trends_table(collection.index)) is None:
            refresh_trends(collection)
        trends, rows = name, [row for row in tables.rows(name) if row["direction"] == "emerging"]
        chosen = chosen or [row["phrase"] for row in rows if not row["boilerplate"]][:_LINES]
    except StoreError as error:
        note(f"The panels of trends are left out. {error}")
    is_date = is_mapped_date(collection.indices, collection.date_field)
    index = expression(collection.selection.index)
    subject = Subject(
        collection.index,
        index,
        collection.target,
        collection.fields,
        collection.date_field if is_date else None,
        unit,
        trends,
        chosen,
        collection.types,
        capabilities={name: _capabilities(collection, name) for name in (index, trends) if name},
    )
    is_recent_only = is_date and collection.dates.in_nanoseconds
    return replace(subject, first_day=NANOSECOND_DAYS[0]) if is_recent_only else subject


def _capabilities(collection: Collection, index: str) -> Any:
    assert isinstance(collection.store, ClusterStore)
    connection = collection.store.connection
    return connection.call("GET", path_to(index, "_field_caps"), fields="*")["fields"]
