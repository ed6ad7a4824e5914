"""Compares a recent period with all earlier dates. Every page and command tests a change here."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Search, Selection
from ucphrase_index._trends import measures
from ucphrase_index._trends.monthly_counts import PhraseCounts, min_documents_among, phrase_counts
from ucphrase_index._trends.periods import (
    DAY,
    MONTH,
    WIDTHS,
    Range,
    in_width,
    is_short,
    suitable_width,
)

_FALSE_DISCOVERY_RATE = 0.05
_LENGTH_SAMPLE = 500  # The documents on each side whose texts are measured.
# Longer texts count as being of this quantile's length, so that a few huge ones decide nothing.
_LENGTH_CAP_QUANTILE = 0.95


class NoComparisonError(StoreError):
    """The collection has no dates, or no documents in the recent period or before it."""


class PhraseChange(NamedTuple):
    """A phrase is in `a` of `n` recent documents and `b` of `m` earlier ones."""

    phrase: str
    a: int
    n: int
    b: int
    m: int
    q_value: float
    strength: float
    twins: tuple[str, ...] = ()

    @property
    def is_emerging(self) -> bool:
        return self.a * self.m > self.b * self.n

    @property
    def documents(self) -> int:
        """The phrase's recent documents if it is emerging, and its earlier ones if fading."""
        return self.a if self.is_emerging else self.b


def periods_of(
    collection: Collection,
    selection: Selection | None = None,
    recent: Range | None = None,
    unit: str | None = None,
) -> dict[str, int]:
    """Returns the number of enriched, dated documents in each period that has any."""
    collection.require_enriched()
    counts, is_narrowed = collection.store.counts, selection not in (None, collection.selection)
    selection = collection.dated(selection, recent.end if recent else "")
    if not (dates := counts.timeline(selection, MONTH).documents):
        raise NoComparisonError(
            "No enriched document with a date matches the query. Widen it."
            if is_narrowed
            else str(collection.no_dates())
        )
    if unit == "day" or (not unit and is_short(dates)):
        dates = counts.timeline(selection, DAY).documents
    return in_width(dates, WIDTHS[unit] if unit else suitable_width(dates, recent))


@dataclass(frozen=True)
class Comparison:
    """The documents of `dated` that are in the period `recent`, against the earlier ones."""

    collection: Collection
    dated: Selection
    recent: Range

    @property
    def now(self) -> Selection:
        return self._between(self.recent.start, self.recent.end)

    @property
    def before(self) -> Selection:
        return self._between(None, self.recent.start)

    @cached_property
    def counts(self) -> PhraseCounts:
        return phrase_counts(self.collection, self.recent.end)

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The number of recent documents, and the number of earlier ones."""
        start, end = self.recent.start, self.recent.end
        width = MONTH if start.endswith("-01") and end.endswith("-01") else DAY
        periods = self.collection.store.counts.timeline(self.dated, width).documents
        until = [sum(n for p, n in periods.items() if p < day[:width]) for day in (start, end)]
        return until[1] - until[0], until[0]

    def length_ratio(self, field: str) -> float:
        """How many times as long the recent texts are as the earlier ones, in a sample of each.

        A text gets no more areas by being longer, so for that field the ratio is 1.
        """
        return 1.0 if field == "areas" else self._length_ratio

    @cached_property
    def _length_ratio(self) -> float:
        samples = self._lengths(self.now), self._lengths(self.before)
        pooled = sorted(length for lengths in samples for length in lengths)
        longest = pooled[int(_LENGTH_CAP_QUANTILE * len(pooled))] if pooled else 0
        recent, earlier = (fmean([min(n, longest) for n in lengths] or [0]) for lengths in samples)
        return recent / earlier if recent and earlier else 1.0

    def _lengths(self, selection: Selection) -> list[int]:
        """The number of characters in each document of a sample that is the same in every store."""
        collection, fields = self.collection, self.collection.fields
        by_hash = collection.indexed_path("text_hash")
        search = Search(collection.target, _LENGTH_SAMPLE, 0, by_keyword=by_hash, paths=fields)
        return [
            sum(len(v) for f in fields for v in values_at(hit.source, f) if isinstance(v, str))
            for hit in collection.store.search(selection, search).hits
        ]

    def significant(self, field: str, least_docs: int) -> list[PhraseChange]:
        """Returns the changes that neither chance nor text length explains, strongest first."""
        counts, path = self.counts, f"{self.collection.target}.{field}"
        min_docs = min_documents_among(self.collection.store.count(self.dated), least_docs)
        (n, m), length_ratio = self.sizes, self.length_ratio(field)
        # The number of tests comes from total counts. Choosing it by recent counts would break the
        # control of the false discovery rate.
        totals = counts.frequent(self._between(None, self.recent.end), path, min_docs)
        recent = counts.frequent(self.now, path, min_docs)
        expected = [
            p for p, total in totals.items() if p not in recent and total * n >= min_docs * (n + m)
        ]
        recent |= dict.fromkeys(expected, 0) | counts.of(self.now, path, expected)
        pairs = [(phrase, a, max(0, totals.get(phrase, a) - a)) for phrase, a in recent.items()]
        tables = [(a, n, b, measures.adjusted_total(a, n, b, m, length_ratio)) for _, a, b in pairs]
        # Both directions are tested, so each test counts twice.
        q_values = measures.q_values([measures.p_value(*t) for t in tables], 2 * len(totals))
        changes = [
            PhraseChange(phrase, a, n, b, m, q_value, measures.strength(*table))
            for (phrase, a, b), table, q_value in zip(pairs, tables, q_values, strict=True)
            if q_value <= _FALSE_DISCOVERY_RATE and max(a, b) >= min_docs
        ]
        return sorted(changes, key=lambda change: (-change.strength, change.phrase))

    def _between(self, start: str | None, end: str) -> Selection:
        dates = self.collection.dates
        return replace(self.dated, dates=replace(dates, start=start or dates.start, end=end))
