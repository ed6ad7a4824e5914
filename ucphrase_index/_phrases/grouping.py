"""Groups the uses of phrases and nouns into candidates, by hashing their words."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Words
from ucphrase_index._analysis.wordtable import WordTable
from ucphrase_index._base.arrays import Ints, with_room
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._phrases.statistics import hashes_of

# Combines the hashes of a phrase's words, in order.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Groups(NamedTuple):
    """Which candidate each use of a phrase or a noun belongs to."""

    first: Ints  # For each use, the position of its first word.
    after: Ints  # For each use, the position after its last word.
    candidate: Ints  # For each use, the number of its candidate.
    leader: Ints  # For each candidate, the number of its first use.
    hashes: Ints  # For each candidate, the hash of its words.


class WordHashes:
    """Caches a hash for each spelling, which is equal for variants of a word. Not thread-safe."""

    def __init__(self) -> None:
        self._table: WordTable | None = None

    def of(self, table: WordTable) -> Ints:
        if table is not self._table:
            self._table, self._known, self._hashes = table, 0, np.zeros(1024, np.uint64)
            self._spellings = Spellings(table.lexicon)
        new = table.singles[self._known :]
        self._hashes = with_room(self._hashes, len(table))
        self._hashes[self._known : len(table)] = hashes_of(self._spellings.signatures(new))
        self._known = len(table)
        return self._hashes


def group_uses(
    words: Words, hashes: Ints, document_of: Ints, first: Ints, after: Ints, merged: Ints
) -> Groups:
    """Group the uses that have the same document and the same word hashes.

    `hashes` has one entry per spelling. The uses of a candidate must be given in text order.
    `merged` covers the mentions, which come first: it has the hash of the key that curation merges
    each into, or zero.
    """
    use_hashes = hashes[words.written[first]]
    unfinished = np.arange(len(first))
    # A phrase that curation keeps may be longer than `MAX_WORDS`.
    for offset in range(1, 2 * MAX_WORDS):
        if len(unfinished := unfinished[first[unfinished] + offset < after[unfinished]]):
            use_hashes[unfinished] = (
                use_hashes[unfinished] * _HASH_MULTIPLIER
                + hashes[words.written[first[unfinished] + offset]]
            )
    # Number the candidates by document and then by hash. Their order, and so the rounding of sums
    # over them, then does not depend on the other documents of the batch.
    joined = np.append(
        np.where(merged, merged, use_hashes[: len(merged)]), use_hashes[len(merged) :]
    )
    places = document_of[first].astype(np.uint64) << np.uint64(44) | joined >> np.uint64(20)
    _, leader, candidate = np.unique(places, return_index=True, return_inverse=True)
    return Groups(first, after, candidate, leader, use_hashes[leader])
