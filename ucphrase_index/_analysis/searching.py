"""Parses what a person types into a search box, and cuts text into words as a search engine does.

The embedded store and the cluster both use this, so a query finds the same documents in each.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import regex

from ucphrase_index._analysis.lexicon import Lexicon

# The word boundaries of Unicode, as Lucene's standard tokenizer has them: "3.5" is one word.
WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[\w--[\p{Han}\p{Hiragana}]]++"
    r"(?:(?:(?<=\p{L})[.:'\u2019](?=\p{L})|(?<=\d)[.,'\u2019](?=\d))[\w--\p{Han}]++)*+",
    regex.VERSION1,
)
# The French and Italian words that lose their last vowel before another, as in "l'eau".
ELIDED = "[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|all|dall|dell|nell|sull|quest|quell"
_ELISION = re.compile(f"(?:{ELIDED})'(?=[aeiouyh])")
_LATIN = [
    chr(code) for code in (*range(0xE0, 0x250), *range(0x1E00, 0x1F00)) if chr(code).islower()
]
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "ё": "е"} | {
    letter: base for letter in _LATIN if (base := unicodedata.normalize("NFD", letter)[0]).isascii()
}
_LIGATURES = {"ss": "ß", "oe": "œ", "ae": "æ"}
_FOLDED = str.maketrans(
    _UNACCENTED | {one: two for two, one in _LIGATURES.items()} | {"\u2019": "'", "\u0307": None}
)
# The endings that a word's other forms may have. A guess counts only if the lexicon leads it back
# to the same dictionary form.
_ENDINGS = {
    "en": "s es",
    "de": "- e n en er ern es s nen",
    "nl": "- e n en s eren",
    "fr": "s x ux aux",
    "es": "s es ces ones",
    "pt": "s es is ns ões ães",
    "it": "a e i o hi he",
    "pl": "- a e i y ę ą o u em om ów ie owi ami ach owie",
    "ru": "- а я ы и е у ю о ь й ой ей ом ем ов ев ам ям ами ями ах ях ью ий",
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
    """The words of a text in lower case, without accents, elided articles or a possessive."""
    text = text.lower()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FOLDED)
    words = WORD.findall(text)
    if "'" not in text:
        return words
    return [
        w[found.end() if (found := _ELISION.match(w)) else 0 :].removesuffix("'s") for w in words
    ]


def letters_pattern(word: str) -> str:
    """A regular expression, for Python or Lucene, of the spellings that fold to `word`."""
    parts = re.findall("|".join([*_LIGATURES, "."]), word)
    return "".join(
        f"({''.join(map(_alike, part))}|{_LIGATURES[part]})" if part in _LIGATURES else _alike(part)
        for part in parts
    )


@cache
def _alike(letter: str) -> str:
    """A class of a letter and its accented forms. To be short, its ranges hold capitals too."""
    codes = sorted(ord(form) for form, plain in _UNACCENTED.items() if plain == letter)
    ranges: list[list[int]] = []
    for code in codes:
        if (
            ranges
            and not any(chr(c).islower() for c in range(ranges[-1][1] + 1, code))
            and code - ranges[-1][1] <= 2
        ):
            ranges[-1][1] = code
        else:
            ranges.append([code, code])
    forms = "".join(chr(low) if low == high else f"{chr(low)}-{chr(high)}" for low, high in ranges)
    forms += "\u2019" if letter == "'" else ""
    return f"[{letter}{forms}]" if forms or not letter.isalnum() else letter


def inflections(word: str, lexicons: Iterable[Lexicon], written: str = "") -> tuple[str, ...]:
    """A searched word, followed by its other forms in each language.

    `written` is the word with its accents, which the tables of inflections need.
    """
    if not word.isalpha() or len(word) < 3:
        return (word,)
    spellings = dict.fromkeys((written or word, (written or word).replace("ss", "ß")))
    forms = [form for lexicon in lexicons for one in spellings for form in _forms(one, lexicon)]
    return tuple(
        dict.fromkeys([word, *(form.translate(_FOLDED) for form in forms if form.isalpha())])
    )


def _forms(word: str, lexicon: Lexicon) -> list[str]:
    is_cyrillic = "\u0400" <= word[0] <= "\u04ff"
    if lexicon.is_unspaced or is_cyrillic != ("Cyrillic" in lexicon.scripts):
        return []
    if lexicon.language == "en":
        word = word.translate(_FOLDED)
    if word.isascii() and not set("aeiouy") & set(word):  # A word with no vowel is an acronym.
        return [word[:-1] if word.endswith("s") and len(word) > 3 else f"{word}s"]
    singular = lexicon.singular(word)
    endings = _ENDINGS.get(lexicon.language, _ENDINGS["en"]).split()
    stems = {singular, singular[:-1], singular[:-2]} if lexicon.language != "en" else {singular}
    guesses = [stem + ending.strip("-") for stem in sorted(stems) for ending in endings]
    guesses += [f"{singular[:-1]}ies", *lexicon.listed_plurals.get(singular, ())]
    if lexicon.language == "de":  # "Stadt" has the plural "Städte".
        guesses += [
            f"{stem}{ending.strip('-')}" for stem in _with_umlaut(singular) for ending in endings
        ]
    return [singular, *(guess for guess in guesses if lexicon.singular(guess) == singular)]


def _with_umlaut(word: str) -> list[str]:
    found = list(re.finditer("[aou]u?", word))[-1:]
    return [word[: m.start()] + "äöü"["aou".index(m[0][0])] + word[m.start() + 1 :] for m in found]
