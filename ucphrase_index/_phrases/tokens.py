"""A document as a sequence of tokens, so that terms can be matched without tagging it again.

The constants here are the bit flags of a token.
"""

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

OPENS = 1  # It begins a sentence, so no term continues from the token before.
TITLE = 2  # It is in a title.
SET_ASIDE = 4  # It is in boilerplate or code.
STOP = 8  # It is no content word.
NOUN = 16  # The tagger scores it as a possible keyphrase by itself.
NAME = 32  # It has a capital that its place in the sentence does not explain.
BEGINS_UNIT = 64  # It begins a marked span, or a word that is outside any.
ENDS_UNIT = 128  # It ends a marked span, or a word that is outside any.
NUMBER = 256

# One token: the hash of its plain form, its place in `Tokens.text`, and its flags.
ROW = np.dtype([("hash", "<u8"), ("start", "<u4"), ("length", "u1"), ("flags", "<u2")])


class Tokens(NamedTuple):
    """One document's tokens. The `ROW` records are held as bytes, which pickle fast."""

    text: str  # The document's prose, with its strings joined. The rows hold offsets into it.
    rows: bytes


def joined(documents: Sequence[bytes]) -> tuple[NDArray[Any], Ints]:
    """The rows of several documents, and the document that each is from."""
    sizes = [len(rows) // ROW.itemsize for rows in documents]
    return np.frombuffer(b"".join(documents), ROW), np.repeat(np.arange(len(sizes)), sizes)


class Tokeniser:
    """Cuts words into tokens, and caches the result for each spelling. Not thread-safe."""

    def __init__(self) -> None:
        self._table: WordTable | None = None

    def tokens(self, words: Words, word_flags: Ints, string_counts: Sequence[int]) -> list[Tokens]:
        """The tokens of each document, given how many strings each has."""
        self._add_new_spellings(words.table)
        counts = self._bounds[words.written + 1] - self._bounds[words.written]
        word = np.repeat(np.arange(len(words)), counts)
        ends = np.concatenate([[0], np.cumsum(counts)])
        nth = np.arange(len(word)) - ends[word]
        rows = self._rows.take(self._bounds[words.written][word] + nth)
        flags = word_flags[word].astype(np.uint16)
        flags[nth > 0] &= ~np.uint16(OPENS | BEGINS_UNIT)
        flags[nth < counts[word] - 1] &= ~np.uint16(ENDS_UNIT)
        rows["flags"] |= flags
        # Make the offsets relative to the document's joined strings.
        strings = np.cumsum([0, *string_counts])
        offsets = np.cumsum([0, *(len(prose.text) for prose in words.prose)])
        shift = offsets[:-1] - np.repeat(offsets[strings[:-1]], string_counts)
        rows["start"] += (words.starts + np.repeat(shift, np.diff(words.bounds)))[word].astype("u4")
        edges, firsts = ends[words.bounds[strings]].tolist(), strings.tolist()
        return [
            Tokens(
                "".join(prose.text for prose in words.prose[firsts[n] : firsts[n + 1]]),
                rows[edges[n] : edges[n + 1]].tobytes(),
            )
            for n in range(len(string_counts))
        ]

    def _add_new_spellings(self, table: WordTable) -> None:
        if table is not self._table:
            self._table, self._known = table, 0
            self._rows, self._bounds = np.zeros(1024, ROW), np.zeros(1024, np.int32)
        new = [_token_rows(table, number) for number in range(self._known, len(table.spellings))]
        start = int(self._bounds[self._known])
        rows = [row for word_rows in new for row in word_rows]
        self._rows = with_room(self._rows, start + len(rows))
        self._rows[start : start + len(rows)] = rows
        self._bounds = with_room(self._bounds, len(table.spellings) + 1)
        sizes = np.cumsum([len(word_rows) for word_rows in new], dtype=np.int32)
        self._bounds[self._known + 1 : len(table.spellings) + 1] = start + sizes
        self._known = len(table.spellings)


def word_flags(
    words: Words, titles: Bools, set_aside: Bools, nouns: Bools, first: Ints, after: Ints
) -> Ints:
    """The token flags of each word. `first` and `after` give the marked spans."""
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


def _token_rows(table: WordTable, number: int) -> list[tuple[int, int, int, int]]:
    """The `ROW` records of one spelling.

    A possessive or an ampersand has none. Punctuation has one with the hash 0, which is in no term.
    """
    spelling, folded = table.spellings[number], table.folded[number]
    if spelling.isalpha() and " " not in folded:
        word = folded.removesuffix(AS_WRITTEN)
        is_name = word != folded and table.lexicon.analyser.separates_plural_names
        plain = word if is_name else plain_token(word, table.lexicon)
        has_inner_capital = spelling[0].islower() and not spelling.islower()  # As in "iPhone".
        return [(token_hash(plain), 0, len(spelling), NAME * has_inner_capital)]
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
