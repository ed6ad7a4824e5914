"""Turns labels and documents into hashes of their words and stems, so that they can be compared."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.segmenting import spaced
from ucphrase_index._analysis.spelling import TOKEN, plain_token, token_hash
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._base.memo import Memo
from ucphrase_index._phrases import tokens
from ucphrase_index._topics.shapes import stemming

# The multiplier of the polynomial hash of a sequence of words.
FACTOR = 0x9E3779B97F4A7C15
_PART_LETTERS = 5  # The length of a word's beginning, and of its ending.
_MAX_CACHED_WORDS = 200_000
_ENGLISH_LINKING_WORDS = frozenset(("of", "the", "for", "and", "in", "on", "to"))
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_ACCENTS = re.compile("[\u0300-\u036f]")


class WordColumns(NamedTuple):
    """The words of a batch of documents, as arrays with one item for each word.

    Punctuation, boilerplate, code and linking words such as "of" are left out.
    """

    document: Ints
    plain: Ints  # The hash of the normalised word.
    stem: Ints
    beginning: Ints  # The hash of a long word's first letters. It is zero for any other word.
    ending: Ints  # Likewise of its stem's last letters.
    flags: Ints
    start: Ints  # The word's offset in its document's text.
    length: Ints
    sentence: Ints
    joined: Bools  # Nothing but linking words stands between this word and the previous one.
    after_link: Bools


class Stems:
    """Hashes words and their stems, with a cache. Thread-safe."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._stem = lexicon, stemming(lexicon.language)
        self._links = _ENGLISH_LINKING_WORDS if lexicon.language == "en" else lexicon.linkers
        self._hashes, self._lock = Memo(self._hashes_of, _MAX_CACHED_WORDS), threading.Lock()

    def of_text(self, text: str) -> list[tuple[int, int]]:
        """Returns (word hash, stem hash) for each word, except for linking words."""
        with self._lock:
            found = map(
                self._hashes.__getitem__,
                TOKEN.findall(spaced(_POSSESSIVE.sub("", text), self._lexicon.language)),
            )
            return [hashes[:2] for hashes in found if hashes[0]]

    def of_documents(self, documents: Sequence[tokens.Tokens]) -> WordColumns:
        rows, owner = tokens.joined([document.rows for document in documents])
        _, firsts, inverse = np.unique(rows["hash"], return_index=True, return_inverse=True)
        places = (column[firsts].tolist() for column in (owner, rows["start"], rows["length"]))
        written = (documents[n].text[i : i + size] for n, i, size in zip(*places, strict=True))
        with self._lock:
            known = np.array(list(map(self._hashes.__getitem__, written)), np.uint64)
        plain, stem, beginning, ending = known.reshape(-1, 4)[inverse].T
        opens = rows["flags"] & tokens.OPENS != 0
        is_break = (rows["hash"] == 0) | (rows["flags"] & tokens.SET_ASIDE != 0)
        kept = np.flatnonzero(~is_break & (plain != 0))
        return WordColumns(
            owner[kept],
            plain[kept],
            stem[kept],
            beginning[kept],
            ending[kept],
            rows["flags"][kept],
            rows["start"][kept].astype(np.int64),
            rows["length"][kept].astype(np.int64),
            np.cumsum(opens)[kept],
            np.diff(np.cumsum(is_break | opens)[kept], prepend=-1) == 0,
            np.diff(kept, prepend=0) > 1,
        )

    def _hashes_of(self, word: str) -> tuple[int, int, int, int]:
        """Returns the four hashes of `WordColumns`. All are zero for a linking word."""
        if (folded := self._lexicon.fold(word)) in self._links:
            return 0, 0, 0, 0
        plain = plain_token(folded, self._lexicon)
        if not plain.isascii():
            plain = _ACCENTS.sub("", unicodedata.normalize("NFD", plain))
        stem = self._stem(plain)
        parts = f"{stem[:_PART_LETTERS]}-", f"-{stem[-_PART_LETTERS:]}"
        beginning, ending = map(token_hash, parts) if len(stem) >= _PART_LETTERS else (0, 0)
        return token_hash(plain), token_hash(stem), beginning, ending


def in_order(hashes: Sequence[int]) -> int:
    """Returns one hash for a sequence of words. Unlike their sum, the hash depends on the order."""
    state = 0
    for word_hash in hashes:
        state = (state * FACTOR + word_hash) % 2**64
    return state
