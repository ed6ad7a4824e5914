"""`trends`, which also refreshes the table that dashboards read and can write a page."""

from dataclasses import replace
from pathlib import Path

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import MAX_TRENDS, TrendOptions
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._trends.report import DIRECTIONS, Report, find_trends
from ucphrase_index._trends.table import TABLE_ROWS, publish


def trend_report(index: OpenIndex, options: TrendOptions, page: Path | None) -> tuple[Report, bool]:
    """The report in the direction that was asked for, and whether `top` cut it short.

    `page` gets both directions as HTML.
    """
    collection = index.collection(options.date_field)
    publishes = not (options.query or options.type or options.facet) and (
        not options.recent or index.store.tables.size(trends_table(index.name)) is None
    )
    kept = max(options.top, TABLE_ROWS)
    # A page says how many there are in all.
    wider = MAX_TRENDS if page else min(MAX_TRENDS, max(options.top + 1, kept * publishes))
    report = find_trends(
        collection, replace(options, top=wider), DIRECTIONS if page or publishes else ()
    )
    listed = {own: [t for t in report.trends if t["direction"] == own] for own in DIRECTIONS}
    if publishes:
        try:
            publish(collection, [trend for own in listed.values() for trend in own[:kept]])
        except StoreError as error:  # A reader may not be allowed to.
            index.note(f"The trends index was not refreshed. {error}")
    if page:
        from ucphrase_index._web.explorer.rendering import mailable

        page.write_bytes(mailable(index.name, options, report, listed))
    trends = listed[options.direction]
    return replace(report, trends=trends[: options.top]), len(trends) > options.top
