"""Finds boilerplate, the wording that a collection repeats, and marks the words to skip.

A "wording" is a piece of text reduced to its lower-case words, without numbers or punctuation.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.apparatus import apparatus_ranges
from ucphrase_index._analysis.code import code_ranges, preformatted
from ucphrase_index._analysis.measures import in_measures
from ucphrase_index._analysis.navigation import navigation_ranges
from ucphrase_index._analysis.translations import in_other_languages
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools

_MAX_TITLE_CHARACTERS = 250
_AFTER_MARK = r"""(?:(?<=[\n\u2029])|(?<![A-Z]\.)[*_"')\]]*+\s)"""
# Full-width marks, which end a sentence with no space after them.
_CJK_STOPS = "\u3002\uff01\uff1f"
_SENTENCE_END = re.compile(f"[.!?{_CJK_STOPS}\n\u2029](?:{_AFTER_MARK}|(?<=[{_CJK_STOPS}]))")
_SENTENCE_OR_LABEL_END = re.compile(
    f"[.!?:{_CJK_STOPS}\n\u2029](?:{_AFTER_MARK}|(?<=[{_CJK_STOPS}]))"
)
_TABLE_ROW = re.compile(r"\|([^|\n]*+)\|.*+\n?")
# An editor's note in square brackets, or its part after a semicolon. The brackets of a Markdown
# link or of an array index do not match.
_NOTE = re.compile(r"(?<![\w\]])\[(?:[^\[\];\n]{0,100}+;)?([^\[\];\n]{1,100}+)\](?![(\[])")
_WORD = re.compile(r"[^\W\d_]+")
# A table for `bytes.translate` that lowers letters and turns all else into spaces.
_LOWER_OR_SPACE = bytes(ord(c.lower() if c.isalpha() else " ") for c in map(chr, range(128))) * 2
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_MAX_PRECHECKED = 60  # Up to this many wordings, a substring test for each is worth its time.
_MAX_ENDING_WORDS = 7  # The most words in a boilerplate ending.
_MAX_ENDING_CHARACTERS = 100  # An ending is looked for in this many last characters of a string.


class Segment(NamedTuple):
    """A sentence, a line, a form's label, or a note in square brackets."""

    start: int
    end: int
    wording: str


def wording_of(text: str) -> str:
    """A text's lower-case words. Copies of a template differ in their numbers and punctuation."""
    if text.isascii():  # Translating bytes is five times as fast as the regular expression.
        return b" ".join(text.encode().translate(_LOWER_OR_SPACE).split()).decode()
    return " ".join(_WORD.findall(text.lower()))


def segments(prose: str) -> Iterator[Segment]:
    """Cut a text into the pieces that are compared with boilerplate."""
    # A colon ends a form's label only in text of several lines, not in a title or an abstract.
    ends = (_SENTENCE_OR_LABEL_END if "\n" in prose else _SENTENCE_END).finditer(prose)
    start = 0
    for end in (*(match.end() for match in ends), len(prose)):
        if end <= start:
            continue
        text = prose[start:end]
        if row := text[0] == "|" and _TABLE_ROW.match(prose, start):
            text, end = row[1], row.end()  # A table row is compared by its first cell only.
        if wording := wording_of(text):
            yield Segment(start, end, wording)
        start = end
    for note in _NOTE.finditer(prose) if "]" in prose else ():
        if wording := wording_of(note[1]):
            yield Segment(*note.span(1), wording)


def last_wordings(prose: str) -> list[str]:
    """The possible endings of a text: its last two words, its last three, and so on."""
    words = wording_of(prose[-_MAX_ENDING_CHARACTERS:]).split()[1:][-_MAX_ENDING_WORDS:]
    return [" ".join(words[start:]) for start in range(len(words) - 1)]


def is_title(position: int, strings: int, prose: str) -> bool:
    """Whether a string is the short first one of several. A title is never boilerplate."""
    return position == 0 and strings > 1 and len(prose) <= _MAX_TITLE_CHARACTERS


@dataclass(frozen=True)
class Boilerplate:
    """Maps each repeated wording to an example of it and the share of documents that have it."""

    sentences: Mapping[str, tuple[str, float]] = field(default_factory=dict)
    # Wordings with which whole strings end.
    endings: Mapping[str, tuple[str, float]] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence[tuple["Boilerplate", float]]) -> "Boilerplate":
        """Merge several, each given with the share of the collection that it was learnt from."""
        tables: list[dict[str, tuple[str, float]]] = [{}, {}]
        for boilerplate, collection_share in parts:
            for table, wordings in zip(
                tables, (boilerplate.sentences, boilerplate.endings), strict=True
            ):
                for wording, (example, share) in wordings.items():
                    table[wording] = (
                        example,
                        round(table.get(wording, ("", 0))[1] + collection_share * share, 4),
                    )
        return cls(*tables)

    def ranges(self, prose: str) -> Iterator[tuple[int, int]]:
        """The start and end of each piece of boilerplate in a text."""
        yield from (segment[:2] for segment in self.sentences_in(prose))
        for wording in self.endings_of(prose):
            words = list(_WORD.finditer(prose, max(0, len(prose) - _MAX_ENDING_CHARACTERS)))
            yield words[max(0, len(words) - 1 - wording.count(" "))].start(), len(prose)

    def sentences_in(self, prose: str) -> Iterator[Segment]:
        if self._may_be_in(prose):
            yield from (segment for segment in segments(prose) if segment.wording in self.sentences)

    def endings_of(self, prose: str) -> set[str]:
        return self.endings.keys() & last_wordings(prose) if self.endings else set()

    def _may_be_in(self, prose: str) -> bool:
        """A cheap test on the letters alone, so that most texts need not be cut into segments."""
        if not 0 < len(self.sentences) <= _MAX_PRECHECKED:
            return bool(self.sentences)
        return any(map(_ascii_letters(prose).__contains__, self._letters))

    @cached_property
    def _letters(self) -> list[bytes]:
        return list(map(_ascii_letters, self.sentences))


def _ascii_letters(text: str) -> bytes:
    return text.lower().encode("ascii", "ignore").translate(None, _NOT_LETTERS)


def set_aside(documents: Sequence[Sequence[str]], words: Words, boilerplate: Boilerplate) -> Bools:
    """Whether each word gives no phrases, as it is not the document's own prose.

    That is boilerplate, code, apparatus, a site's navigation, and sentences in another language.
    If that would leave a document with no content word, none of its words is set aside.
    """
    owners = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    aside, number = in_other_languages(words, np.repeat(owners, np.diff(words.bounds))), 0
    for strings in documents:
        first = number
        for position, raw in enumerate(strings):
            prose, low = words.prose[number], words.bounds[number]
            ranges = list(code_ranges(prose.text))
            if words.table.lexicon.analyser.reads_layout:
                ranges += apparatus_ranges(prose.text)
            if prose.starts is not None:
                elements = [*preformatted(raw), *navigation_ranges(raw)]
                ranges += map(tuple, np.searchsorted(prose.starts, elements) if elements else ())
            if is_title(position, len(strings), prose.text):
                aside[low : words.bounds[number + 1]] = False
            else:
                ranges += boilerplate.ranges(prose.text)
            number += 1
            if ranges:
                for i, j in np.searchsorted(words.starts[low : words.bounds[number]], ranges):
                    aside[low + i : low + j] = True
        document = slice(words.bounds[first], words.bounds[number])
        if (
            aside[document].any()
            and not (words.flags[document][~aside[document]] & kind.CONTENT).any()
        ):
            aside[document] = False
    analyser = words.table.lexicon.analyser
    return aside | in_measures(words) if analyser.reads_layout else aside
