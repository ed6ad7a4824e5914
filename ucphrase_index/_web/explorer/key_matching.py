"""Finds the places where a text has a key, in any form that the index counts as that key."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ucphrase_index._analysis.spelling import TOKEN
from ucphrase_index._catalog.key_lookup import KeyLookup
from ucphrase_index._topics.shapes import stemming

_MAX_GAP_CHARACTERS = 24  # Between two words of a match: a space, a hyphen or a tag.


class KeyMatcher:
    """Compares words by their dictionary forms in one language, or failing that by their stems."""

    def __init__(self, entries: Mapping[str, Mapping[str, Any]], lookup: KeyLookup) -> None:
        """`entries` maps each key to its vocabulary entry, or to {}."""
        spellings, terms, lexicon = lookup.spellings, lookup.terms, lookup.splitter.lexicon
        keys = {*entries, *(v for entry in entries.values() for v in entry.get("variants", ()))}
        for number in terms.numbers(list(entries), spellings).tolist():
            keys.update(terms[number].keys if number >= 0 else ())
        stem = stemming(lexicon.language)

        @cache
        def plain(word: str) -> str:
            return "".join(spellings.tokens(lexicon.singular(lexicon.fold(word))))

        self._forms: dict[bool, Callable[[str], str]] = {
            False: plain,
            True: cache(lambda word: stem(plain(word))),
        }
        # The words are joined with nothing between them, so "health care" is "healthcare".
        self._wanted = {
            by_stems: {"".join(map(form, _words(key))) for key in keys} - {""}
            for by_stems, form in self._forms.items()
        }

    def matches(
        self, text: str, low: int, high: int, by_stems: bool, is_markup: Callable[[int], bool]
    ) -> Iterator[tuple[int, int]]:
        """Yields the start and end of each match between the offsets `low` and `high`."""
        form, wanted = self._forms[by_stems], self._wanted[by_stems]
        begun: list[tuple[int, str]] = []  # The start and the letters of each match so far.
        end = low
        for token in TOKEN.finditer(text, low, high) if wanted else ():
            is_possessive = token[0] == "s" and text[token.start() - 1] in "'\u2019"
            if is_possessive or is_markup(token.start()):
                continue
            earlier = begun if token.start() - end <= _MAX_GAP_CHARACTERS else []
            grown = [
                (start, done + form(token[0])) for start, done in (*earlier, (token.start(), ""))
            ]
            begun, end = [g for g in grown if any(w.startswith(g[1]) for w in wanted)], token.end()
            yield from ((start, end) for start, letters in begun if letters in wanted)


def _words(key: str) -> Sequence[str]:
    return TOKEN.findall(key.replace("'s", ""))
