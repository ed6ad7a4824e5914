"""Reads what a person types into a search box, and cuts text into words as a search engine does.

Both stores match by these rules, so a query finds the same documents in each.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from ucphrase_index._analysis.lexicon import Lexicon

# The word boundaries of Unicode, as Lucene's standard tokenizer has them: "3.5" is one word.
WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[\w--[\p{Han}\p{Hiragana}]]++"
    r"(?:(?:(?<=\p{L})[.:'\u2019](?=\p{L})|(?<=\d)[.,'\u2019](?=\d))[\w--\p{Han}]++)*+",
    regex.VERSION1,
)
_ACCENTED = [chr(code) for code in (*range(0xDF, 0x180), 0x219, 0x21B) if chr(code).islower()]
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"} | {
    letter: base
    for letter in _ACCENTED
    if (base := unicodedata.normalize("NFD", letter)[0]).isascii()
}
_FOLDED = str.maketrans(_UNACCENTED | {"\u2019": "'", "\u0307": None})
# Each plain letter, with those that a search takes for it.
ALIKE = {
    base: base + "".join(own for own in _UNACCENTED if _UNACCENTED[own] == base)
    for base in set(_UNACCENTED.values())
}
_QUOTES = str.maketrans(dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"') | {"\0": " "})
_PART = re.compile(r'(-(?=[^\W\d]|"))?(?:([\w.@*-]+):(?=\S))?(?:"([^"]*)"?|([^\s"]+))')


class Part(NamedTuple):
    """A word or a quoted phrase of a query."""

    field: str | None  # As in author:Doe.
    text: str
    is_prefix: bool
    is_alternative: bool  # It follows OR.
    is_excluded: bool  # It follows NOT or a minus.


def parts_of(query: str) -> Iterator[Part]:
    """An operator that has nothing to join is a word, as in "Portland OR"."""
    found, operator = _PART.findall(query.translate(_QUOTES)), None
    for place, (minus, field, phrase, word) in enumerate(found):
        is_operator = word == "NOT" or (word in ("AND", "OR") and place > 0)
        if is_operator and not (minus or field) and place + 1 < len(found):
            operator = word
            continue
        is_excluded = bool(minus) or operator == "NOT"
        yield Part(field or None, phrase or word, word.endswith("*"), operator == "OR", is_excluded)
        operator = None


def searched_words(text: str) -> list[str]:
    """In lower case, with no accents and no possessive."""
    text = text.lower()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FOLDED)
    words = WORD.findall(text)
    return [word.removesuffix("'s") for word in words] if "'" in text else words


def inflections(word: str, lexicon: Lexicon) -> tuple[str, ...]:
    """A searched word, and then its other numbers."""
    if not word.isalpha() or not word.isascii() or len(word) < 3:
        return (word,)
    if not set("aeiouy") & set(word):  # An acronym.
        return word, word[:-1] if word.endswith("s") and len(word) > 3 else f"{word}s"
    one = lexicon.singular(word)
    guesses = [f"{one}s", f"{one}es", f"{one[:-1]}ies", *lexicon.listed_plurals.get(one, ())]
    plurals = (own for own in guesses if lexicon.singular(own) == one)
    return tuple(dict.fromkeys((word, one, *plurals)))
