"""Tells a bare year or month from its first day, which is how both stores index it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.dates import to_iso_period
from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.destination import originals
from ucphrase_index._stores.base import Search, Selection

_SAMPLE_SIZE = 20  # The documents of one day whose dates are read as they were written.
_SAMPLED_MONTHS = 3


def on_first_day(collection: Collection, selection: Selection, month: str) -> Selection:
    """Selects the documents that are indexed on the first day of `month`."""
    dates = replace(collection.dates, start=f"{month}-01", end=f"{month}-02")
    return replace(selection, dates=dates)


def vague_dates(
    collection: Collection, selection: Selection, periods: Iterable[str]
) -> dict[str, str]:
    """Finds the periods that hold documents with a vaguer date, as "2023-01" may hold "2023"."""
    firsts = (period for period in periods if period.endswith("-01"))
    dates = {p: _vaguest_date(collection, selection, p[: len("YYYY-MM")]) for p in firsts}
    return {period: written for period, written in dates.items() if len(written) < len(period)}


def _vaguest_date(collection: Collection, selection: Selection, month: str) -> str:
    """Returns the least precise date that is written for the first day of `month`.

    For "2023-01" that is "2023", "2023-01" or "2023-01-01".
    """
    store, settings, day = collection.store, collection.settings, f"{month}-01"
    field = (settings.date_field if settings and settings.dest else collection.date_field) or ""
    by_hash = collection.indexed_path("text_hash")  # An arbitrary order, the same in every store.
    search = Search(collection.target, _SAMPLE_SIZE, facets=0, by_keyword=by_hash)
    hits = store.search(on_first_day(collection, selection, month), search).hits
    written = [day]
    for source in originals(store, hits) if hits else ():
        for value in values_at(source, field):
            with suppress(ValueError, OverflowError):
                written.append(to_iso_period(value))
    return min((period for period in written if day.startswith(period)), key=len)


class DatePrecision:
    """Shortens an indexed day to its year or month, if the collection writes such dates."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def written(self, day: str | None) -> str | None:
        if not day or not day.endswith("-01"):
            return day
        return day[: self._new_year_length if day.endswith("-01-01") else self._new_month_length]

    @cached_property
    def _new_year_length(self) -> int:
        januaries = [month for month in self._busiest_months if month.endswith("-01")]
        return min(self._shortest(januaries), self._new_month_length)

    @cached_property
    def _new_month_length(self) -> int:
        return self._shortest([m for m in self._busiest_months if not m.endswith("-01")])

    def _shortest(self, months: list[str]) -> int:
        collection = self._collection
        dates = (
            _vaguest_date(collection, collection.selection, m) for m in months[:_SAMPLED_MONTHS]
        )
        return min(map(len, dates), default=len("YYYY-MM-DD"))

    @cached_property
    def _busiest_months(self) -> list[str]:
        try:
            dated = self._collection.dated()
            months = self._collection.store.counts.timeline(dated, len("YYYY-MM")).documents
        except StoreError:
            return []
        return sorted(months, key=lambda month: (-months[month], month))
