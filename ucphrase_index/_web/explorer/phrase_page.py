"""The page of one phrase: its share over time, its spellings, its neighbours and its documents."""

import math
from dataclasses import replace
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Found, Search
from ucphrase_index._trends.report import periods_of
from ucphrase_index._vocabulary.relations import generalisations
from ucphrase_index._web.explorer.asking import Asked
from ucphrase_index._web.explorer.charts import bars_of
from ucphrase_index._web.explorer.keeping import Kept
from ucphrase_index._web.explorer.names import Names, distinct_spellings
from ucphrase_index._web.explorer.search_page import PAGE, labels_of, shown_hits

_NEIGHBOURS, _LISTED, _SPELLINGS = 60, 12, 4


def phrase_page(collection: Collection, names: Names, kept: Kept, typed: str) -> dict[str, Any]:
    store, [phrase], facet = collection.store, collection.keys([typed]), collection.facet()
    asked = Asked().also("phrases", phrase)
    selection = asked.selection(collection)
    found = store.search(selection, Search(collection.target, PAGE // 2, _NEIGHBOURS, 0, facet))
    if not found.total:
        collection.require_enriched()
        raise StoreError(
            f"'{typed}' is not among the phrases. Search for its words, or for an acronym's "
            "long form."
        )
    lexicon, entry = collection.splitter.lexicon, collection.entries([phrase]).get(phrase)
    lists = _kinds(collection, names, phrase, found.total)
    related, hits = (
        _related(collection, found, phrase),
        shown_hits(collection, asked, selection, found.hits),
    )
    named = [
        ("phrases", key) for own in (*lists.values(), related, [(phrase, 0)]) for key, _ in own
    ]
    acronyms = entry["acronyms"] if entry else []
    counted = [short for short in acronyms if collection.key(short) == phrase]
    spellings = distinct_spellings(entry, lexicon, _SPELLINGS) if entry else []
    fields = [*["topics"] * collection.has_topics, *(f"types.{slug}" for slug in collection.types)]
    paths = {field: f"{collection.target}.{field}" for field in fields}
    return _over_time(collection, kept, phrase) | {
        "asked": asked,
        "phrase": phrase,
        "total": found.total,
        "hits": hits,
        "facet": facet,
        "types": collection.types,
        "lists": lists,
        "related": related,
        "labels": labels_of(collection, [*named, *(c for hit in hits for c in hit.chips(facet))]),
        "spellings": list({s.removesuffix("s"): s for s in (*spellings, *counted[:2])}.values()),
        "uncounted": [short for short in acronyms if short not in counted][:2] * (not counted),
        "roles": {
            field: count
            for field, path in paths.items()
            if (count := store.counts.of(collection.selection, path, [phrase]).get(phrase))
        },
    }


def _kinds(
    collection: Collection, names: Names, phrase: str, total: int
) -> dict[str, list[tuple[str, int]]]:
    """Broader and narrower phrases, with the counts that their own pages show."""
    lexicon = collection.splitter.lexicon
    broader = generalisations(phrase, lexicon)
    keys = (name.key for name in names.containing(phrase))
    narrower = list(islice((k for k in keys if phrase in generalisations(k, lexicon)), _LISTED))
    counts = collection.store.counts.of(collection.selection, collection.path(), broader + narrower)
    return {
        # One that is in fewer documents is no term, so that only some of its uses are counted.
        "Broader": [(key, counts[key]) for key in broader if counts.get(key, 0) >= total],
        "Narrower": [(key, counts[key]) for key in narrower if key in counts],
    }


def _related(collection: Collection, found: Found, phrase: str) -> list[tuple[str, int]]:
    """The facet's values that are often beside it, and far more often than elsewhere."""
    entries = collection.entries([key for key, _ in found.facets])
    everything = collection.store.count(collection.selection)

    def closeness(value: tuple[str, int]) -> float:
        entry = entries.get(value[0], {})
        usual = (entry.get("topic_count") or entry.get("doc_count") or value[1]) / everything
        return value[1] * math.log(value[1] / found.total / usual)

    apart = [
        (key, count)
        for key, count in found.facets
        if count > 1 and f" {phrase} " not in f" {key} " and f" {key} " not in f" {phrase} "
    ]
    return sorted((own for own in apart if closeness(own) > 0), key=closeness)[::-1][:_LISTED]


def _over_time(collection: Collection, kept: Kept, phrase: str) -> dict[str, Any]:
    try:
        periods = kept.get(collection, "periods", lambda: periods_of(collection))
        using = collection.filtered(collection.selection, [("phrases", phrase)])
        dated = replace(using, dates=collection.dates)
        line = collection.store.counts.timeline(dated, len(min(periods)))
    except StoreError as error:
        return {"bars": [], "no_dates": for_command_line(str(error))}
    # A bare year is stored as its first day.
    first_seen = line.first and line.first.removesuffix("-01-01")
    return {"bars": bars_of(line.documents, line.documents | periods), "first_seen": first_seen}
