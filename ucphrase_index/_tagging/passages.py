"""Cuts words into the passages that an encoder reads, as flat arrays.

Every array holds counts and no offsets, so the passages of several batches can be laid end to end.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Ints, runs
from ucphrase_index._tagging.subwords import MAX_PIECES, Subwords

WINDOW = 64  # The most words in a window of one sentence.
_MARGIN = 8  # Words of context on each side of a cut in a long sentence.
CASES = 4  # The number of values in `Passages.cases`.


class Windows(NamedTuple):
    """Each window reads the words `start` to `end`, and scores the words `first` to `after`."""

    start: Ints
    end: Ints
    first: Ints
    after: Ints

    def select(self, chosen: Ints | slice) -> "Windows":
        return Windows._make(column[chosen] for column in self)

    def answered(self) -> tuple[Ints, Ints]:
        """Returns the positions of the scored words: in the batch, and in the windows' passages."""
        lengths, counts = self.end - self.start + 2, self.after - self.first
        places = np.cumsum(lengths) - lengths + 1 + self.first - self.start
        return runs(self.first, counts), runs(places, counts)


class Passages(NamedTuple):
    """A passage is a window between an opening and a closing token, which count as words too."""

    ids: Ints  # For each subword.
    lengths: Ints  # The number of words in each passage.
    sizes: Ints  # The number of subwords in each word.
    cases: Ints  # Each word's case, as an uncased encoder cannot tell "SEM" from "sem".

    @classmethod
    def joined(cls, parts: Sequence["Passages"]) -> "Passages":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def tokens(self) -> Ints:
        """How many subwords each passage has."""
        return np.diff(np.cumsum(self.sizes)[np.cumsum(self.lengths) - 1], prepend=0)

    def words_of(self, chosen: Ints) -> Ints:
        return _parts(self.lengths, chosen)

    def select(self, chosen: Ints) -> "Passages":
        words, ids = self.words_of(chosen), self.ids[_parts(self.tokens, chosen)]
        return Passages(ids, self.lengths[chosen], self.sizes[words], self.cases[words])


class Spans(NamedTuple):
    """Spans of words, in the order of the windows that hold them."""

    counts: Ints  # The number of spans in each window.
    first: Ints  # For each span, counted from its window's first word.
    lengths: Ints

    def of(self, chosen: Ints) -> Ints:
        """Returns the positions of the spans in the `chosen` windows."""
        return _parts(self.counts, chosen)


class Pieces:
    """The subwords of a batch's words, from which any windows of it can be made into passages."""

    def __init__(self, words: Words, subwords: Subwords) -> None:
        marks = np.full((2, MAX_PIECES), -1, np.int32)
        marks[:, 0] = subwords.opening, subwords.closing
        self._ids = np.concatenate([subwords.of_each(words), marks])
        self._sizes = (self._ids >= 0).sum(1, dtype=np.int32)
        cases = words.has(kind.CAPITAL) + 2 * words.has(kind.ACRONYM)
        self._cases = np.append(cases, [0, 0]).astype(np.int32)
        self.offsets = np.append(0, np.cumsum(self._sizes[:-2]))  # Of each word's first subword.

    def passages(self, windows: Windows) -> Passages:
        lengths = windows.end - windows.start + 2
        words, ends = runs(windows.start - 1, lengths), np.cumsum(lengths)
        words[ends - lengths], words[ends - 1] = -2, -1
        ids = self._ids[words]
        return Passages(ids[ids >= 0], lengths, self._sizes[words], self._cases[words])


def windows_of(words: Words) -> Windows:
    """Returns a window for each sentence, or overlapping windows for a long sentence.

    The overlap keeps every span whole in the window that scores the span's first word.
    """
    bounds, step = words.sentences(), WINDOW - 2 * _MARGIN
    counts = 1 + np.maximum(0, -((WINDOW - np.diff(bounds)) // step))
    nth, last = runs(np.zeros_like(counts), counts), np.repeat(bounds[1:], counts)
    start = np.repeat(bounds[:-1], counts) + step * nth
    end = np.minimum(start + WINDOW, last)
    return Windows(start, end, start + _MARGIN * (nth > 0), end - _MARGIN * (end < last))


def windows_with(words: Words, first: Ints, after: Ints) -> tuple[Windows, Spans]:
    """Returns the windows that score some span's first word. `first` must be sorted."""
    windows = windows_of(words)
    counts = np.diff(np.searchsorted(first, windows.after), prepend=0)
    spans = Spans(counts[counts > 0], first - np.repeat(windows.start, counts), after - first)
    return windows.select(np.flatnonzero(counts)), spans


def long_windows(words: Words, pieces: Pieces, context: int) -> Windows:
    """Merges the sentences of each string into windows of about `context` subwords."""
    windows = windows_of(words)
    if not context or not len(words):
        return windows
    opening = np.fromiter(_openings(words, windows, pieces.offsets, context), int)
    closing = np.append(opening[1:], len(windows.start)) - 1
    first, last = windows.select(opening), windows.select(closing)
    return Windows(first.start, last.end, first.first, last.after)


def _openings(words: Words, windows: Windows, offsets: Ints, context: int) -> Iterator[int]:
    """Yields the positions of the windows that are not merged into the previous window."""
    string = np.searchsorted(words.bounds, windows.start, "right") - 1
    totals = np.diff(offsets[words.bounds])
    limits = (totals / np.maximum(1, -(-totals // context)))[string]  # Cuts a string evenly.
    follows = (windows.start == np.roll(windows.end, 1)) & (windows.start != words.bounds[string])
    columns = follows, offsets[windows.end] - offsets[windows.start], limits
    held = 0
    for number, (may_join, size, limit) in enumerate(
        zip(*(c.tolist() for c in columns), strict=True)
    ):
        if not (may_join and held + size / 2 <= limit and held + size <= 1.5 * context):
            yield number
            held = 0
        held += size


def _parts(counts: Ints, chosen: Ints) -> Ints:
    """The positions of the chosen runs, among runs of these lengths that lie end to end."""
    return runs((np.cumsum(counts) - counts)[chosen], counts[chosen])
