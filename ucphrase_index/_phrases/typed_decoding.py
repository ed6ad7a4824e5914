"""From what a network says of each word to spans."""

from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.markup import OPAQUE
from ucphrase_index._text.words import Words

POSITIONS = 5
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(POSITIONS)
MAX_WORDS = 60  # With the limit on a word's length, this keeps a key within a keyword's size.


class LogProbabilities(NamedTuple):
    """Log probabilities, with a row for each word."""

    positions: Floats
    types: Floats


class TypedMention(NamedTuple):
    first: int
    after: int
    type: int
    score: float


def unreadable(words: Words) -> Bools:
    """Words that no span holds: a sentence's end, a formula, a URL, or an unknown script."""
    blocked: Bools = words.has(kind.FOREIGN | kind.TERMINAL) | (
        words.read == words.table.get(OPAQUE, -1)
    )
    return blocked


def decode(
    words: Words, log_probabilities: LogProbabilities, span_bias: float
) -> list[TypedMention]:
    """The likeliest spans that do not overlap.

    Each word in a span adds `span_bias` to its log probability, which trades precision for recall.
    """
    gains = log_probabilities.positions - log_probabilities.positions[:, :1] + span_bias
    gains[unreadable(words)] = -inf
    inside = 1 - np.exp(log_probabilities.positions[:, OUTSIDE])
    has_meaning = words.has(kind.CONTENT | kind.NUMBER)
    found = []
    for start, end in pairwise(words.sentences().tolist()):
        for first, after in _best_spans(gains[start:end].tolist()):
            own = slice(start + first, start + after)
            if after - first <= MAX_WORDS and has_meaning[own].any():
                types = (np.exp(log_probabilities.types[own]) * inside[own, None]).mean(0)
                found.append(
                    TypedMention(own.start, own.stop, int(types.argmax()), float(types.max()))
                )
    return found


def _best_spans(gains: list[list[float]]) -> list[tuple[int, int]]:
    """Viterbi's algorithm with two states: a span is open after this word, or none is."""
    closed, opened, opened_at = 0.0, -inf, 0
    starts: list[int | None] = []  # For each word, the start of the best span to end with it.
    for number, (_, begin, inside, end, single) in enumerate(gains):
        best = max(closed, closed + single, opened + end)
        starts.append(None if best == closed else number if best == closed + single else opened_at)
        if closed + begin >= opened + inside:
            opened, opened_at = closed + begin, number
        else:
            opened += inside
        closed = best
    spans, after = [], len(gains)
    while after:
        if (first := starts[after - 1]) is not None:
            spans.append((first, after))
        after = after - 1 if first is None else first
    return spans[::-1]
