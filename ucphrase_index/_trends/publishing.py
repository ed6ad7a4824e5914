"""Finds trends once for a report, its HTML page, and the trends index that dashboards read."""

from collections.abc import Callable
from dataclasses import replace

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import MAX_TRENDS, TrendOptions
from ucphrase_index._base.results import Trend
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._trends.report import DIRECTIONS, Report, find_trends
from ucphrase_index._trends.table import TABLE_ROWS, publish


def find_and_publish(
    collection: Collection,
    options: TrendOptions,
    for_page: bool,
    refresh: bool,
    note: Callable[[str], None],
) -> tuple[Report, dict[str, list[Trend]]]:
    """The report, and its trends by direction. A list is longer than `top` if there are more."""
    is_narrowed = options.query or options.type or options.facet
    publishes = (refresh and not is_narrowed) and (
        not options.recent or collection.store.tables.size(trends_table(collection.index)) is None
    )
    published = max(options.top, TABLE_ROWS)
    top = min(MAX_TRENDS, max(options.top + 1, published * publishes))
    directions = DIRECTIONS if for_page or publishes else ()
    report = find_trends(collection, replace(options, top=top), directions)
    by_direction = {
        direction: [trend for trend in report.trends if trend["direction"] == direction]
        for direction in DIRECTIONS
    }
    if publishes:
        try:
            publish(collection, [t for trends in by_direction.values() for t in trends[:published]])
        except StoreError as error:  # A user who may only read still gets the report.
            note(f"The trends index was not refreshed. {error}")
    return report, by_direction
