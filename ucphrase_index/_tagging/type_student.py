"""A type model's fast student, which runs with no PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._tagging.convolving import Convolver
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.wordforms import WordForms, split_embeddings


def places(words: Words, dilations: Sequence[int]) -> Ints:
    """Each word's row when the strings lie end to end, too far apart for any layer to join them."""
    strings = np.repeat(np.arange(1, len(words.bounds)), np.diff(words.bounds))
    return np.arange(len(words)) + max(dilations) * strings


class StudentScorer:
    """A `WordScorer` that runs the student on the CPU, in int8."""

    def __init__(
        self, subwords: Subwords, arrays: Mapping[str, Any], dilations: Sequence[int]
    ) -> None:
        embeddings, weights = split_embeddings(arrays)
        self._convolver = Convolver(WordForms(subwords, *embeddings), weights, dilations, int8=True)
        self._dilations = dilations

    def __call__(self, words: Words) -> Floats:
        rows, halo = places(words, self._dilations), sum(self._dilations)
        blocks = self._convolver.blocks(words, rows, halo)
        return np.concatenate([outputs[halo:-halo] for _, outputs in blocks])[rows]
