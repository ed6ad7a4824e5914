"""Chooses each document's topics from the terms that it uses."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.uses import Uses

_TOKENS_PER_CHANCE_REPEAT = 400  # A long document repeats words by chance, so needs more.
# What being in the title, or being a phrase, adds to a strength. One use in an abstract gives 1.
_TITLE_BONUS = 1.0
_PHRASE_BONUS = 0.35
_MIN_SCORE = 1.7
_MIN_SHARE_OF_BEST_SCORE = 0.2
_LEADING_TOPICS = 2  # A document's first topics need only `_MIN_LEADING_SCORE`.
_MIN_LEADING_SCORE = 1.25
_MINOR_TOPIC_EXTRA_USES = 2  # A minor topic needs this many uses beyond chance, or a title.


class TopicMentions(NamedTuple):
    """A row for each document and topic, which sums the uses of all the terms that credit it."""

    document: Ints
    term: Ints
    uses: Ints
    in_title: Bools
    length: Ints

    @property
    def chance(self) -> Floats:
        """The number of uses that chance explains in a document of this length."""
        return np.asarray(1 + np.sqrt(self.length // _TOKENS_PER_CHANCE_REPEAT))

    @property
    def is_strong(self) -> Bools:
        strong: Bools = self.in_title | (self.uses >= self.chance + 1)
        return strong

    def strength(self, is_phrase: Bools) -> Floats:
        """`is_phrase` has an entry for each row."""
        repeats = np.log2(1 + self.uses / self.chance)
        return np.asarray(repeats + _TITLE_BONUS * self.in_title + _PHRASE_BONUS * is_phrase)


def topic_mentions(uses: Uses, credits: Ints) -> TopicMentions:
    live = np.flatnonzero(uses.prose)
    pairs = uses.document[live].astype(np.int64) << 32 | credits[uses.term[live]]
    distinct, firsts, group = np.unique(pairs, return_index=True, return_inverse=True)
    return TopicMentions(
        distinct >> 32,
        distinct & 0xFFFFFFFF,
        np.bincount(group, uses.prose[live]),
        np.bincount(group, uses.in_title[live]) > 0,
        uses.length[live[firsts]],
    )


def choose_topics(uses: Uses, terms: Terms, documents: int, max_topics: int) -> list[list[str]]:
    """Returns the keys of each document's topics, best first."""
    mentions = topic_mentions(uses, terms.columns["credits"])
    rows = terms.columns.take(mentions.term)
    stands_out = mentions.in_title | (mentions.uses >= mentions.chance + _MINOR_TOPIC_EXTRA_USES)
    is_offered = (rows["prior"] > 0) & (stands_out | ~rows["is_minor"])
    mentions = TopicMentions(*(column[is_offered] for column in mentions))
    keys = terms.key_array[mentions.term].tolist()
    is_phrase = np.array([" " in key for key in keys], bool)
    scores = (mentions.strength(is_phrase) * rows["prior"][is_offered]).round(6).tolist()
    ranked: list[list[tuple[float, str]]] = [[] for _ in range(documents)]
    for document, score, key in zip(mentions.document.tolist(), scores, keys, strict=True):
        if score >= _MIN_LEADING_SCORE:
            ranked[document].append((-score, key))
    return [_best(sorted(scored)[:max_topics]) for scored in ranked]


def _best(ranked: list[tuple[float, str]]) -> list[str]:
    """Returns the keys that score well enough. `ranked` has sorted (negated score, key) pairs."""
    return [
        key
        for place, (cost, key) in enumerate(ranked)
        if cost <= _MIN_SHARE_OF_BEST_SCORE * ranked[0][0]
        and (place < _LEADING_TOPICS or -cost >= _MIN_SCORE)
    ]
