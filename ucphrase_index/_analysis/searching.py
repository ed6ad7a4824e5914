"""Parses what a person types into a search box, and cuts text into words as a search engine does.

The embedded store and the cluster both use this, so a query finds the same documents in each.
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
# Maps each plain letter to itself and its accented forms, which a search treats as equal.
ALIKE = {
    base: base + "".join(letter for letter, plain in _UNACCENTED.items() if plain == base)
    for base in set(_UNACCENTED.values())
}
_QUOTES = str.maketrans(dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"') | {"\0": " "})
_QUERY_PART = re.compile(r'(-(?=[^\W\d]|"))?(?:([\w.@*-]+):(?=\S))?(?:"([^"]*)"?|([^\s"]+))')


class QueryPart(NamedTuple):
    """A word or a quoted phrase of a query."""

    field: str | None  # The "author" of author:Doe.
    text: str
    is_prefix: bool  # It ends with an asterisk.
    is_alternative: bool  # It follows OR.
    is_excluded: bool  # It follows NOT or a minus.


def parts_of(query: str) -> Iterator[QueryPart]:
    """Split a query into its parts. An operator with nothing to join is a word: "Portland OR"."""
    found, operator = _QUERY_PART.findall(query.translate(_QUOTES)), None
    for place, (minus, field, phrase, word) in enumerate(found):
        is_operator = word == "NOT" or (word in ("AND", "OR") and place > 0)
        if is_operator and not (minus or field) and place + 1 < len(found):
            operator = word
            continue
        is_excluded = bool(minus) or operator == "NOT"
        yield QueryPart(
            field or None, phrase or word, word.endswith("*"), operator == "OR", is_excluded
        )
        operator = None


def searched_words(text: str) -> list[str]:
    """The words of a text in lower case, without accents or a possessive "'s"."""
    text = text.lower()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FOLDED)
    words = WORD.findall(text)
    return [word.removesuffix("'s") for word in words] if "'" in text else words


def inflections(word: str, lexicon: Lexicon) -> tuple[str, ...]:
    """A searched word, followed by its singular and its plurals."""
    if not word.isalpha() or not word.isascii() or len(word) < 3:
        return (word,)
    if not set("aeiouy") & set(word):  # A word with no vowel is an acronym.
        return word, word[:-1] if word.endswith("s") and len(word) > 3 else f"{word}s"
    singular = lexicon.singular(word)
    guesses = [
        f"{singular}s",
        f"{singular}es",
        f"{singular[:-1]}ies",
        *lexicon.listed_plurals.get(singular, ()),
    ]
    plurals = (guess for guess in guesses if lexicon.singular(guess) == singular)
    return tuple(dict.fromkeys((word, singular, *plurals)))
