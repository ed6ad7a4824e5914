"""The page of one phrase: its share over time, spellings, related phrases and documents."""

import math
from dataclasses import replace
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.date_precision import DatePrecision
from ucphrase_index._search.names import NameIndex, distinct_spellings
from ucphrase_index._stores.base import Found, Search, Selection
from ucphrase_index._trends.changes import LatestChanges
from ucphrase_index._trends.comparison import periods_of
from ucphrase_index._trends.periods import YEAR
from ucphrase_index._web.explorer.cache import ResultCache
from ucphrase_index._web.explorer.histogram import share_bars
from ucphrase_index._web.explorer.phrase_uses import (
    MAX_LISTED,
    broader_than,
    narrower_than,
    uses_of,
)
from ucphrase_index._web.explorer.search_page import PAGE_SIZE, hit_views, labels_of

_RELATED_CANDIDATES = 60  # The facet values from which the related phrases are chosen.
_MAX_SPELLINGS = 4


def phrase_page(
    collection: Collection, names: NameIndex, cache: ResultCache, typed: str
) -> dict[str, Any]:
    store, [phrase], facet = collection.store, collection.keys([typed]), collection.facet()
    [uses] = uses_of(collection, [phrase])
    query, selection = uses.query, uses.query.selection(collection)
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
    lists = {
        "Broader": broader_than(collection, uses),
        "Narrower": narrower_than(collection, names, phrase, entry or {}),
    }
    related = _related(collection, found, phrase)
    hits = hit_views(collection, query, selection, found.hits)
    listed = [other.key for others in lists.values() for other in others]
    named = [("phrases", key) for key in (phrase, *listed, *dict(related))]
    acronyms = entry["acronyms"] if entry else []
    counted = [short for short in acronyms if collection.key(short) == phrase]
    spellings = distinct_spellings(entry, lexicon, _MAX_SPELLINGS) if entry else []
    fields = ["topics"] if collection.has_topics else []
    fields += [f"types.{slug}" for slug in collection.types]
    paths = {field: f"{collection.target}.{field}" for field in fields}
    return _over_time(collection, cache, selection) | {
        "query": query,
        "phrase": phrase,
        "total": found.total,
        "tagged": uses.tagged,
        "change": latest_changes(collection, cache).of([phrase]).get(phrase),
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


def latest_changes(collection: Collection, cache: ResultCache) -> LatestChanges:
    return cache.get(collection, "changes", lambda: LatestChanges(collection))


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
    associated = (value for value in candidates if association(value) > 0)
    return sorted(associated, key=association)[::-1][:MAX_LISTED]


def _over_time(collection: Collection, cache: ResultCache, using: Selection) -> dict[str, Any]:
    try:
        periods = cache.get(collection, "periods", lambda: periods_of(collection))
        dated = replace(using, dates=collection.dates)
    except StoreError as error:
        return {"bars": [], "no_dates": for_command_line(str(error))}
    first = collection.store.counts.timeline(dated, YEAR).first
    precision = cache.get(collection, "precision", lambda: DatePrecision(collection))
    return {"bars": share_bars(collection, dated, periods), "first_seen": precision.written(first)}
