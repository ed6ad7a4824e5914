"""Counts documents for the charts of dates. Records with only a year get a bar of their own."""

from collections.abc import Mapping
from dataclasses import replace

from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.date_precision import on_first_day, vague_dates
from ucphrase_index._stores.base import Selection
from ucphrase_index._trends.periods import DAY, MONTH, YEAR, first_day, in_width, ordinal
from ucphrase_index._web.explorer.charts import Bar, bars_of

_MAX_MONTHLY_BARS = 36  # The histogram shows a longer range by year.


def histogram(collection: Collection, selection: Selection) -> list[Bar]:
    """Returns bars by day, month or year, whichever suits the dates of the selected documents."""
    try:
        dated = replace(selection, dates=selection.dates or collection.dates)
    except StoreError:
        return []
    counts = collection.store.counts
    periods = counts.timeline(dated, MONTH).documents
    if len(periods) == 1:
        periods = counts.timeline(dated, DAY).documents
    elif all(month.endswith("-01") for month in periods) or (
        ordinal(max(periods)) - ordinal(min(periods)) >= _MAX_MONTHLY_BARS
    ):
        return bars_of(in_width(periods, YEAR))
    return bars_of(_set_apart(collection, dated, periods, vague_dates(collection, dated, periods)))


def share_bars(collection: Collection, dated: Selection, totals: Mapping[str, int]) -> list[Bar]:
    """Returns the share that `dated` has of `totals`, which counts all documents by period."""
    periods = collection.store.counts.timeline(dated, len(min(totals))).documents
    vague = vague_dates(collection, collection.dated(), totals)
    periods = _set_apart(collection, dated, periods, vague)
    return bars_of(periods, periods | _set_apart(collection, collection.dated(), totals, vague))


def _set_apart(
    collection: Collection, dated: Selection, periods: Mapping[str, int], vague: Mapping[str, str]
) -> dict[str, int]:
    """Moves the documents of each `vague` period's first day to the date that they are given."""
    assert dated.dates
    counts = dict(periods)
    for period, written in vague.items():
        if period in counts and first_day(period).isoformat() >= (dated.dates.start or ""):
            first = on_first_day(collection, dated, period[:MONTH])
            counts[written] = collection.store.count(first)
            counts[period] -= counts[written]
    return {period: count for period, count in counts.items() if count}
