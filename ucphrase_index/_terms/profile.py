"""Measures how a collection uses each candidate, by matching them all against its sample."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import xxhash

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.parallel import batches
from ucphrase_index._phrases.tokens import ROW, joined
from ucphrase_index._terms.matching import Lookup, find_matches
from ucphrase_index._terms.sample import SampleFile
from ucphrase_index._terms.uses import Uses, uses_of

_TOKENS_AT_ONCE = 40_000


def uses_in(documents: Iterable[bytes], forms: Lookup) -> Iterator[Uses]:
    """A part at a time. The documents are numbered from the first of all the parts."""
    start = 0
    for part in batches(documents, 2000, _TOKENS_AT_ONCE * ROW.itemsize, len):
        rows, owner = joined(part)
        uses = uses_of(find_matches(forms, rows), rows, owner)
        yield uses._replace(document=uses.document + start)
        start += len(part)


def documents_in(samples: SampleFile, share: float = 1.0) -> Iterator[bytes]:
    """A `share` of them, chosen by content, so that their order does not matter."""
    every = (rows for sample in samples for rows in sample.documents)
    return (rows for rows in every if xxhash.xxh32_intdigest(rows) < share * 2**32)


@dataclass(frozen=True)
class Profile:
    """Each array has an entry for each candidate. What is set aside is not counted."""

    documents: Floats
    uses: Floats
    alone: Floats  # The share of its documents in which it is not only part of a longer span.
    noun: Floats  # The share of its uses.
    name: Floats  # Likewise, with a capital.
    shared: Floats  # The share of its documents that also use its `relative`.


def measure(samples: SampleFile, forms: Lookup, relative: Ints) -> Profile:
    size = len(relative)
    sums = np.zeros((6, size))
    for uses in uses_in(documents_in(samples), forms):
        is_used = uses.prose > 0
        pairs = uses.document.astype(np.int64) * size
        beside = np.isin(pairs + relative[uses.term], (pairs + uses.term)[is_used], kind="sort")
        columns = is_used, uses.prose, uses.alone > 0, uses.as_noun, uses.as_name, beside & is_used
        for total, column in zip(sums, columns, strict=True):
            total += np.bincount(uses.term, column, size)
    documents, count = sums[:2].clip(min=1)
    return Profile(
        sums[0], sums[1], sums[2] / documents, sums[3] / count, sums[4] / count, sums[5] / documents
    )
