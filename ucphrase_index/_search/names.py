"""The vocabulary's names in memory, for autocomplete and for finding narrower phrases."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._search.spelling import Speller

# In a vocabulary larger than this, phrases that occur in only one document are not loaded.
_MAX_ENTRIES_WITH_SINGLETONS = 50_000
_MAX_ENTRIES = 200_000
_MAX_CANDIDATES = 500  # The commonest matches, among which the best completions are chosen.
_START_FACTOR = 2  # A name that begins with what was typed counts as this many times as common.
_MAX_TRIES = 8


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
        merged: dict[str, list[str]] = {}
        for variant, key in (
            ((collection.settings and collection.settings.rules) or {}).get("merge", {}).items()
        ):
            merged.setdefault(key, []).append(variant)
        entries = (_entry(row, merged.get(row["phrase"], ())) for row in islice(rows, _MAX_ENTRIES))
        found = sorted(entries, key=lambda pair: -pair[0].documents)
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

    def completions(self, typed: str, lexicon: Lexicon, limit: int) -> list[Name]:
        """Returns the names with a word that begins as `typed` does, best first.

        A name that is just what was typed comes first, and then topics come before other phrases.
        If there is none, a typing error is looked for.
        """
        if not (words := searched_words(typed)):
            return []
        if found := self._completing(words, lexicon, limit):
            return found
        *earlier, last = words
        speller = self.speller
        earlier = [w if w in speller else next(iter(speller.corrections(w)), w) for w in earlier]
        tries = [
            ["".join(words)],
            *([*earlier, w] for w in (last, *speller.corrected_starts(last))),
        ]
        return next(
            filter(None, (self._completing(t, lexicon, limit) for t in tries[:_MAX_TRIES])), []
        )

    def _completing(self, words: list[str], lexicon: Lexicon, limit: int) -> list[Name]:
        plain, singular = " ".join(words), " ".join([*words[:-1], lexicon.singular(words[-1])])
        exact = {name for text in (plain, singular) for name in self._find(f"| {text} |")}
        starting = set(islice(self._find(f"| {plain}"), _MAX_CANDIDATES))
        inside = chain.from_iterable(
            islice(self._find(t), _MAX_CANDIDATES) for t in (f" {plain}", f" {singular} ")
        )

        def order(name: Name) -> tuple[Any, ...]:
            # A lone everyday word that is typed in full needs no completing.
            is_first = name in exact and (name.is_topic or name.plain != plain or len(words) > 1)
            documents = name.documents * (_START_FACTOR if name in starting else 1)
            return not is_first, not name.is_topic, -documents, name.rank

        return sorted({*exact, *inside}, key=order)[:limit]

    @cached_property
    def speller(self) -> Speller:
        documents: dict[str, int] = {}
        for name, start, end in zip(self.all, self._starts, self._starts[1:], strict=False):
            for word in self._text[start:end].split():
                documents.setdefault(word, name.documents)
        return Speller(documents)

    def written(self, words: str) -> str:
        """The folded `words` in lower case, with the accents that the vocabulary gives them."""
        labels = (name.label.lower() for name in islice(self.containing(words), 5))
        spellings = {
            "".join(searched_words(w)): w for label in labels for w in re.findall(r"\w+", label)
        }
        return " ".join(spellings.get(word, word) for word in words.split())

    def containing(self, words: str) -> Iterator[Name]:
        """The names with these words. The last may be a word's start, unless a space follows."""
        return self._find(f" {' '.join(searched_words(words))}{' ' * words.endswith(' ')}")

    def _find(self, text: str) -> Iterator[Name]:
        position = 0
        while (position := self._text.find(text, position)) >= 0:
            number = bisect_right(self._starts, position)
            yield self.all[number - 1]
            position = self._starts[number]


def _entry(row: Mapping[str, Any], merged: Sequence[str]) -> tuple[Name, str]:
    """Returns an entry's name and its text to search, such as "| neural network | nn |"."""
    plain = " ".join(searched_words(row["label"]))
    texts = {row["phrase"], *row["acronyms"], *row["variants"], *merged} - {plain, row["label"]}
    others = sorted({" ".join(searched_words(text)) for text in texts} - {plain})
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
