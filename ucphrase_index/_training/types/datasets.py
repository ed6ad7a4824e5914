"""Turns labelled documents into training targets: a position and a type for each word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.labels.labelled import Labelled, LabelledSpan, flattened
from ucphrase_index._phrases import typed_decoding as decoding
from ucphrase_index._tagging.passages import Pieces, Windows, long_windows
from ucphrase_index._tagging.subwords import Subwords

_FEW_LABELS = 200


@dataclass(frozen=True)
class TaskData:
    """One task's windows, and the answers for all their words."""

    words: Words
    pieces: Pieces
    windows: Windows
    positions: Ints
    types: Ints  # -1 outside a span.

    @classmethod
    def of(
        cls,
        documents: Sequence[Labelled],
        types: Sequence[str],
        splitter: Splitter,
        subwords: Subwords,
        context: int,
    ) -> "TaskData":
        words = splitter.split([document.text for document in documents])
        positions, kinds = np.full(len(words), decoding.OUTSIDE), np.full(len(words), -1)
        numbers = {name: number for number, name in enumerate(types)}
        for first, after, name in _in_words(documents, words):
            positions[first:after], kinds[first:after] = decoding.INSIDE, numbers[name]
            positions[first], positions[after - 1] = decoding.BEGIN, decoding.END
            if after - first == 1:
                positions[first] = decoding.SINGLE
        pieces = Pieces(words, subwords)
        return cls(words, pieces, long_windows(words, pieces, context), positions, kinds)

    @property
    def size(self) -> int:
        return int(self._sizes.sum())

    @property
    def _sizes(self) -> Ints:
        """Each window's subwords, with the opening and the closing token."""
        offsets = self.pieces.offsets
        return np.asarray(offsets[self.windows.end] - offsets[self.windows.start] + 2)

    def check(self, progress: Progress) -> None:
        """Raises if no label is on readable words, as happens with an unknown script."""
        if not (count := np.isin(self.positions, (decoding.BEGIN, decoding.SINGLE)).sum()):
            raise InputError(
                "No label is on words that can be read. For another script, give `model` a "
                "folder from `train(language=...)`."
            )
        if count < _FEW_LABELS:
            progress.note(f"Only {count} labels are left to learn from, so expect a weak model.")

    def epoch(self, random: np.random.Generator, size: int, alike: bool) -> list[Windows]:
        """Returns batches of about `size` subwords.

        If `alike`, a batch's windows are equally long.
        """
        lengths, sizes = (self.windows.end - self.windows.start).tolist(), self._sizes.tolist()
        groups: dict[int, list[int]] = {}
        for number in random.permutation(len(sizes)).tolist():
            groups.setdefault(lengths[number] if alike else 0, []).append(number)
        cut = [b for g in groups.values() for b in batches(g, size, size, sizes.__getitem__)]
        return [self.windows.select(np.array(cut[i])) for i in random.permutation(len(cut))]


def _in_words(documents: Sequence[Labelled], words: Words) -> Iterator[LabelledSpan]:
    """Converts labels from characters to whole words, and splits them at unreadable words."""
    starts, ends = words.stored_offsets()
    blocked = decoding.unreadable(words)
    for document, (low, high) in zip(documents, pairwise(words.bounds.tolist()), strict=True):
        marks = flattened(document.spans)
        firsts = low + np.searchsorted(ends[low:high], [mark.start for mark in marks], "right")
        afters = low + np.searchsorted(starts[low:high], [mark.end for mark in marks])
        grown = map(LabelledSpan, firsts.tolist(), afters.tolist(), (mark.type for mark in marks))
        for first, after, name in flattened(grown):
            cuts = [first - 1, *(first + np.flatnonzero(blocked[first:after])).tolist(), after]
            yield from (LabelledSpan(i + 1, j, name) for i, j in pairwise(cuts) if j > i + 1)
