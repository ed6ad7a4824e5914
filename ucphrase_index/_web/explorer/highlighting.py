"""Highlighting: cuts a text into plain pieces, tagged phrases and matches of the search."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import merge
from itertools import pairwise
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.searching import letters_pattern, searched_words
from ucphrase_index._analysis.segmenting import LETTERS
from ucphrase_index._catalog.key_lookup import KeyLookup
from ucphrase_index._stores.base import Clause
from ucphrase_index._web.explorer.formatting import Formatting
from ucphrase_index._web.explorer.key_matching import KeyMatcher

_ACCENTS = "[\u0300-\u036f]*"  # An accent may be stored apart from its letter.
# What may separate two words of a match: a possessive, a tag, an entity, a space or punctuation.
_SEPARATOR = r"(?:['\u2019]s)?(?:</?[\w:]+>|&\w+;|[^\w<&]|[<&](?!\w))"


# A letter of a language that puts spaces between its words.
_SPACED_LETTER = rf"[^\W{LETTERS}]"
_WORD_START = rf"(?:(?<!{_SPACED_LETTER})|(?=[{LETTERS}]))"
_WORD_END = rf"(?:(?!{_SPACED_LETTER})|(?<=[{LETTERS}]))"


class Piece(NamedTuple):
    text: str
    phrase: str | None = None
    is_chosen: bool = False
    type: str | None = None


class Highlighter:
    """Finds the words and phrases of a search in documents of one language."""

    def __init__(
        self, clauses: Sequence[Clause], entries: Mapping[str, Mapping[str, Any]], lookup: KeyLookup
    ) -> None:
        """`entries` maps each phrase that is filtered on to its vocabulary entry, or to {}."""
        self._keys, self._matcher = entries.keys(), KeyMatcher(entries, lookup)
        self._by_stems = False
        self.formatting = lru_cache(16)(Formatting)
        patterns = []
        for clause in clauses:
            words = _pattern(clause.words, f"(?:{_SEPARATOR}+|(?<=[{LETTERS}]))")
            patterns.append(words + r"\w*" if clause.is_prefix else words)
        for key, entry in entries.items():
            # The key as it is written, which is also found in text that has no spaces.
            for spelling in (key, *entry.get("variants", ())):
                forms = [(word,) for word in searched_words(spelling)]
                patterns += [_pattern(forms, f"{_SEPARATOR}*")] if forms else []
            patterns += [f"(?-i:{re.escape(acronym)}s?)" for acronym in entry.get("acronyms", ())]
        longest_first = "|".join(
            sorted(set(patterns), key=lambda pattern: (-len(pattern), pattern))
        )
        self._pattern = (
            re.compile(rf"(?i){_WORD_START}(?:{longest_first}){_WORD_END}") if patterns else None
        )

    def begin_document(self, texts: Sequence[Text]) -> None:
        """A document may have a topic by a word with its stem, as "baked" gives "baking"."""
        self._by_stems = False
        self._by_stems = bool(self._keys) and all(self.first_match(t.value) is None for t in texts)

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
                Piece(
                    self.formatting(value).shown(start, end),
                    span.get("phrase"),
                    start in marked,
                    kind,
                )
            )
        return pieces

    def _matches(self, text: str, low: int, high: int) -> Iterator[tuple[int, int]]:
        is_markup = self.formatting(text).is_inside
        written = self._pattern.finditer(text, low, high) if self._pattern else ()
        return merge(
            (match.span() for match in written if not is_markup(match.start())),
            self._matcher.matches(text, low, high, self._by_stems, is_markup),
        )


def _pattern(words: Sequence[Sequence[str]], between: str) -> str:
    """Returns a regex for `words` in order, where each word is a list of accepted forms."""
    return between.join(f"(?:{'|'.join(map(_spellings, forms))})" for forms in words)


def _spellings(word: str) -> str:
    """A regex for a searched word with any accents, whether composed or not."""
    decomposed = "".join(re.escape(unicodedata.normalize("NFD", c)[0]) + _ACCENTS for c in word)
    return f"{decomposed}|{letters_pattern(word)}"
