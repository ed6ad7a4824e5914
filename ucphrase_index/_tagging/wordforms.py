"""The fast tagger's context-free word features: subword embeddings, suffix and shape."""

import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._tagging.subwords import MAX_PIECES, Subwords
from ucphrase_index._tagging.unigram import Unigram

SUFFIXES = 2048
SHAPES = 64
CODES = MAX_PIECES + 2


class Forms(NamedTuple):
    pieces: Floats  # Embeddings of the first subword, the last one, and the mean of all.
    suffix: Ints
    shape: Ints


class WordForms:
    """Frozen subword embeddings, reduced and kept as int8, with a word's ending and shape."""

    def __init__(
        self, subwords: Subwords | Unigram, rows: Ints, table: Ints, scales: Floats
    ) -> None:
        self._subwords, self._rows, self._table, self._scales = subwords, rows, table, scales
        self.width = 3 * table.shape[1]

    def of(self, spellings: Sequence[str]) -> Forms:
        return self.of_codes(self.codes(spellings))

    def codes(self, spellings: Sequence[str]) -> Ints:
        """A row for each word: its subwords' ids, its ending and its shape."""
        lowered = [unicodedata.normalize("NFKC", word).lower() for word in spellings]
        codes = np.empty((len(spellings), CODES), np.int32)
        codes[:, :MAX_PIECES] = self._subwords.of(list(map(_plain, lowered)))
        codes[:, -2] = [zlib.crc32(w[-3:].encode(errors="replace")) % SUFFIXES for w in lowered]
        codes[:, -1] = list(map(_shape, spellings))
        return codes

    def random_codes(self, count: int) -> Ints:
        """Returns the codes of made-up words of one subword each, the same on every call."""
        codes, spread = np.full((count, CODES), -1, np.int32), np.arange(count) * 7919
        codes[:, 0], codes[:, -2] = spread % len(self._rows), spread % SUFFIXES
        codes[:, -1] = spread % 3
        return codes

    def of_codes(self, codes: Ints) -> Forms:
        is_piece = codes[:, :MAX_PIECES] >= 0
        counts, rows = is_piece.sum(1), self._rows[codes[:, :MAX_PIECES][is_piece]]
        vectors = self._table[rows] * self._scales[rows, None]
        starts = np.cumsum(counts) - counts
        total = (first := vectors[starts]).copy()
        for place in range(1, counts.max(initial=0)):
            total[counts > place] += vectors[starts[counts > place] + place]
        mean = total / counts[:, None].astype(np.float32)
        pieces = np.concatenate([first, vectors[starts + counts - 1], mean], 1)
        return Forms(pieces, *codes[:, -2:].T.astype(np.int64))


def split_embeddings(arrays: Mapping[str, Any]) -> tuple[list[Any], dict[str, Floats]]:
    """Splits a student's arrays into the arguments of `WordForms` and the trained weights."""
    frozen = [f"embedding.{part}" for part in ("rows", "table", "scales")]
    weights = {
        name: array.astype("float32") for name, array in arrays.items() if name not in frozen
    }
    return [arrays[name] for name in frozen], weights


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
