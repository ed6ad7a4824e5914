"""Splits strings into words and sentences, with exact offsets, as flat arrays for a whole batch."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.lexicon import Lexicon, fold
from ucphrase_index._text.markup import OPAQUE, PARAGRAPH, Prose, to_prose
from ucphrase_index._text.wordtable import UNSPACED, WordTable

_MAX_SPELLINGS = 80_000  # The table starts afresh past this, which keeps memory flat.
_PIECE = 100_000  # Characters split at a time.
_CUT = re.compile(r"\S(?=\s)")
_WESTERN = "".join(map(chr, (*range(0x180), *range(0x2000, 0x2070), ord(OPAQUE))))
_NOT_WESTERN = re.compile(f"[^{re.escape(_WESTERN)}]")


@dataclass(frozen=True, slots=True)
class Words:
    """The words and punctuation of several strings. Arrays have one entry for each."""

    table: WordTable
    prose: Sequence[Prose]
    bounds: Ints  # Where each string's words begin, and where the last one's end.
    written: Ints  # Numbers in `table`.
    read: Ints  # As `written`, with headings and first words in lower case: what models see.
    flags: Ints  # Those of `read`.
    starts: Ints  # Offsets into the prose.
    ends: Ints
    opens: Bools  # Begins a sentence.

    def __len__(self) -> int:
        return len(self.written)

    def has(self, flags: int) -> Bools:
        found: Bools = (self.flags & flags) != 0
        return found

    def sentences(self) -> Ints:
        """Where each sentence begins, and where the last one ends."""
        return np.append(np.flatnonzero(self.opens), len(self))

    def folded(self) -> list[str]:
        return list(map(self.table.folded.__getitem__, self.written.tolist()))

    def stored_offsets(self) -> tuple[Ints, Ints]:
        """Each word's start and end in the stored string."""
        starts, ends = self.starts.copy(), self.ends.copy()
        for position, prose in enumerate(self.prose):
            if prose.starts is not None and prose.ends is not None:
                own = slice(self.bounds[position], self.bounds[position + 1])
                starts[own] = prose.starts[starts[own]]
                ends[own] = prose.ends[ends[own] - 1]
        return starts, ends


