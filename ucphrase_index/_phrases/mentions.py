"""Chooses the places where a text mentions a phrase, from a tagger's scores."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.acronyms import Definition
from ucphrase_index._phrases.spans import Scores, decode, without_pieces

_DEFINED_LOGIT = 3.0  # The least logit of a span for which the text defines an acronym.
_LINKED_LOGIT = 0.8  # The least logit of a confirmed linked span, such as "bag of words".
_MAX_DOUBTFUL_LOGIT = 0.3  # A span with no more than this is kept only inside a marked span.


class Mentions(NamedTuple):
    """The word spans that are phrases. They may nest, but the marked ones never overlap."""

    first: Ints
    after: Ints
    logit: Floats
    marked: Bools  # The span is stored for highlighting.

    @property
    def probability(self) -> Floats:
        return sigmoid(self.logit.astype(np.float64))


def find_mentions(scores: Scores, defined: list[Definition], linked: list[int]) -> Mentions:
    """The spans that score as phrases, with acronyms' long forms and confirmed linked spans."""
    phrase, whole = scores.phrase.copy(), scores.whole.copy()
    phrase[linked] = np.maximum(phrase[linked], _LINKED_LOGIT)
    whole[linked] = np.maximum(whole[linked], _LINKED_LOGIT)

    for span in linked:
        # If "bag of words" is confirmed and "words model" scores as a phrase, move that score to
        # "bag of words model".
        first, last = scores.first[span], scores.after[span] - 1
        for tail in range(*np.searchsorted(scores.first, [last, last + 1])):
            if scores.whole[tail] > 0 and len(longer := scores.between(first, scores.after[tail])):
                phrase[longer] = scores.phrase[tail]
                whole[longer] = scores.whole[tail] + _LINKED_LOGIT
                phrase[tail] = whole[tail] = -1
    for first, after, _ in defined:
        spans = scores.between(first, after)
        phrase[spans] = np.maximum(phrase[spans], _DEFINED_LOGIT)
        whole[spans] = np.maximum(whole[spans], _DEFINED_LOGIT)
    marked = decode(scores.first, scores.after, whole)
    kept = without_pieces(scores.first, scores.after, phrase, marked)
    return Mentions(scores.first[kept], scores.after[kept], phrase[kept], marked[kept])


def without_overreach(mentions: Mentions, size: int) -> Mentions:
    """Drop low-scoring spans that end outside every marked span. Most of them end in a verb."""
    reach = np.zeros(size, mentions.after.dtype)
    reach[mentions.first[mentions.marked]] = mentions.after[mentions.marked]
    is_inside = np.maximum.accumulate(reach)[mentions.after - 1] >= mentions.after
    return Mentions._make(
        column[is_inside | (mentions.logit > _MAX_DOUBTFUL_LOGIT)] for column in mentions
    )
