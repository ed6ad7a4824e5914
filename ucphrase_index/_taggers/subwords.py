"""An encoder's tokenizer, applied to one word at a time."""

import os
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from ucphrase_index._base import jsonio
from ucphrase_index._text.words import Words

MAX_PIECES = 6


class Subwords:
    def __init__(self, tokenizer_json: str) -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # Words are too short for threads.
        settings = jsonio.loads(tokenizer_json) | {"padding": None, "truncation": None}
        self.json = jsonio.dumps(settings)
        tokenizer = Tokenizer.from_str(self.json.decode())
        # From version 1, a tokenizer must be compiled before it encodes.
        self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        # A byte-level vocabulary marks the start of a word by the space before it.
        is_byte_level = (settings.get("pre_tokenizer") or {}).get("type") == "ByteLevel"
        self._prefix = " " if is_byte_level else ""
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
