"""Counts the documents of each common phrase in each month, as the vocabulary is built."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints, places_in
from ucphrase_index._base.parallel import batches
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._trends.monthly_counts import MonthlyCounts, min_documents_among
from ucphrase_index._trends.periods import MONTH
from ucphrase_index._vocabulary.entries import Totals
from ucphrase_index._vocabulary.tally import Use

_SLICES_AT_ONCE = 40


class DatedPhrases(NamedTuple):
    """The phrases of one slice's dated documents."""

    months: list[str]  # These two have an entry for each document.
    sizes: list[int]
    hashes: Ints  # Of each document's phrases in turn.

    @classmethod
    def of(cls, uses: Sequence[Use]) -> "DatedPhrases":
        dated = [(use.date[:MONTH], use.phrases) for use in uses if use.date]
        hashes = hashes_of([phrase for _, phrases in dated for phrase in phrases])
        return cls([month for month, _ in dated], [len(phrases) for _, phrases in dated], hashes)


def count_by_month(
    slices: Sequence[SpillHandle[DatedPhrases]],
    pages: Sequence[SpillHandle[Totals]],
    documents: Counter[str],
    built_from: str,
    worker: WorkerContext,
) -> bytes:
    """Returns `MonthlyCounts` as bytes. `documents` has the number of documents in each month."""
    spill, settings = worker.spill, worker.job.settings
    min_documents = max(min_documents_among(documents.total()), settings.min_docs or 0)
    first_seen = dict(pair for page in pages for pair in spill.get(page).first_days(min_documents))
    order = np.argsort(hashes := hashes_of(list(first_seen)))
    known, columns = hashes[order], {month: n for n, month in enumerate(sorted(documents))}
    # A cell of the matrix is numbered `row * len(columns) + column`.
    cells: Ints = np.zeros(0, np.int64)
    counts: Ints = np.zeros(0, np.uint32)
    for handles in batches(slices if first_seen else (), _SLICES_AT_ONCE):
        parts = list(map(spill.get, handles))
        used = np.concatenate([part.hashes for part in parts])
        months = np.repeat(
            np.array([columns[month] for part in parts for month in part.months], np.int64),
            np.array([size for part in parts for size in part.sizes], np.int64),
        )
        places = places_in(known, used)
        found = (order[places] * len(columns) + months)[known[places] == used]
        cells, counts = _added(cells, counts, found)
    rows, column_of = np.divmod(cells, len(columns))
    return MonthlyCounts(
        built_from,
        worker.destination.vocabulary_view.date_field or "",
        {month: documents[month] for month in columns},
        min_documents,
        first_seen,
        np.searchsorted(rows, np.arange(len(first_seen) + 1)),
        column_of.astype(np.uint16),
        counts,
    ).to_bytes()


def _added(cells: Ints, counts: Ints, more: Ints) -> tuple[Ints, Ints]:
    """Adds one to the count of each of `more`. `cells` is sorted, and stays so."""
    more, times = np.unique(more, return_counts=True)
    places = np.searchsorted(cells, more)
    is_new = places == np.searchsorted(cells, more, "right")
    counts[places[~is_new]] += times[~is_new].astype(counts.dtype)
    return (
        np.insert(cells, places[is_new], more[is_new]),
        np.insert(counts, places[is_new], times[is_new]),
    )
