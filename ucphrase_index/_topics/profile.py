"""Measures how a collection uses each candidate, by matching them all against its sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import xxhash

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.parallel import batches, map_on_threads
from ucphrase_index._base.spill import Spill
from ucphrase_index._phrases.tokens import ROW, joined
from ucphrase_index._topics.matching import Lookup, find_matches
from ucphrase_index._topics.sample import SampleFile
from ucphrase_index._topics.uses import Uses, uses_of

_TOKENS_AT_ONCE = 40_000


class UsesFile(Spill[tuple[Ints, Uses]]):
    """A spill file of the sample's uses of the candidates, in parts.

    Each part comes with its documents' hashes, so that a subsample can be drawn that does not
    depend on the documents' order.
    """

    def __init__(self, samples: SampleFile, forms: Lookup) -> None:
        super().__init__()
        self.tokens = samples.tokens
        documents = (rows for sample in samples for rows in sample.documents)
        parts = batches(documents, 2000, _TOKENS_AT_ONCE * ROW.itemsize, len)
        for found in map_on_threads(partial(_uses_in, forms), parts):
            self.append(found)


def _uses_in(forms: Lookup, documents: Sequence[bytes]) -> tuple[Ints, Uses]:
    rows, owner = joined(documents)
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, documents), np.uint64, len(documents))
    return hashes, uses_of(find_matches(forms, rows), rows, owner)


@dataclass(frozen=True)
class UsageProfile:
    """Usage statistics, with an entry for each candidate. Text that is set aside is ignored."""

    documents: Floats
    uses: Floats
    alone: Floats  # The share of its documents in which the candidate stands alone at least once.
    head: Floats  # The share in which the candidate stands alone or ends a longer span.
    noun: Floats  # From here to `in_title`: the shares of uses that the `Uses` columns count.
    name: Floats
    measure: Floats
    label: Floats
    in_title: Floats
    shared: Floats  # The share of its documents that also use its `relative`.


def measure(found: UsesFile, relative: Ints) -> UsageProfile:
    size = len(relative)
    sums = np.zeros((10, size))
    for _, uses in found:
        is_used = uses.prose > 0
        pairs = uses.document.astype(np.int64) * size
        # The rows are already sorted by document and term, so a binary search works.
        known, kin = pairs + uses.term, np.flatnonzero(relative[uses.term] != uses.term)
        wanted, beside = pairs[kin] + relative[uses.term[kin]], np.zeros(len(pairs), bool)
        beside[kin] = known[np.searchsorted(known, wanted).clip(max=len(known) - 1)] == wanted
        by_document = uses.alone > 0, uses.as_head > 0, beside & is_used
        by_use = uses.as_noun, uses.as_name, uses.as_measure, uses.as_label, uses.in_title
        columns = is_used, uses.prose, *by_document, *by_use
        for total, column in zip(sums, columns, strict=True):
            total += np.bincount(uses.term, column, size)
    alone, head, shared = sums[2:5] / sums[0].clip(min=1)
    noun, name, as_measure, label, in_title = sums[5:] / sums[1].clip(min=1)
    return UsageProfile(
        sums[0], sums[1], alone, head, noun, name, as_measure, label, in_title, shared
    )
