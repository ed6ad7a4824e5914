"""Cuts words into the subwords of a unigram model, as the `tokenizers` library does.

The library keeps `multi-1`'s subwords in a tree of 55 MB, which each worker would build on meeting
one foreign document. A dictionary takes a sixth of that. A test keeps the two equal.
"""

import gzip
import math
import re
from collections.abc import Sequence

from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Ints
from ucphrase_index._tagging.subwords import as_rows

_WORD_START = "\u2581"
_WORD = re.compile(rf"(?=\S){_WORD_START}?([^\s{_WORD_START}]*)")
_UNKNOWN_PENALTY = 10.0  # How far an unknown character scores below the rarest subword.


class Unigram:
    """For a tokenizer that has no normaliser, and splits at white space."""

    def __init__(self, gzipped: bytes) -> None:
        model = jsonio.loads(gzip.decompress(gzipped))["model"]
        self._ids = {piece: number for number, (piece, _) in enumerate(model["vocab"])}
        self._scores: list[float] = [score for _, score in model["vocab"]]
        self._unknown: int = model["unk_id"]
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY
        self._longest = max(map(len, self._ids))

    def of(self, words: Sequence[str]) -> Ints:
        """Returns rows of subword ids, in the same form as `Subwords.of`."""
        return as_rows(list(map(self._pieces, words)), self._ids["</s>"])

    def _pieces(self, text: str) -> list[int]:
        words = _WORD.findall(text.encode(errors="replace").decode())
        return [number for word in words for number in self._likeliest(_WORD_START + word)]

    def _likeliest(self, word: str) -> list[int]:
        """Segments a word by the Viterbi algorithm. A run of unknown characters is one subword."""
        totals, steps, find = [0.0], [(0, 0)], self._ids.get
        for end in range(1, len(word) + 1):
            best, step = -math.inf, (end - 1, self._unknown)
            for start in range(max(0, end - self._longest), end):
                number = find(word[start:end])
                if number is not None and (total := totals[start] + self._scores[number]) > best:
                    best, step = total, (start, number)
            if number is None and (total := totals[-1] + self._unknown_score) > best:
                best, step = total, (end - 1, self._unknown)
            totals.append(best)
            steps.append(step)
        ids, end = list[int](), len(word)
        while end:
            end, number = steps[end]
            if number != self._unknown or ids[-1:] != [number]:
                ids.append(number)
        return ids[::-1]