class Splitter:
    """Splits text by one language's rules. Not thread-safe."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.table = WordTable(lexicon)
        letter = rf"[[\p{{L}}\p{{Nd}}\p{{M}}\u00b2\u00b3\u00b9\u2080-\u2089]--[{UNSPACED}]]"
        other = rf"[{UNSPACED}]+|\S"
        # `re` is several times faster than `regex`, and is given the same classes for Western text.
        letters, upper, lower = map(_western_class, (letter, r"\p{Lu}", r"\p{Ll}"))
        self._western = re.compile(_pattern(lexicon, letters, upper, lower, r"\S"))
        self._unicode = regex.compile(
            _pattern(lexicon, letter, r"\p{Lu}", r"\p{Ll}", other), regex.V1
        )

    def key(self, phrase: str) -> str:
        """The key of a phrase as someone typed it."""
        text = to_prose(phrase, self.lexicon.compounds).text
        words = self._unicode.findall(unicodedata.normalize("NFKC", text))
        return self.lexicon.key_of_words(map(fold, words))

    def split(self, texts: Sequence[str]) -> Words:
        if len(self.table) > _MAX_SPELLINGS:
            self.table = WordTable(self.lexicon)
        prose = [to_prose(text, self.lexicon.compounds) for text in texts]
        numbers: list[Ints] = [np.zeros(0, np.int32)]
        edges, counts = numbers.copy(), []
        for item in prose:
            count = 0
            for offset, piece in _pieces(item.text):
                pattern: Any = self._western if _is_western(piece) else self._unicode
                parts = pattern.split(piece)
                lengths = np.fromiter(map(len, parts), np.int32, len(parts) - 1)
                edges.append(lengths.cumsum(dtype=np.int32) + offset)
                numbers.append(self.table.numbers(parts[1::2]))
                count += len(parts) // 2
            counts.append(count)
        offsets = np.concatenate(edges)
        return self._sentences(prose, counts, np.concatenate(numbers), offsets[::2], offsets[1::2])

    def broken_at(self, words: Words, part: Bools) -> Words:
        """`words`, with a new sentence wherever `part` begins or ends."""
        opens = words.opens | np.diff(part, prepend=False)
        if np.array_equal(opens, words.opens):
            return words
        columns = words.bounds, words.written, words.starts, words.ends
        return self._words(list(words.prose), *columns, opens)

    def from_tokens(self, sentences: Sequence[Sequence[str]]) -> Words:
        """Words that an annotated corpus has already split, kept one for one."""
        counts = [len(sentence) for sentence in sentences]
        written = self.table.numbers([token for sentence in sentences for token in sentence])
        widths = [np.array([len(token) + 1 for token in s], np.int32) for s in sentences]
        ends = np.concatenate([width.cumsum() - 1 for width in widths])
        bounds = np.cumsum([0, *counts])
        opens = np.zeros(len(written), bool)
        opens[bounds[:-1]] = True
        prose = [Prose(" ".join(sentence)) for sentence in sentences]
        return self._words(prose, bounds, written, ends + 1 - np.concatenate(widths), ends, opens)

    def _sentences(
        self, prose: list[Prose], counts: list[int], written: Ints, starts: Ints, ends: Ints
    ) -> Words:
        owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        flags = self.table.flags[written]
        before, after = np.roll(flags, 1), np.roll(flags, -1)
        is_initial = (before & kind.INITIAL != 0) & (np.roll(flags, 2) & kind.TITLE != 0)
        inner_period = (
            (flags & kind.PERIOD != 0)
            & (starts == np.roll(ends, 1))
            & (owner == np.roll(owner, -1))
            & (starts < np.roll(starts, -1))
            & (after & (kind.CONTENT | kind.NUMBER) != 0)
            & ((before & kind.ABBREVIATION != 0) | is_initial & (np.roll(starts, 2) < starts))
        )
        keep = ~inner_period
        written, starts, ends, owner, flags = (
            array[keep] for array in (written, starts, ends, owner, flags)
        )
        terminal = flags & kind.TERMINAL != 0
        opens = np.roll(terminal, 1) & ~terminal | (np.diff(owner, prepend=-1) != 0)
        bounds = np.searchsorted(owner, np.arange(len(counts) + 1))
        return self._words(prose, bounds, written, starts, ends, opens)

    def _words(
        self,
        prose: list[Prose],
        bounds: Ints,
        written: Ints,
        starts: Ints,
        ends: Ints,
        opens: Bools,
    ) -> Words:
        flags = self.table.flags[written]
        sentence = np.cumsum(opens, dtype=np.int32) - 1

        def count(wanted: int) -> Any:
            return np.bincount(sentence, flags & wanted == wanted)

        content = count(kind.CONTENT)
        shouted = (count(kind.HAS_LOWER) == 0) & (count(kind.CAPITAL) > 1)
        heading = count(kind.CONTENT | kind.CAPITAL) > 0.85 * content
        lower = shouted[sentence] | (flags & kind.TITLE != 0) & (opens | heading[sentence])
        read = np.where(lower, self.table.lowered[written], written)
        flags = self.table.flags[read]
        return Words(self.table, prose, bounds, written, read, flags, starts, ends, opens)


def _is_western(text: str) -> bool:
    return text.isascii() or not _NOT_WESTERN.search(text)


def _western_class(pattern: str) -> str:
    return f"[{''.join(regex.findall(pattern, _WESTERN, regex.V1))}]"


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while len(text) - start > _PIECE and (cut := _CUT.search(text, start + _PIECE)):
        yield start, text[start : cut.end()]
        start = cut.end()
    yield start, text[start:]


def _pattern(lexicon: Lexicon, letter: str, upper: str, lower: str, other: str) -> str:
    apostrophe = "['\u2019]"
    possessive = f"{apostrophe}[sS](?!{letter})"
    joints = [
        "[-_\u2010\u2011]",
        f"(?<={lower})\u2013(?={upper})",  # Navier-Stokes with an en dash
        f"(?!{possessive}){apostrophe}",
        rf"\.(?!{upper}{lower})",  # 3.5 and node.js, but not a full stop that lacks its space
        r"(?<=\d),(?=\d\d\d)",
        f"(?<={upper})[/&](?={upper})",  # TCP/IP, R&D
    ]
    elided = sorted(re.escape(word[:-1]) for word in lexicon.stop_words if word.endswith("'"))
    choices = [
        *([f"(?i:{'|'.join(elided)}){apostrophe}(?={letter})"] if elided else []),
        f"{letter}++(?= )",  # The commonest case, first for speed.
        rf"(?:(?:{upper}|{lower})\.){{2,8}}(?!{letter})",  # U.S., e.g.
        rf"{letter}++(?:(?:{'|'.join(joints)}){letter}++)*+(?:(?:\+\+|#)(?!{letter}))?",
        possessive,
        rf"\n[ \t\r]*+\n|[\f{PARAGRAPH}]",
        other,
    ]
    return f"({'|'.join(choices)})"
