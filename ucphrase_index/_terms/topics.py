"""Chooses each document's topics from the terms that it uses."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._terms.table import Terms
from ucphrase_index._terms.uses import Uses

_WORDS_A_REPEAT = 400  # A long document repeats much by chance, so it needs more repeats.
_TITLE, _PHRASE = 1.0, 0.5  # What each adds to a strength, which is 1 for one use in an abstract.
_LEAST_SCORE = 1.5
_LEAST_OF_BEST = 0.3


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
    weights = terms.columns["weight"][claims.term].astype(float)
    claims = Claims(*(column[weights > 0] for column in claims))  # type: ignore[arg-type]
    keys = [terms.keys[number] for number in claims.term.tolist()]
    is_phrase = np.array([" " in key for key in keys], bool)
    scores = (claims.strength(is_phrase) * np.sqrt(weights[weights > 0])).round(6).tolist()
    ranked: list[list[tuple[float, str]]] = [[] for _ in range(documents)]
    for document, score, key in zip(claims.document.tolist(), scores, keys, strict=True):
        if score >= _LEAST_SCORE:
            ranked[document].append((-score, key))
    return [
        [key for cost, key in own[:most] if cost <= _LEAST_OF_BEST * own[0][0]]
        for own in map(sorted, ranked)
    ]
