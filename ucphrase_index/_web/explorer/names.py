"""The vocabulary's names in memory, for autocomplete and for finding narrower phrases."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate, islice
from typing import Any, NamedTuple

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._catalog.collection import Collection

# In a vocabulary larger than this, phrases that occur in only one document are not loaded.
_MAX_ENTRIES_WITH_SINGLETONS = 50_000
_MAX_ENTRIES = 200_000


class Name(NamedTuple):
    key: str
    label: str
    documents: int
    rank: int
    is_topic: bool
    plain: str  # The label, normalised as the words of a search are.


class NameIndex:
    """A searchable list of the vocabulary's names. Those in the most documents come first."""

    def __init__(self, collection: Collection) -> None:
        tables, table = collection.store.tables, collection.vocabulary
        self.total = tables.size(table) or 0
        min_docs = 2 if self.total > _MAX_ENTRIES_WITH_SINGLETONS else 1
        rows = tables.rows(table, min_docs) if self.total else iter(())
        found = sorted(map(_entry, islice(rows, _MAX_ENTRIES)), key=lambda pair: -pair[0].documents)
        self.all = [name for name, _ in found]
        self.orders = {
            "rank": sorted(self.all, key=lambda name: name.rank),
            "documents": self.all,
            "name": sorted(self.all, key=lambda name: name.plain),
        }
        # All names are joined into one string, because `str.find` is far faster than a loop.
        # `_starts` has the offset of each entry in that string.
        self._text = "".join(line for _, line in found)
        self._starts = [0, *accumulate(len(line) for _, line in found)]

    def beginning(self, typed: str, lexicon: Lexicon, limit: int) -> list[Name]:
        """Returns the names that complete `typed`, best first.

        An exact key, label or acronym comes before one that starts with `typed`, and that comes
        before a name with a later word that starts with `typed`.
        """
        if not (words := searched_words(typed)):
            return []
        plain, singular = " ".join(words), " ".join([*words[:-1], lexicon.singular(words[-1])])
        needles = (f"| {plain} |", f"| {singular} |", f"| {plain}", f"| {singular} ", f" {plain}")
        found = (name for needle in needles for name in islice(self._find(needle), limit))
        return list(dict.fromkeys(found))[:limit]

    def containing(self, words: str) -> Iterator[Name]:
        return self._find(f" {' '.join(searched_words(words))}")

    def _find(self, text: str) -> Iterator[Name]:
        position = 0
        while (position := self._text.find(text, position)) >= 0:
            number = bisect_right(self._starts, position)
            yield self.all[number - 1]
            position = self._starts[number]


def _entry(row: Mapping[str, Any]) -> tuple[Name, str]:
    """Returns an entry's name and its text to search, such as "| neural network | nn |"."""
    plain = " ".join(searched_words(row["label"]))
    others = (
        " ".join(searched_words(text)) for text in {row["phrase"], *row["acronyms"]} - {plain}
    )
    name = Name(
        row["phrase"], row["label"], row["doc_count"], row["rank"], bool(row.get("termhood")), plain
    )
    return name, f"| {' | '.join((plain, *others))} |"


def distinct_spellings(entry: Mapping[str, Any], lexicon: Lexicon, limit: int) -> list[str]:
    """Returns the entry's variants, except those that differ from a commoner variant only in
    capitals, hyphens or a plural.
    """
    spellings: dict[str, str] = {}
    for variant in entry["variants"]:
        words = searched_words(re.sub(r"(?<=[A-Z])s\b", "", variant))
        spellings.setdefault("".join(map(lexicon.singular, words)), variant)
    return list(spellings.values())[:limit]
