"""A type model's fast student, which runs with no PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._tagging.convolving import Convolver
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.wordforms import WordForms, split_embeddings

REACHES = (1, 2, 4, 1, 1)
_HALO, GAP = sum(REACHES), max(REACHES)


def places(words: Words) -> Ints:
    """Each word's row when the strings lie end to end, too far apart for any layer to join them."""
    strings = np.repeat(np.arange(1, len(words.bounds)), np.diff(words.bounds))
    return np.arange(len(words)) + GAP * strings


class StudentScorer:
    """A `WordScorer` that runs the student on the CPU, in int8."""

    def __init__(self, subwords: Subwords, arrays: Mapping[str, Any]) -> None:
        embeddings, weights = split_embeddings(arrays)
        self._convolver = Convolver(WordForms(subwords, *embeddings), weights, REACHES, int8=True)

    def __call__(self, words: Words) -> Floats:
        rows = places(words)
        blocks = self._convolver.blocks(words, rows, _HALO)
        return np.concatenate([outputs[_HALO:-_HALO] for _, outputs in blocks])[rows]
