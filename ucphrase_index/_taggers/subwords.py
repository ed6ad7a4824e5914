"""An encoder's tokenizer, applied to one word at a time."""

import gzip
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ucphrase_index._text.words import Words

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

    def of_each(self, words: Words) -> list[list[int]]:
        distinct, inverse = np.unique(words.read, return_inverse=True)
        known = self.of([words.table.spellings[number] for number in distinct])
        return [known[position] for position in inverse.tolist()]

    def of(self, words: Sequence[str]) -> list[list[int]]:
        """One to `MAX_PIECES` ids for each word. A longer word keeps its start and its end."""
        texts = [self._prefix + word.encode(errors="replace").decode() for word in words]
        pieces = []
        for encoding in self.tokenizer.encode_batch(texts, add_special_tokens=False):
            ids = list(encoding.ids) or [self.closing]
            pieces.append(ids if len(ids) <= MAX_PIECES else [*ids[: MAX_PIECES - 1], ids[-1]])
        return pieces


@lru_cache(1)
def unpacked_subwords(file: bytes) -> Subwords:
    """From a model's gzipped tokenizer. It is kept, as parsing it is most of a small job."""
    return Subwords(gzip.decompress(file).decode())
