"""Completes what a user is typing, and mends a query that finds nothing."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise, product

from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.results import Completion
from ucphrase_index._base.wording import run_enrich
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._search.names import NameIndex

MAX_TYPED_CHARACTERS = 100
_MAX_TRIES = 12  # Each corrected query is tried against the store.
_CORRECTIONS_PER_WORD = 3
_MAX_QUERY_WORDS = 10
_WORD = re.compile(r"(?<![\w:])(?!(?:AND|OR|NOT)\b)[^\W\d_]+(?![\w:*])")


def suggest(collection: Collection, names: NameIndex, typed: str, size: int) -> list[Completion]:
    if size < 0:
        raise UsageError("`size` must be 0 or more.")
    if not names.total and collection.store.tables.size(collection.vocabulary) is None:
        fix = run_enrich(collection.index, "" if collection.settings else "fields=FIELD")
        raise StoreError(f"'{collection.index}' has no vocabulary yet. {fix}")
    typed = typed[:MAX_TYPED_CHARACTERS]
    found = [
        Completion(phrase=name.key, label=name.label, doc_count=name.documents)
        for name in names.completions(typed, collection.splitter.lexicon, size)
    ]
    prefix = " ".join(typed.lower().split()).rstrip("-")
    if prefix and len(found) < size and len(names.all) < names.total:
        known = {completion["phrase"] for completion in found}
        found += [
            Completion(phrase=entry["phrase"], label=entry["label"], doc_count=entry["doc_count"])
            for entry in collection.store.tables.starting_with(collection.vocabulary, prefix, size)
            if entry["phrase"] not in known
        ]
    return found[:size]


def did_you_mean(
    collection: Collection, names: NameIndex, query: str, finds: Callable[[str], bool]
) -> str | None:
    """The nearest query to `query` that `finds` documents, or None."""
    return next(filter(finds, islice(_corrected(collection, names, query), _MAX_TRIES)), None)


def _corrected(collection: Collection, names: NameIndex, query: str) -> Iterator[str]:
    speller, words = names.speller, list(_WORD.finditer(query))[:_MAX_QUERY_WORDS]
    plain = ["".join(searched_words(word[0])) for word in words]
    for (first, second), parts in zip(pairwise(words), pairwise(plain), strict=True):
        if "".join(parts) in speller and not query[first.end() : second.start()].strip(" -"):
            yield query[: first.start()] + names.written("".join(parts)) + query[second.end() :]
    unknown = [
        (
            word,
            [names.written(other) for other in speller.corrections(folded)[:_CORRECTIONS_PER_WORD]],
        )
        for word, folded in zip(words, plain, strict=True)
        # The vocabulary has few verbs and adjectives, so the store has the last word.
        if folded not in speller and not collection.store.count(collection.matching(word[0]))
    ]
    for chosen in product(*(options for _, options in unknown)) if unknown else ():
        corrected = query
        for (word, _), other in reversed(list(zip(unknown, chosen, strict=True))):
            corrected = corrected[: word.start()] + other + corrected[word.end() :]
        yield corrected
