"""A language's broad areas, and how a document is placed in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints, places_in
from ucphrase_index._topics.lsa import term_frequency
from ucphrase_index._topics.parameters import PARAMETERS
from ucphrase_index._topics.table import Terms
from ucphrase_index._topics.uses import TopicMentions

MAX_AREAS = 24  # In an index, in all its languages together.
_MAX_AREAS_PER_DOCUMENT = 3


class LearntArea(NamedTuple):
    key: str  # What documents store. It never changes, unless its words are erased.
    names: Sequence[str]  # The keys of the topics that describe it, the best first.
    label_size: int  # How many of `names` its label has.


@dataclass(frozen=True, eq=False)
class Areas:
    """A linear model: a document's score for an area is the sum of its terms' loadings."""

    areas: Sequence[LearntArea] = ()
    hashes: Ints = field(default_factory=lambda: np.zeros(0, np.uint64))  # Of terms' keys, sorted.
    # A row for each of `hashes`, and a column for each of `areas`.
    loadings: Ints = field(default_factory=lambda: np.zeros((0, 0), np.int16))

    def scores(self, mentions: TopicMentions, terms: Terms, documents: int) -> Ints:
        """A row for each document, and a column for each area."""
        scores = np.zeros((documents, len(self.areas)), np.int64)
        if not len(self.hashes):
            return scores
        hashes = terms.key_hashes[mentions.term]
        rows = places_in(self.hashes, hashes)
        is_known = self.hashes[rows] == hashes
        mentions, rows = mentions.select(is_known), rows[is_known]
        starts = np.flatnonzero(np.diff(mentions.document, prepend=-1))
        parts = self.loadings[rows] * term_frequency(mentions)[:, None]
        scores[mentions.document[starts]] = np.add.reduceat(parts, starts)
        return scores

    def assign(self, mentions: TopicMentions, terms: Terms, documents: int) -> list[list[str]]:
        """Returns the keys of each document's areas, best first."""
        scores = self.scores(mentions, terms, documents)
        best = np.argsort(-scores, kind="stable")[:, :_MAX_AREAS_PER_DOCUMENT]
        scores = np.take_along_axis(scores, best, 1)
        is_chosen = (scores > 0) & (scores >= PARAMETERS.min_area_score * scores[:, :1])
        return [
            [self.areas[number].key for number in numbers[:count]]
            for numbers, count in zip(best.tolist(), is_chosen.sum(1).tolist(), strict=True)
        ]
