"""The page of one phrase: its share over time, spellings, related phrases and documents."""

import math
from dataclasses import replace
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._search.names import NameIndex, distinct_spellings
from ucphrase_index._stores.base import Found, Search
from ucphrase_index._trends.report import periods_of
from ucphrase_index._vocabulary.relations import generalisations
from ucphrase_index._web.explorer.cache import ResultCache
from ucphrase_index._web.explorer.charts import bars_of
from ucphrase_index._web.explorer.query import SearchQuery
from ucphrase_index._web.explorer.search_page import PAGE_SIZE, hit_views, labels_of

_RELATED_CANDIDATES = 60  # The facet values from which the related phrases are chosen.
_MAX_LISTED = 12  # The length of the lists of narrower and of related phrases.
_MAX_SPELLINGS = 4


def phrase_page(
    collection: Collection, names: NameIndex, cache: ResultCache, typed: str
) -> dict[str, Any]:
    store, [phrase], facet = collection.store, collection.keys([typed]), collection.facet()
    query = SearchQuery().with_filter("phrases", phrase)
    selection = query.selection(collection)
    found = store.search(
        selection, Search(collection.target, PAGE_SIZE // 2, _RELATED_CANDIDATES, 0, facet)
    )
    if not found.total:
        collection.require_enriched()
        raise StoreError(
            f"'{typed}' is not among the phrases. Search for its words, or for an acronym's "
            "long form."
        )
    lexicon, entry = collection.splitter.lexicon, collection.entries([phrase]).get(phrase)
    lists = _broader_and_narrower(collection, names, phrase, found.total)
    related = _related(collection, found, phrase)
    hits = hit_views(collection, query, selection, found.hits)
    named = [
        ("phrases", key)
        for counts in (*lists.values(), related, [(phrase, 0)])
        for key, _ in counts
    ]
    acronyms = entry["acronyms"] if entry else []
    counted = [short for short in acronyms if collection.key(short) == phrase]
    spellings = distinct_spellings(entry, lexicon, _MAX_SPELLINGS) if entry else []
    fields = ["topics"] if collection.has_topics else []
    fields += [f"types.{slug}" for slug in collection.types]
    paths = {field: f"{collection.target}.{field}" for field in fields}
    return _over_time(collection, cache, phrase) | {
        "query": query,
        "phrase": phrase,
        "total": found.total,
        "hits": hits,
        "facet": facet,
        "types": collection.types,
        "lists": lists,
        "related": related,
        "area": (entry or {}).get("area"),
        "area_labels": collection.area_labels,
        "parent": collection.labels([*collection.broader([phrase]).values()]),
        "labels": labels_of(collection, [*named, *(c for hit in hits for c in hit.chips(facet))]),
        "spellings": list({s.removesuffix("s"): s for s in (*spellings, *counted[:2])}.values()),
        "uncounted": [] if counted else acronyms[:2],
        "roles": {
            field: count
            for field, path in paths.items()
            if (count := store.counts.of(collection.selection, path, [phrase]).get(phrase))
        },
    }


def _broader_and_narrower(
    collection: Collection, names: NameIndex, phrase: str, total: int
) -> dict[str, list[tuple[str, int]]]:
    """Returns the broader and narrower phrases, each with the count that its own page shows."""
    lexicon = collection.splitter.lexicon
    broader = generalisations(phrase, lexicon)
    keys = (name.key for name in names.containing(phrase))
    narrower = list(islice((k for k in keys if phrase in generalisations(k, lexicon)), _MAX_LISTED))
    counts = collection.store.counts.of(collection.selection, collection.path(), broader + narrower)
    return {
        # A broader phrase in fewer documents than `phrase` is only partly counted: omit it.
        "Broader": [(key, counts[key]) for key in broader if counts.get(key, 0) >= total],
        "Narrower": [(key, counts[key]) for key in narrower if key in counts],
    }


def _related(collection: Collection, found: Found, phrase: str) -> list[tuple[str, int]]:
    """Returns the facet values that occur with `phrase` more often than in the whole collection.

    A value that contains `phrase`, or is contained in it, is left out.
    """
    entries = collection.entries([key for key, _ in found.facets])
    total_documents = collection.store.count(collection.selection)

    def association(value: tuple[str, int]) -> float:
        entry = entries.get(value[0], {})
        background_share = (
            entry.get("topic_count") or entry.get("doc_count") or value[1]
        ) / total_documents
        return value[1] * math.log(value[1] / found.total / background_share)

    candidates = [
        (key, count)
        for key, count in found.facets
        if count > 1 and f" {phrase} " not in f" {key} " and f" {key} " not in f" {phrase} "
    ]
    return sorted((value for value in candidates if association(value) > 0), key=association)[::-1][
        :_MAX_LISTED
    ]


def _over_time(collection: Collection, cache: ResultCache, phrase: str) -> dict[str, Any]:
    try:
        periods = cache.get(collection, "periods", lambda: periods_of(collection))
        using = collection.filtered(collection.selection, [("phrases", phrase)])
        dated = replace(using, dates=collection.dates)
        line = collection.store.counts.timeline(dated, len(min(periods)))
    except StoreError as error:
        return {"bars": [], "no_dates": for_command_line(str(error))}
    # A bare year is stored as its first day.
    first_seen = line.first and line.first.removesuffix("-01-01")
    return {"bars": bars_of(line.documents, line.documents | periods), "first_seen": first_seen}
