"""Highlighting: cuts a text into plain pieces, tagged phrases and matches of the search."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.searching import inflections, letters_pattern, searched_words
from ucphrase_index._analysis.segmenting import LETTERS
from ucphrase_index._stores.base import Clause

_BLOCKS = "p|div|br|li|ul|ol|h[1-6]|sec|title|blockquote|tr|list|list-item"
_INLINE = "i|b|u|em|strong|sub|sup|inf|span|a|sc|scp|small|font|italic|bold|code|tt|pre|td|th|table"
# Only known formatting tags are hidden. Anything else in angle brackets may be real text.
_TAG = re.compile(
    rf"(?i)</?(?:(?:jats:)?(?:({_BLOCKS})|{_INLINE})|(?:jats|mml):[\w-]+)"
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
)
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
# What may separate two words of a match: a possessive, a tag, an entity, a space or punctuation.
_SEPARATOR = r"(?:['\u2019]s)?(?:</?[\w:]+>|&\w+;|[^\w<&]|[<&](?!\w))"


# A letter of a language that puts spaces between its words.
_SPACED_LETTER = rf"[^\W{LETTERS}]"


class Piece(NamedTuple):
    text: str
    phrase: str | None = None
    is_chosen: bool = False
    type: str | None = None


class Highlighter:
    """Finds the words and phrases of a search in a document's text."""

    def __init__(
        self, clauses: Sequence[Clause], entries: Mapping[str, Mapping[str, Any]], lexicon: Lexicon
    ) -> None:
        """`entries` maps each phrase that is filtered on to its vocabulary entry, or to {}."""
        self._keys = entries.keys()
        patterns = []
        for clause in clauses:
            words = _pattern(clause.words, f"(?:{_SEPARATOR}+|(?<=[{LETTERS}]))")
            patterns.append(words + r"\w*" if clause.is_prefix else words)
        for key, entry in entries.items():
            for spelling in (key, *entry.get("variants", ())):
                forms = [inflections(word, [lexicon]) for word in searched_words(spelling)]
                patterns += [_pattern(forms, f"{_SEPARATOR}*")] if forms else []
            patterns += [f"(?-i:{re.escape(acronym)}s?)" for acronym in entry.get("acronyms", ())]
        longest_first = "|".join(
            sorted(set(patterns), key=lambda pattern: (-len(pattern), pattern))
        )
        self._pattern = (
            re.compile(rf"(?i)(?<!{_SPACED_LETTER})(?:{longest_first})(?!{_SPACED_LETTER})")
            if patterns
            else None
        )

    def first_match(self, text: str) -> int | None:
        return next((start for start, _ in self._matches(text, 0, len(text))), None)

    def pieces(
        self, text: Text, spans: Iterable[Mapping[str, Any]], low: int, high: int
    ) -> list[Piece]:
        """Returns the pieces of `text` between the offsets `low` and `high`.

        A span is ignored if the text at its offsets has been edited since it was tagged.
        """
        value = text.value
        visible = [
            span
            for span in spans
            if (span["field"], span["item"]) == text[:2]
            and low <= span["start"] < span["end"] <= high
            if value[span["start"] : span["end"]] == span["text"]
        ]
        chosen = [(span["start"], span["end"]) for span in visible if span["phrase"] in self._keys]
        chosen += self._matches(value, low, high)
        span_at = {at: span for span in visible for at in range(span["start"], span["end"])}
        marked = {at for start, end in chosen for at in range(start, end)}
        edges = {at for span in visible for at in (span["start"], span["end"])}
        edges |= {at for pair in chosen for at in pair if not {at - 1, at} <= marked}
        pieces = []
        for start, end in pairwise(sorted(edges | {low, high})):
            span = span_at.get(start, {})
            kind = span.get("type") if span.get("end") == end else None
            pieces.append(
                Piece(readable(value[start:end]), span.get("phrase"), start in marked, kind)
            )
        return pieces

    def _matches(self, text: str, low: int, high: int) -> Iterator[tuple[int, int]]:
        for match in self._pattern.finditer(text, low, high) if self._pattern else ():
            if not is_in_markup(text, match.start()):
                yield match.span()


def readable(text: str) -> str:
    """Strips HTML and JATS tags and decodes entities. The result must still be escaped."""
    text = _TAG.sub(lambda tag: "\n" if tag[1] else "", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def is_in_markup(text: str, position: int) -> bool:
    found = (
        pattern.match(text, start)
        for pattern, opener in ((_TAG, "<"), (_ENTITY, "&"))
        if (start := text.rfind(opener, max(0, position - 500), position)) >= 0
    )
    return any(match and match.end() > position for match in found)


def _pattern(words: Sequence[Sequence[str]], between: str) -> str:
    """Returns a regex for `words` in order, where each word is a list of accepted forms."""
    return between.join(f"(?:{'|'.join(map(letters_pattern, forms))})" for forms in words)
