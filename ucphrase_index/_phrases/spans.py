"""Candidate spans, and what a tagger says about them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints

MAX_WORDS = 6  # The most words in a candidate span.
_MAX_LINKERS = 2  # The most stop words, such as "of" and "the", inside one span.


@dataclass(frozen=True, slots=True)
class Scores:
    """Logits for the candidate spans `first[i]` up to, but not including, `after[i]`."""

    first: Ints
    after: Ints
    phrase: Floats  # Above zero if the span is a phrase, though perhaps inside a longer one.
    # Above zero if the span may be marked. Among overlapping spans, the greatest sum wins.
    whole: Floats
    noun: Floats  # For each word, above zero if it could be a keyphrase by itself.
    name: Floats | None = None  # For each word, above zero if it is a name.

    def between(self, first: int, after: int) -> Ints:
        """The position of the span `first:after`, in an array that is empty if there is none."""
        low, high = np.searchsorted(self.first, [first, first + 1])
        found: Ints = low + np.flatnonzero(self.after[low:high] == after)
        return found


class SpanTagger(Protocol):
    def score(self, words: Words) -> Scores: ...


def candidates(words: Words, linked: bool) -> tuple[Ints, Ints]:
    """Spans of two or more words inside one sentence, ordered by first word and then by length.

    They hold no punctuation and begin and end with a content word. If `linked`, they may hold
    linkers ("quality of service") and numbers, and end with a number ("Apollo 11").
    """
    size = len(words)

    def padded(values: Bools) -> Bools:
        return np.concatenate([values, np.zeros(MAX_WORDS, bool)])

    last = padded(words.has(kind.CONTENT | (kind.NUMBER if linked else 0)))
    linker = padded(words.has(kind.LINKER if linked else 0))
    continues = (last | linker) & ~padded(words.opens)
    valid = np.zeros((size, MAX_WORDS - 1), bool)
    alive, linkers = words.has(kind.CONTENT), np.zeros(size, np.int8)
    for offset in range(1, MAX_WORDS):
        shifted = slice(offset, size + offset)
        linkers += linker[shifted]
        alive = alive & continues[shifted] & (linkers <= _MAX_LINKERS)
        valid[:, offset - 1] = alive & last[shifted]
    first, extra = np.nonzero(valid)
    return first, first + extra + 2


def holds(words: Words, flags: int, first: Ints, after: Ints) -> Bools:
    """Whether each span has a word with one of `flags`."""
    running = np.concatenate([[0], np.cumsum(words.has(flags))])
    found: Bools = running[after] > running[first]
    return found


def without_words(scores: Scores, dropped: Bools) -> Scores:
    """A copy of `scores` without the spans that hold a `dropped` word."""
    running = np.concatenate([[0], np.cumsum(dropped)])
    kept = running[scores.after] == running[scores.first]
    columns = scores.first[kept], scores.after[kept], scores.phrase[kept], scores.whole[kept]
    return Scores(*columns, scores.noun, scores.name)


def decode(first: Ints, after: Ints, gain: Floats) -> Bools:
    """Choose the non-overlapping spans with the greatest total gain. `first` must be sorted."""
    chosen = np.zeros(len(first), bool)
    live = np.flatnonzero(gain > 0)
    if not len(live):
        return chosen
    starts, ends = first[live], after[live]
    # Split the spans into groups that overlap. A span alone is chosen at once, and each larger
    # group is solved by dynamic programming.
    groups = np.flatnonzero(np.r_[True, starts[1:] >= np.maximum.accumulate(ends)[:-1], True])
    alone = np.diff(groups) == 1
    chosen[live[groups[:-1][alone]]] = True
    following, gains = np.searchsorted(starts, ends).tolist(), gain[live].tolist()
    taken = []
    for low, high in zip(groups[:-1][~alone].tolist(), groups[1:][~alone].tolist(), strict=True):
        best = [0.0] * (high - low + 1)
        for i in range(high - 1, low - 1, -1):
            best[i - low] = max(best[i + 1 - low], gains[i] + best[following[i] - low])
        i = low
        while i < high:
            if best[i - low] > best[i + 1 - low]:
                taken.append(i)
                i = following[i]
            else:
                i += 1
    chosen[live[taken]] = True
    return chosen


def without_pieces(first: Ints, after: Ints, phrase: Floats, marked: Bools) -> Bools:
    """Whether to keep each span: it is marked, or a phrase that no stronger one partly overlaps.

    In "heat island effect", "heat island" and "island effect" cannot both be phrases.
    """
    live = np.flatnonzero((phrase > 0) | marked)
    starts, ends = first[live], after[live]
    strength = np.where(marked[live], np.inf, phrase[live])
    beaten = np.zeros(len(live), bool)
    for gap in range(1, len(live)):
        left, right = slice(None, -gap), slice(gap, None)
        overlap = starts[right] < ends[left]
        if not overlap.any():
            break
        cross = overlap & (starts[left] < starts[right]) & (ends[left] < ends[right])
        beaten[left] |= cross & (strength[right] > strength[left])
        beaten[right] |= cross & (strength[left] >= strength[right])
    kept = np.zeros(len(first), bool)
    kept[live[~beaten]] = True
    return kept
