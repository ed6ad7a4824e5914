"""Cuts a text into pieces: plain ones, its phrases, and what the search matched."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.searching import ALIKE, inflections, searched_words
from ucphrase_index._analysis.segmenting import LETTERS
from ucphrase_index._stores.base import Clause

_BLOCKS = "p|div|br|li|ul|ol|h[1-6]|sec|title|blockquote|tr|list|list-item"
_INLINE = "i|b|u|em|strong|sub|sup|inf|span|a|sc|scp|small|font|italic|bold|code|tt|pre|td|th|table"
# Only what formats text is hidden. Anything else in angle brackets may be the text itself.
_TAG = re.compile(
    rf"(?i)</?(?:(?:jats:)?(?:({_BLOCKS})|{_INLINE})|(?:jats|mml):[\w-]+)"
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
)
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_BETWEEN = r"(?:['\u2019]s)?(?:</?[\w:]+>|&\w+;|[^\w<&]|[<&](?!\w))"


_SPACED = rf"[^\W{LETTERS}]"  # A letter of a language that puts spaces between its words.


class Piece(NamedTuple):
    text: str
    phrase: str | None = None
    is_chosen: bool = False
    type: str | None = None


class Marker:
    """Knows the words and the phrases that a search asked for."""

    def __init__(
        self, clauses: Sequence[Clause], entries: Mapping[str, Mapping[str, Any]], lexicon: Lexicon
    ) -> None:
        """`entries` has the vocabulary's entry for each chosen key, or an empty one."""
        self._keys = entries.keys()
        ways = [
            _pattern(own.words, f"(?:{_BETWEEN}+|(?<=[{LETTERS}]))") + r"\w*" * own.is_prefix
            for own in clauses
        ]
        for key, entry in entries.items():
            for spelling in (key, *entry.get("variants", ())):
                forms = [inflections(word, lexicon) for word in searched_words(spelling)]
                ways += [_pattern(forms, f"{_BETWEEN}*")] if forms else []
            ways += [f"(?-i:{re.escape(own)}s?)" for own in entry.get("acronyms", ())]
        longest_first = "|".join(sorted(set(ways), key=lambda way: (-len(way), way)))
        self._pattern = (
            re.compile(rf"(?i)(?<!{_SPACED})(?:{longest_first})(?!{_SPACED})") if ways else None
        )

    def first(self, text: str) -> int | None:
        return next((start for start, _ in self._matches(text, 0, len(text))), None)

    def pieces(
        self, text: Text, spans: Iterable[Mapping[str, Any]], low: int, high: int
    ) -> list[Piece]:
        """Of the text from `low` to `high`. A span is left out if the text was edited under it."""
        value = text.value
        own = [
            span
            for span in spans
            if (span["field"], span["item"]) == text[:2]
            and low <= span["start"] < span["end"] <= high
            if value[span["start"] : span["end"]] == span["text"]
        ]
        chosen = [(span["start"], span["end"]) for span in own if span["phrase"] in self._keys]
        chosen += self._matches(value, low, high)
        spanned = {at: span for span in own for at in range(span["start"], span["end"])}
        marked = {at for start, end in chosen for at in range(start, end)}
        edges = {at for span in own for at in (span["start"], span["end"])}
        edges |= {at for pair in chosen for at in pair if not {at - 1, at} <= marked}
        pieces = []
        for start, end in pairwise(sorted(edges | {low, high})):
            span = spanned.get(start, {})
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
    """Without the tags and entities of HTML and JATS. The result is still only text."""
    text = _TAG.sub(lambda tag: "\n" if tag[1] else "", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def is_in_markup(text: str, position: int) -> bool:
    found = (
        pattern.match(text, start)
        for pattern, sign in ((_TAG, "<"), (_ENTITY, "&"))
        if (start := text.rfind(sign, max(0, position - 500), position)) >= 0
    )
    return any(match and match.end() > position for match in found)


def _pattern(words: Sequence[Sequence[str]], between: str) -> str:
    def letters(word: str) -> str:
        alike = ALIKE | {"'": "'\u2019"}
        return "".join(f"[{alike[own]}]" if own in alike else re.escape(own) for own in word)

    return between.join(f"(?:{'|'.join(map(letters, forms))})" for forms in words)
