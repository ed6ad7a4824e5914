"""Gathers a batch's phrases and nouns into candidates: one for all of a document's uses."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._analysis.words import Words
from ucphrase_index._analysis.wordtable import WordTable
from ucphrase_index._base.arrays import Ints, with_room
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._phrases.statistics import hashes_of

_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Groups(NamedTuple):
    first: Ints  # These three have an entry for each use.
    after: Ints
    candidate: Ints
    leader: Ints  # These two have one for each candidate. This is its first use.
    hashes: Ints


class WordHashes:
    """A hash for each spelling, which its variants share. Not thread-safe."""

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
    """`hashes` is by spelling. A candidate's uses must be in the order of the text.

    `merged` has a hash for each of the first uses that curation joins with others, or else zero.
    """
    own = hashes[words.written[first]]
    live = np.arange(len(first))
    for reach in range(1, 2 * MAX_WORDS):  # Curation may keep a longer phrase than a tagger finds.
        if len(live := live[first[live] + reach < after[live]]):
            own[live] = own[live] * _FACTOR + hashes[words.written[first[live] + reach]]
    # Sorted by document and then by hash, so that no sum depends on the rest of the batch.
    joined = np.append(np.where(merged, merged, own[: len(merged)]), own[len(merged) :])
    places = document_of[first].astype(np.uint64) << np.uint64(44) | joined >> np.uint64(20)
    _, leader, candidate = np.unique(places, return_index=True, return_inverse=True)
    return Groups(first, after, candidate, leader, own[leader])
