"""A document as a row of tokens, in which any term can be looked for after it has been tagged."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.folding import AS_WRITTEN
from ucphrase_index._analysis.spelling import TOKEN, plain_token, token_hash
from ucphrase_index._analysis.words import Words
from ucphrase_index._analysis.wordtable import WordTable
from ucphrase_index._base.arrays import Bools, Ints, with_room

OPENS = 1  # No term runs on from the token before.
TITLE = 2
SET_ASIDE = 4  # It is in boilerplate or code.
STOP = 8
NOUN = 16
NAME = 32  # It has a capital that its place in the sentence does not explain.
BEGINS_UNIT = 64  # A unit is a marked span, or else a word.
ENDS_UNIT = 128
NUMBER = 256

ROW = np.dtype([("hash", "<u8"), ("start", "<u4"), ("length", "u1"), ("flags", "<u2")])


class Tokens(NamedTuple):
    """One document. It is pickled often, so the rows are plain bytes."""

    text: str  # Its prose, which the rows point into.
    rows: bytes


def joined(documents: Sequence[bytes]) -> tuple[NDArray[Any], Ints]:
    """The rows of several documents, and the document that each is from."""
    sizes = [len(rows) // ROW.itemsize for rows in documents]
    return np.frombuffer(b"".join(documents), ROW), np.repeat(np.arange(len(sizes)), sizes)


class Tokeniser:
    """Cuts words into tokens, once for each spelling. Not thread-safe."""

    def __init__(self) -> None:
        self._table: WordTable | None = None

    def tokens(self, words: Words, word_flags: Ints, texts_each: Sequence[int]) -> list[Tokens]:
        """The tokens of each document, given how many strings each has."""
        self._learn(words.table)
        counts = self._bounds[words.written + 1] - self._bounds[words.written]
        word = np.repeat(np.arange(len(words)), counts)
        ends = np.concatenate([[0], np.cumsum(counts)])
        nth = np.arange(len(word)) - ends[word]
        rows = self._rows.take(self._bounds[words.written][word] + nth)
        flags = word_flags[word].astype(np.uint16)
        flags[nth > 0] &= ~np.uint16(OPENS | BEGINS_UNIT)
        flags[nth < counts[word] - 1] &= ~np.uint16(ENDS_UNIT)
        rows["flags"] |= flags
        # A document's strings are laid end to end.
        strings = np.cumsum([0, *texts_each])
        offsets = np.cumsum([0, *(len(prose.text) for prose in words.prose)])
        shift = offsets[:-1] - np.repeat(offsets[strings[:-1]], texts_each)
        rows["start"] += (words.starts + np.repeat(shift, np.diff(words.bounds)))[word].astype("u4")
        edges, firsts = ends[words.bounds[strings]].tolist(), strings.tolist()
        return [
            Tokens(
                "".join(prose.text for prose in words.prose[firsts[n] : firsts[n + 1]]),
                rows[edges[n] : edges[n + 1]].tobytes(),
            )
            for n in range(len(texts_each))
        ]

    def _learn(self, table: WordTable) -> None:
        if table is not self._table:
            self._table, self._known = table, 0
            self._rows, self._bounds = np.zeros(1024, ROW), np.zeros(1024, np.int32)
        new = [_pieces(table, number) for number in range(self._known, len(table.spellings))]
        start, rows = int(self._bounds[self._known]), [row for own in new for row in own]
        self._rows = with_room(self._rows, start + len(rows))
        self._rows[start : start + len(rows)] = rows
        self._bounds = with_room(self._bounds, len(table.spellings) + 1)
        sizes = np.cumsum([len(own) for own in new], dtype=np.int32)
        self._bounds[self._known + 1 : len(table.spellings) + 1] = start + sizes
        self._known = len(table.spellings)


def word_flags(
    words: Words, titles: Bools, set_aside: Bools, nouns: Bools, first: Ints, after: Ints
) -> Ints:
    """The flags of each word. `first` and `after` are the marked spans."""
    size = len(words) + 1
    joins = np.cumsum(np.bincount(first + 1, minlength=size) - np.bincount(after, minlength=size))
    flags: Ints = (
        OPENS * words.opens
        + TITLE * titles
        + SET_ASIDE * set_aside
        + STOP * ~words.has(kind.CONTENT)
        + NOUN * nouns
        + NAME * words.has(kind.CAPITAL | kind.ACRONYM)
        + BEGINS_UNIT * (joins[:-1] == 0)
        + ENDS_UNIT * (joins[1:] == 0)
    )
    return flags


def _pieces(table: WordTable, number: int) -> list[tuple[int, int, int, int]]:
    """A possessive or an ampersand has no token, and punctuation has one that is in no term."""
    spelling, folded = table.spellings[number], table.folded[number]
    if spelling.isalpha() and " " not in folded:
        word = folded.removesuffix(AS_WRITTEN)
        is_name = word != folded and table.lexicon.analyser.separates_plural_names
        plain = word if is_name else plain_token(word, table.lexicon)
        return [(token_hash(plain), 0, len(spelling), 0)]
    if folded == "'s" or (folded == "&" and folded in table.lexicon.linkers):
        return []
    return [
        (
            token_hash(plain_token(table.lexicon.fold(token[0]), table.lexicon)),
            token.start(),
            len(token[0]),
            NUMBER * token[0].isdigit(),
        )
        for token in TOKEN.finditer(spelling)
    ] or [(0, 0, 0, 0)]
