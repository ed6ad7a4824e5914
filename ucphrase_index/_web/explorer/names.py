"""The vocabulary's names in memory, to suggest phrases and to find the narrower ones."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate, islice
from typing import Any, NamedTuple

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._catalog.collection import Collection

_ALL_UP_TO, _MOST = 50_000, 200_000  # Entries. Past the first, those of one document are left out.


class Name(NamedTuple):
    key: str
    label: str
    documents: int
    rank: int
    is_topic: bool
    plain: str  # Its label as a search reads it.


class Names:
    """The commonest come first."""

    def __init__(self, collection: Collection) -> None:
        tables, table = collection.store.tables, collection.vocabulary
        self.total = tables.size(table) or 0
        rows = tables.rows(table, 1 + (self.total > _ALL_UP_TO)) if self.total else iter(())
        found = sorted(map(_entry, islice(rows, _MOST)), key=lambda own: -own[0].documents)
        self.all = [name for name, _ in found]
        self.orders = {
            "rank": sorted(self.all, key=lambda name: name.rank),
            "documents": self.all,
            "name": sorted(self.all, key=lambda name: name.plain),
        }
        # One line for each entry, since nothing scans as fast as a search of one string.
        self._text = "".join(line for _, line in found)
        self._starts = [0, *accumulate(len(line) for _, line in found)]

    def beginning(self, typed: str, lexicon: Lexicon, most: int) -> list[Name]:
        """Those whose key, label or acronym begins so, and then those with a word that does."""
        if not (words := searched_words(typed)):
            return []
        plain, singular = " ".join(words), " ".join([*words[:-1], lexicon.singular(words[-1])])
        ways = (f"| {plain} |", f"| {singular} |", f"| {plain}", f"| {singular} ", f" {plain}")
        found = (name for way in ways for name in islice(self._holding(way), most))
        return list(dict.fromkeys(found))[:most]

    def containing(self, words: str) -> Iterator[Name]:
        return self._holding(f" {' '.join(searched_words(words))}")

    def _holding(self, text: str) -> Iterator[Name]:
        position = 0
        while (position := self._text.find(text, position)) >= 0:
            number = bisect_right(self._starts, position)
            yield self.all[number - 1]
            position = self._starts[number]


def _entry(row: Mapping[str, Any]) -> tuple[Name, str]:
    plain = " ".join(searched_words(row["label"]))
    others = (" ".join(searched_words(own)) for own in {row["phrase"], *row["acronyms"]} - {plain})
    name = Name(
        row["phrase"], row["label"], row["doc_count"], row["rank"], bool(row.get("termhood")), plain
    )
    return name, f"| {' | '.join((plain, *others))} |"


def distinct_spellings(entry: Mapping[str, Any], lexicon: Lexicon, most: int) -> list[str]:
    """Less those that differ from a commoner one only in capitals, hyphens or number."""
    spellings: dict[str, str] = {}
    for variant in entry["variants"]:
        words = searched_words(re.sub(r"(?<=[A-Z])s\b", "", variant))
        spellings.setdefault("".join(map(lexicon.singular, words)), variant)
    return list(spellings.values())[:most]
