"""The documents of each common phrase in each month, which are stored with the vocabulary.

With them, a new period is compared without counting every phrase of the index again.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._stores.base import FacetCounts, Selection, Timeline
from ucphrase_index._trends.periods import MONTH, in_width

FORMAT = 1
_DOCUMENTS_PER_USE = 20_000  # A tested phrase must be in at least one of this many documents.
_MAX_CACHED = 4


def min_documents_among(documents: int, least_docs: int = TrendOptions().least_docs) -> int:
    """The documents that a phrase needs to be tested for a trend, among `documents` dated ones.

    The minimum grows with a large index, so that the number of tested phrases stays bounded.
    """
    return max(least_docs, documents // _DOCUMENTS_PER_USE)


@dataclass(frozen=True, eq=False)
class MonthlyCounts:
    """A sparse matrix with a row for each phrase and a column for each month."""

    built_from: str  # The fingerprint of the vocabulary that was built from the same documents.
    date_field: str
    documents: dict[str, int]  # By month, in order. These months are the columns.
    min_documents: int  # Every phrase that is in this many documents has a row.
    first_seen: dict[str, str]  # Each phrase's earliest day. These phrases are the rows.
    starts: Ints  # Where each row begins in `columns` and `counts`, and where the last one ends.
    columns: Ints
    counts: Ints

    def to_bytes(self) -> bytes:
        head = self.built_from, self.date_field, self.documents, self.min_documents, self.first_seen
        file = io.BytesIO()
        arrays = self.starts, self.columns, self.counts
        np.savez_compressed(file, np.frombuffer(jsonio.dumps(head), np.uint8), *arrays)
        return b"%d\n%b" % (FORMAT, file.getvalue())

    @classmethod
    def from_bytes(cls, data: bytes) -> "MonthlyCounts | None":
        """Returns None for another format, since the store can always count instead."""
        version, _, body = data.partition(b"\n")
        if int(version) != FORMAT:
            return None
        head, *arrays = np.load(io.BytesIO(body)).values()
        return cls(*jsonio.loads(head.tobytes()), *arrays)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {phrase: row for row, phrase in enumerate(self.first_seen)}

    @cached_property
    def months(self) -> list[str]:
        return list(self.documents)

    def totals(self, is_chosen: Bools) -> list[int]:
        """Each phrase's documents in the chosen months."""
        sums = np.add.reduceat(self.counts * is_chosen[self.columns], self.starts[:-1], dtype=int)
        return list(sums.tolist())

    def timeline(self, phrase: str, is_chosen: Bools, width: int) -> Timeline:
        cells = slice(*self.starts[self.rows[phrase] : self.rows[phrase] + 2])
        pairs = zip(self.columns[cells].tolist(), self.counts[cells].tolist(), strict=True)
        months = {self.months[column]: count for column, count in pairs if is_chosen[column]}
        return Timeline(in_width(months, width), self.first_seen[phrase])


class PhraseCounts(Protocol):
    """The part of a store's `FacetCounts` that a comparison needs for every phrase."""

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]: ...

    def frequent(self, selection: Selection, path: str, min_docs: int) -> dict[str, int]: ...

    def timelines(
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]: ...


@dataclass(frozen=True)
class _StoredCounts:
    """Answers from `stored` for whole months of the whole index, and otherwise asks the store."""

    stored: MonthlyCounts
    live: FacetCounts
    whole: Selection  # The documents that `stored` has counted.
    path: str

    def of(self, selection: Selection, path: str, phrases: Sequence[str]) -> dict[str, int]:
        rows = self.stored.rows
        if (months := self._months(selection, path)) is None:
            return self.live.of(selection, path, phrases)
        totals = self.stored.totals(months)
        known = {p: totals[rows[p]] for p in phrases if p in rows and totals[rows[p]]}
        return known | self.live.of(selection, path, [p for p in phrases if p not in rows])

    def frequent(self, selection: Selection, path: str, min_docs: int) -> dict[str, int]:
        months = self._months(selection, path)
        if months is None or min_docs < self.stored.min_documents:
            return self.live.frequent(selection, path, min_docs)
        totals = zip(self.stored.rows, self.stored.totals(months), strict=True)
        return {phrase: total for phrase, total in totals if total >= min_docs}

    def timelines(
        self, selection: Selection, width: int, path: str, phrases: Sequence[str]
    ) -> dict[str, Timeline]:
        """A timeline's first day is the phrase's in the whole index, whatever the selection."""
        months = self._months(selection, path)
        if months is None or width > MONTH or not self.stored.rows.keys() >= set(phrases):
            return self.live.timelines(selection, width, path, phrases)
        lines = {phrase: self.stored.timeline(phrase, months, width) for phrase in phrases}
        return {phrase: line for phrase, line in lines.items() if line.documents}

    def _months(self, selection: Selection, path: str) -> Bools | None:
        """Which months are selected, or None if the selection is not just some whole months."""
        dates = selection.dates
        if path != self.path or replace(selection, dates=self.whole.dates) != self.whole:
            return None
        assert dates and dates.start and dates.end
        if not (dates.start.endswith("-01") and dates.end.endswith("-01")):
            return None
        return np.array([dates.start <= f"{month}-01" < dates.end for month in self.stored.months])


# Keyed by the stored value's version, which is a hash of its content.
_cache: dict[bytes, MonthlyCounts | None] = {}


def phrase_counts(collection: Collection, until: str) -> PhraseCounts:
    """The stored counts, or the store's if any month has gained or lost a document since.

    `until` is as for `Collection.dated`.
    """
    store, key = collection.store, state_key("months", collection.index)
    if not (collection.settings and (version := store.state.version(key))):
        return store.counts
    if (stored := _cache.get(version)) is None and (data := store.state.read(key)):
        if len(_cache) >= _MAX_CACHED:
            _cache.clear()
        stored = _cache[version] = MonthlyCounts.from_bytes(data)
    whole = collection.dated(until=until)
    is_current = (
        stored
        and stored.date_field == collection.date_field
        and stored.built_from.encode()
        == store.state.read(state_key("vocabulary", collection.index))
        and stored.documents == store.counts.timeline(whole, MONTH).documents
    )
    if stored and is_current:
        return _StoredCounts(stored, store.counts, whole, collection.path())
    return store.counts
