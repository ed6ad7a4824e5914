"""Decodes a type model's scores for each word into typed spans."""

from math import inf
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.markup import OPAQUE
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, runs
from ucphrase_index._phrases.spans import holds

POSITIONS = 5  # The tags that say where a word stands in a span (the BIOES scheme).
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(POSITIONS)
MAX_WORDS = 60  # The longest typed span. Its key still fits into a keyword field.


class LogProbabilities(NamedTuple):
    """A type model's output: for each word, a column for each position tag and for each type."""

    positions: Floats
    types: Floats


class TypedMention(NamedTuple):
    first: int
    after: int
    type: int
    score: float


def unreadable(words: Words) -> Bools:
    """Whether each word is barred from spans: a full stop, formula, URL or unknown script."""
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
    gains[words.opens, INSIDE : END + 1] = -inf  # No span runs on into the next sentence.
    first, after = np.array(_best_spans(gains), int).reshape(-1, 2).T
    kept = (after - first <= MAX_WORDS) & holds(words, kind.CONTENT | kind.NUMBER, first, after)
    first, after = first[kept], after[kept]
    inside = 1 - np.exp(log_probabilities.positions[:, OUTSIDE, None])
    sizes, word_types = after - first, np.exp(log_probabilities.types) * inside
    types = (
        np.add.reduceat(word_types[runs(first, sizes)], np.cumsum(sizes) - sizes) / sizes[:, None]
    )
    columns = first, after, types.argmax(1), types.max(1)
    return list(map(TypedMention, *(column.tolist() for column in columns)))


def _best_spans(gains: Floats) -> list[tuple[int, int]]:
    """Viterbi's algorithm with two states: a span is open after this word, or none is."""
    closed, opened, opened_at = 0.0, -inf, 0
    starts: list[int | None] = []  # For each word, the start of the best span to end with it.
    for number, (begin, inside, end, single) in enumerate(zip(*gains.T[1:].tolist(), strict=True)):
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
