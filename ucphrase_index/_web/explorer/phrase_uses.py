"""Finds every document that uses a phrase, and those of its broader and narrower phrases."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._search.names import Name, NameIndex
from ucphrase_index._vocabulary.relations import generalisations
from ucphrase_index._web.explorer.query import SearchQuery

MAX_LISTED = 12  # The length of the lists of narrower and of related phrases.
_MAX_SEARCHED_SPELLINGS = 4


class PhraseUses(NamedTuple):
    key: str
    query: SearchQuery  # Finds the `documents`.
    documents: int
    tagged: int  # Those that list it in `phrases`. They are fewer only if it is no term.


def uses_of(collection: Collection, keys: Sequence[str]) -> list[PhraseUses]:
    """A phrase that is no term is listed only where it was tagged, so its words are searched."""
    store, entries = collection.store, collection.entries(keys)
    counts, found = store.counts.of(collection.selection, collection.path(), keys), []
    for key in keys:
        documents = tagged = counts.get(key, 0)
        query = SearchQuery().with_filter("phrases", key)
        if tagged and not collection.counts_every_use(key):
            by_words = SearchQuery(_quoted(entries.get(key, {}).get("variants") or [key]))
            if by_words.q and (count := store.count(by_words.selection(collection))) > tagged:
                query, documents = by_words, count
        found.append(PhraseUses(key, query, documents, tagged))
    return found


def _quoted(spellings: Sequence[str]) -> str:
    distinct: dict[str, str] = {}
    for spelling in spellings:
        distinct.setdefault(" ".join(searched_words(spelling)), spelling.replace('"', " "))
    quoted = [f'"{spelling}"' for words, spelling in distinct.items() if words]
    return " OR ".join(quoted[:_MAX_SEARCHED_SPELLINGS])


def broader_than(collection: Collection, uses: PhraseUses) -> list[PhraseUses]:
    """A broader phrase in fewer documents than the narrower is only partly counted, and omitted."""
    keys = dict.fromkeys(collection.keys(generalisations(uses.key, collection.splitter.lexicon)))
    found = uses_of(collection, [key for key in keys if key != uses.key])
    return [broader for broader in found if broader.documents >= uses.documents]


def narrower_than(
    collection: Collection, names: NameIndex, key: str, entry: Mapping[str, Any]
) -> list[PhraseUses]:
    """Returns the commonest phrases whose head is any name of `key`, such as its acronym."""
    splitter, rules = collection.splitter, collection.settings and collection.settings.rules
    merged = [name for name, into in (rules or {}).get("merge", {}).items() if into == key]
    written = (*entry.get("variants", ()), *entry.get("acronyms", ()))
    heads = {key, *merged} | {splitter.readings(w)[0] for w in written if collection.key(w) == key}
    candidates = set[Name]()
    for head in heads:
        having = (
            name
            for name in names.containing(head)
            if name.key != key and head in generalisations(name.key, splitter.lexicon)
        )
        candidates.update(islice(having, MAX_LISTED))
    commonest = sorted(candidates, key=lambda name: (-name.documents, name.rank))[:MAX_LISTED]
    found = uses_of(collection, [name.key for name in commonest])
    return sorted((uses for uses in found if uses.documents), key=lambda uses: -uses.documents)
