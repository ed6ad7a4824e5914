"""What the fast tagger knows of a word before it sees the sentence."""

import unicodedata
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._taggers.subwords import Subwords

SUFFIXES = 2048
SHAPES = 64


class Forms(NamedTuple):
    pieces: Floats  # Embeddings of the first subword, the last one, and the mean of all.
    suffix: Ints
    shape: Ints


class WordForms:
    """Frozen subword embeddings, reduced and kept as int8, with a word's ending and shape."""

    def __init__(self, subwords: Subwords, rows: Ints, table: Ints, scales: Floats) -> None:
        self._subwords, self._rows, self._table, self._scales = subwords, rows, table, scales
        self.width = 3 * table.shape[1]

    def of(self, spellings: Sequence[str]) -> Forms:
        lowered = [unicodedata.normalize("NFKC", word).lower() for word in spellings]
        pieces = self._subwords.of([_plain(word) for word in lowered])
        counts = np.array([len(ids) for ids in pieces])
        rows = self._rows[[piece for ids in pieces for piece in ids]]
        vectors = self._table[rows] * self._scales[rows, None]
        starts = np.cumsum(counts) - counts
        mean = np.add.reduceat(vectors, starts) / counts[:, None].astype(np.float32)
        suffixes = [zlib.crc32(word[-3:].encode(errors="replace")) for word in lowered]
        return Forms(
            np.concatenate([vectors[starts], vectors[starts + counts - 1], mean], 1),
            np.array(suffixes) % SUFFIXES,
            np.array([_shape(word) for word in spellings]),
        )


def _plain(word: str) -> str:
    if word.isspace():
        return "."
    return word.replace("\u2019", "'").replace("-", " ").strip() or word


def _shape(word: str) -> int:
    return (
        word[0].isupper()
        + 2 * word.isupper()
        + 4 * (word[1:] != word[1:].lower())
        + 8 * (not word.isalpha() and any(map(str.isdigit, word)))
        + 16 * ("-" in word)
        + 32 * (len(word) < 3)
    )
