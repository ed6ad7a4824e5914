"""Cuts words into the sequences that a network reads at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._taggers.subwords import Subwords
from ucphrase_index._taggers.torch.maps import Window, windows_of
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.words import Words

CASES = 4


@dataclass(frozen=True, slots=True)
class InputSequence:
    """A window's words between an opening and a closing token, which count as words too."""

    window: Window
    pieces: list[list[int]]
    cases: Ints  # An uncased encoder cannot tell "SEM" from "sem".

    @property
    def size(self) -> int:
        return sum(map(len, self.pieces))

    def answered(self) -> Ints:
        """The positions in `pieces` of the words that this sequence answers for."""
        owned, before = self.window.owned, self.window.start - 1
        return np.arange(owned.start - before, owned.stop - before)


def sequences_of(words: Words, subwords: Subwords, context: int) -> list[InputSequence]:
    """Sentences of one string share a sequence of up to `context` subwords."""
    pieces = subwords.of_each(words)
    cases = words.has(kind.CAPITAL) + 2 * words.has(kind.ACRONYM)
    offsets = np.cumsum([0, *map(len, pieces)]).tolist()
    return [
        InputSequence(
            window,
            [[subwords.opening], *pieces[window.start : window.end], [subwords.closing]],
            np.pad(cases[window.start : window.end], 1),
        )
        for window in _merged(words, offsets, context)
    ]


def _merged(words: Words, offsets: list[int], context: int) -> Iterator[Window]:
    limits = {}  # Where each string begins, and the size that cuts it into even sequences.
    for start, end in pairwise(words.bounds.tolist()):
        size = offsets[end] - offsets[start]
        limits[start] = size / max(1, -(-size // context)) if context else 0
    held, limit = None, 0.0
    for window in windows_of(words):
        if held and window.start not in limits and held.end == window.start:
            size, more = (offsets[w.end] - offsets[w.start] for w in (held, window))
            if size + more / 2 <= limit and size + more <= 1.5 * context:
                held = Window(held.start, window.end, range(held.owned.start, window.owned.stop))
                continue
        if held:
            yield held
        held, limit = window, limits.get(window.start, limit)
    if held:
        yield held
