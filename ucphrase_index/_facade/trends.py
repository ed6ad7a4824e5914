"""`trends`, which also refreshes the table that dashboards read and can write a page."""

from dataclasses import replace
from pathlib import Path

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._trends.report import DIRECTIONS, Report, find_trends
from ucphrase_index._trends.table import TABLE_ROWS, publish


def trend_report(index: OpenIndex, options: TrendOptions, page: Path | None) -> Report:
    """The report in the direction that was asked for. `page` gets both directions as HTML."""
    collection = index.collection(options.date_field)
    publishes = not (options.query or options.type) and (
        not options.recent or index.store.tables.size(trends_table(index.name)) is None
    )
    wider = replace(options, top=max(options.top, TABLE_ROWS * publishes))
    report = find_trends(collection, wider, DIRECTIONS if page or publishes else ())
    if publishes:
        try:
            publish(collection, report.trends)
        except StoreError as error:  # A reader may not be allowed to.
            index.note(f"The trends index was not refreshed. {error}")
    listed = {
        direction: [t for t in report.trends if t["direction"] == direction][: options.top]
        for direction in DIRECTIONS
    }
    if page:
        from ucphrase_index._web.explorer.rendering import mailable

        page.write_bytes(mailable(index.name, options.query, report, listed))
    return replace(report, trends=listed[options.direction])
