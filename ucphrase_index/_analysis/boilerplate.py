"""A collection's repeated wording, and the parts of a text that it or code takes up."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.apparatus import apparatus_ranges
from ucphrase_index._analysis.code import code_ranges, preformatted
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools

_LONGEST_TITLE = 250
_AFTER_MARK = r"""(?:(?<=[\n\u2029])|(?<![A-Z]\.)[*_"')\]]*+\s)"""
_WIDE = "\u3002\uff01\uff1f"  # These marks end a sentence with no space after them.
_SENTENCE_END = re.compile(f"[.!?{_WIDE}\n\u2029](?:{_AFTER_MARK}|(?<=[{_WIDE}]))")
_SENTENCE_OR_LABEL_END = re.compile(f"[.!?:{_WIDE}\n\u2029](?:{_AFTER_MARK}|(?<=[{_WIDE}]))")
_TABLE_ROW = re.compile(r"\|([^|\n]*+)\|.*+\n?")
# An editor's note, or the last part of one. Square brackets around a link or an index are none.
_NOTE = re.compile(r"(?<![\w\]])\[(?:[^\[\];\n]{0,100}+;)?([^\[\];\n]{1,100}+)\](?![(\[])")
_WORD = re.compile(r"[^\W\d_]+")
_LOWER_OR_SPACE = bytes(ord(c.lower() if c.isalpha() else " ") for c in map(chr, range(128))) * 2
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_FEW = 60  # Wordings, which can be looked for one by one.
_LAST_WORDS, _TAIL = 7, 100  # An ending is within so many words, and so many characters.


class Segment(NamedTuple):
    """A sentence, a line, a form's label, or a note in square brackets."""

    start: int
    end: int
    wording: str


def wording_of(text: str) -> str:
    """The words alone, since stamps and templates differ in their numbers and punctuation."""
    if text.isascii():  # This is five times as fast.
        return b" ".join(text.encode().translate(_LOWER_OR_SPACE).split()).decode()
    return " ".join(_WORD.findall(text.lower()))


def segments(prose: str) -> Iterator[Segment]:
    # In a title or an abstract, what stands before a colon is no label.
    ends = (_SENTENCE_OR_LABEL_END if "\n" in prose else _SENTENCE_END).finditer(prose)
    start = 0
    for end in (*(match.end() for match in ends), len(prose)):
        if end <= start:
            continue
        text = prose[start:end]
        if row := text[0] == "|" and _TABLE_ROW.match(prose, start):
            text, end = row[1], row.end()  # A form's row goes by its label, whatever its value is.
        if wording := wording_of(text):
            yield Segment(start, end, wording)
        start = end
    for note in _NOTE.finditer(prose) if "]" in prose else ():
        if wording := wording_of(note[1]):
            yield Segment(*note.span(1), wording)


def last_wordings(prose: str) -> list[str]:
    """The last two words, the last three, and so on."""
    words = wording_of(prose[-_TAIL:]).split()[1:][-_LAST_WORDS:]
    return [" ".join(words[start:]) for start in range(len(words) - 1)]


def is_title(position: int, strings: int, prose: str) -> bool:
    """The short first string of several is never boilerplate, however many documents share it."""
    return position == 0 and strings > 1 and len(prose) <= _LONGEST_TITLE


@dataclass(frozen=True)
class Boilerplate:
    """Each wording, with an example of it and the share of documents that have it."""

    sentences: Mapping[str, tuple[str, float]] = field(default_factory=dict)
    endings: Mapping[str, tuple[str, float]] = field(default_factory=dict)  # Of whole strings.

    @classmethod
    def joined(cls, parts: Sequence[tuple["Boilerplate", float]]) -> "Boilerplate":
        """Each comes with the share of the collection that it was learnt from."""
        tables: list[dict[str, tuple[str, float]]] = [{}, {}]
        for own, part in parts:
            for table, wordings in zip(tables, (own.sentences, own.endings), strict=True):
                for wording, (example, share) in wordings.items():
                    table[wording] = (
                        example,
                        round(table.get(wording, ("", 0))[1] + part * share, 4),
                    )
        return cls(*tables)

    def ranges(self, prose: str) -> Iterator[tuple[int, int]]:
        if self._may_be_in(prose):
            yield from (s[:2] for s in segments(prose) if s.wording in self.sentences)
        for wording in self.endings.keys() & last_wordings(prose) if self.endings else ():
            words = list(_WORD.finditer(prose, max(0, len(prose) - _TAIL)))
            yield words[max(0, len(words) - 1 - wording.count(" "))].start(), len(prose)

    def _may_be_in(self, prose: str) -> bool:
        """A quick look at the letters, which spares most texts from being cut into segments."""
        if not 0 < len(self.sentences) <= _FEW:
            return bool(self.sentences)
        return any(map(_ascii_letters(prose).__contains__, self._letters))

    @cached_property
    def _letters(self) -> list[bytes]:
        return list(map(_ascii_letters, self.sentences))


def _ascii_letters(text: str) -> bytes:
    return text.lower().encode("ascii", "ignore").translate(None, _NOT_LETTERS)


def set_aside(documents: Sequence[Sequence[str]], words: Words, boilerplate: Boilerplate) -> Bools:
    """Whether each word is in boilerplate, code or apparatus.

    A document that has nothing else keeps all.
    """
    aside, number = np.zeros(len(words), bool), 0
    for strings in documents:
        first = number
        for position, raw in enumerate(strings):
            prose, low = words.prose[number], words.bounds[number]
            ranges = list(code_ranges(prose.text))
            if words.table.lexicon.analyser.reads_layout:
                ranges += apparatus_ranges(prose.text)
            if prose.starts is not None:
                ranges += [tuple(np.searchsorted(prose.starts, r)) for r in preformatted(raw)]
            if not is_title(position, len(strings), prose.text):
                ranges += boilerplate.ranges(prose.text)
            number += 1
            if ranges:
                for i, j in np.searchsorted(words.starts[low : words.bounds[number]], ranges):
                    aside[low + i : low + j] = True
        own = slice(words.bounds[first], words.bounds[number])
        if aside[own].any() and not (words.flags[own][~aside[own]] & kind.CONTENT).any():
            aside[own] = False
    return aside
