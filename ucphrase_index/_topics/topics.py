"""Chooses each document's topics from the terms that it uses."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.uses import Uses

_WORDS_A_REPEAT = 400  # A long document repeats much by chance, so it needs more repeats.
_TITLE, _PHRASE = 1.0, 0.35  # What each adds to a strength, which is 1 for one use in an abstract.
_LEAST_SCORE, _LEAST_OF_BEST = 1.7, 0.2
_LEADERS, _LEAST_FOR_LEADER = 2, 1.25  # A document's first topics need less.
_DWELT_ON = 2  # Uses past chance, which show as much as a title does.


class Claims(NamedTuple):
    """How a document uses a term, and the words that credit it. A row for each such pair."""

    document: Ints
    term: Ints
    uses: Ints
    in_title: Bools
    length: Ints

    @property
    def chance(self) -> Floats:
        """How many uses show nothing, in a document of this length."""
        return np.asarray(1 + np.sqrt(self.length // _WORDS_A_REPEAT))

    @property
    def is_strong(self) -> Bools:
        strong: Bools = self.in_title | (self.uses >= self.chance + 1)
        return strong

    def strength(self, is_phrase: Bools) -> Floats:
        """`is_phrase` has an entry for each row."""
        repeats = np.log2(1 + self.uses / self.chance)
        return np.asarray(repeats + _TITLE * self.in_title + _PHRASE * is_phrase)


def claims_of(uses: Uses, credits: Ints) -> Claims:
    live = np.flatnonzero(uses.prose)
    pairs = uses.document[live].astype(np.int64) << 32 | credits[uses.term[live]]
    distinct, firsts, group = np.unique(pairs, return_index=True, return_inverse=True)
    return Claims(
        distinct >> 32,
        distinct & 0xFFFFFFFF,
        np.bincount(group, uses.prose[live]),
        np.bincount(group, uses.in_title[live]) > 0,
        uses.length[live[firsts]],
    )


def choose_topics(uses: Uses, terms: Terms, documents: int, most: int) -> list[list[str]]:
    """Up to `most` for each document, best first."""
    claims = claims_of(uses, terms.columns["credits"])
    rows = terms.columns.take(claims.term)
    stands_out = claims.in_title | (claims.uses >= claims.chance + _DWELT_ON)
    is_offered = (rows["pull"] > 0) & (stands_out | ~rows["is_minor"])
    claims = Claims(*(column[is_offered] for column in claims))
    keys = terms.key_array[claims.term].tolist()
    is_phrase = np.array([" " in key for key in keys], bool)
    scores = (claims.strength(is_phrase) * rows["pull"][is_offered]).round(6).tolist()
    ranked: list[list[tuple[float, str]]] = [[] for _ in range(documents)]
    for document, score, key in zip(claims.document.tolist(), scores, keys, strict=True):
        if score >= _LEAST_FOR_LEADER:
            ranked[document].append((-score, key))
    return [_best(sorted(own)[:most]) for own in ranked]


def _best(ranked: list[tuple[float, str]]) -> list[str]:
    """Each is a negated score and a key."""
    return [
        key
        for place, (cost, key) in enumerate(ranked)
        if cost <= _LEAST_OF_BEST * ranked[0][0] and (place < _LEADERS or -cost >= _LEAST_SCORE)
    ]
