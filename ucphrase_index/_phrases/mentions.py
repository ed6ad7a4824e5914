"""Chooses the places where a text mentions a phrase, from a tagger's scores."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.acronyms import Definition
from ucphrase_index._phrases.spans import Scores, decode, without_pieces

_DEFINED_LOGIT = 3.0  # A span that its author gave an acronym is a phrase.
_LINKED_LOGIT = 0.8
_DOUBTFUL = 0.3


class Mentions(NamedTuple):
    """Spans of words. They may nest, but the marked ones never overlap."""

    first: Ints
    after: Ints
    logit: Floats
    marked: Bools

    @property
    def probability(self) -> Floats:
        return sigmoid(self.logit.astype(np.float64))


def find_mentions(scores: Scores, defined: list[Definition], linked: list[int]) -> Mentions:
    """The spans that score as phrases, once the `defined` and the `linked` ones are raised."""
    phrase, whole = scores.phrase.copy(), scores.whole.copy()
    phrase[linked] = np.maximum(phrase[linked], _LINKED_LOGIT)
    whole[linked] = np.maximum(whole[linked], _LINKED_LOGIT)

    for span in linked:
        # After "bag of", "words model" is a piece of the longer phrase, which takes its place.
        first, last = scores.first[span], scores.after[span] - 1
        for tail in range(*np.searchsorted(scores.first, [last, last + 1])):
            if scores.whole[tail] > 0 and len(longer := scores.between(first, scores.after[tail])):
                phrase[longer], whole[longer] = (
                    scores.phrase[tail],
                    scores.whole[tail] + _LINKED_LOGIT,
                )
                phrase[tail] = whole[tail] = -1
    for first, after, _ in defined:
        spans = scores.between(first, after)
        phrase[spans] = np.maximum(phrase[spans], _DEFINED_LOGIT)
        whole[spans] = np.maximum(whole[spans], _DEFINED_LOGIT)
    marked = decode(scores.first, scores.after, whole)
    kept = without_pieces(scores.first, scores.after, phrase, marked)
    return Mentions(scores.first[kept], scores.after[kept], phrase[kept], marked[kept])


def without_overreach(mentions: Mentions, size: int) -> Mentions:
    """A doubtful span that ends outside every marked one has most likely taken in a verb."""
    reach = np.zeros(size, mentions.after.dtype)
    reach[mentions.first[mentions.marked]] = mentions.after[mentions.marked]
    is_inside = np.maximum.accumulate(reach)[mentions.after - 1] >= mentions.after
    return Mentions._make(column[is_inside | (mentions.logit > _DOUBTFUL)] for column in mentions)
