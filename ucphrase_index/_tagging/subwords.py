"""An encoder's tokenizer, applied to one word at a time."""

import gzip
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Ints
from ucphrase_index._tagging.by_spelling import rows_by_spelling

MAX_PIECES = 6
_BYTE_LEVEL = re.compile(r'"pre_tokenizer":\s*\{[^{}]*"type":\s*"ByteLevel"')


class Subwords:
    def __init__(self, tokenizer_json: str) -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # Words are too short for threads.
        self.json = tokenizer_json
        tokenizer: Any = Tokenizer.from_str(tokenizer_json)
        # A byte-level vocabulary marks the start of a word by the space before it.
        self._prefix = " " if _BYTE_LEVEL.search(tokenizer_json) else ""
        if hasattr(tokenizer, "compile"):  # From version 1, only a compiled tokenizer encodes.
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self.tokenizer = tokenizer
        marks: list[int] = list(self.tokenizer.encode("").ids)
        self.opening, self.closing = marks[:2]

    def of_each(self, words: Words) -> Ints:
        return rows_by_spelling(words, self.of)[words.read]

    def of(self, words: Sequence[str]) -> Ints:
        """Returns `MAX_PIECES` ids for each word, padded with -1.

        A longer word loses its middle.
        """
        texts = [self._prefix + word.encode(errors="replace").decode() for word in words]
        encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
        return as_rows([encoding.ids for encoding in encodings], self.closing)


def as_rows(found: Sequence[Sequence[int]], closing: int) -> Ints:
    """Pads or cuts each word's ids to `MAX_PIECES`. A word with no ids gets `closing`."""
    counts = np.fromiter(map(len, found), np.intp, len(found))
    ids = np.fromiter(chain(*found, [closing]), np.int32)
    places = (np.cumsum(counts) - counts)[:, None] + np.arange(MAX_PIECES)
    places[:, -1] += counts - MAX_PIECES
    rows = np.where(np.arange(MAX_PIECES) < counts[:, None], ids.take(places, mode="clip"), -1)
    rows[counts == 0, 0] = closing
    return rows


@lru_cache(3)
def unpacked_subwords(file: bytes) -> Subwords:
    """Parses a model's gzipped tokenizer.

    The result is cached, as parsing dominates a small job.
    """
    return Subwords(gzip.decompress(file).decode())
