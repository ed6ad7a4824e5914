"""Gathers what each page shows."""

import math
from collections.abc import Sequence
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import MAX_RESULTS
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import trends_table
from ucphrase_index._stores.base import Found, Timeline
from ucphrase_index._text.lexicon import fold
from ucphrase_index._trends.report import periods_of, series_of
from ucphrase_index._vocabulary.relations import generalisations
from ucphrase_index._web.explorer.documents import show

PAGE = 10
_FACETS, _NEIGHBOURS, _LISTED, _TEASED = 18, 300, 12, 8
_TYPES, _OF_A_TYPE = 24, 6


def search_page(
    collection: Collection,
    text: str,
    values: Sequence[str],
    mentions: Sequence[str],
    types: Sequence[str],
    page: int,
    facet: str | None,
) -> dict[str, Any]:
    """`values` are those of the facet, which is the default one unless `facet` names it."""
    chosen, used = collection.keys(values), collection.keys(mentions)
    typed = collection.typed(types)
    page = min(max(1, page), MAX_RESULTS // PAGE)
    search = collection.new_search(
        text=text,
        **collection.faceted(chosen, facet),
        phrases=used,
        typed=typed,
        type_facets=tuple(collection.types)[:_TYPES],
        size=PAGE,
        offset=(page - 1) * PAGE,
        facets=_FACETS + len(chosen),
    )
    found = collection.store.search(collection.selection, search)
    if not found.facets:
        collection.require_enriched()
    facets = [value for value in found.facets if value[0] not in chosen]
    by_type = {
        slug: [value for value in counts if (slug, value[0]) not in typed][:_OF_A_TYPE]
        for slug, counts in found.types.items()
    }
    marked = [*chosen, *used, *(key for _, key in typed if key)]
    named = [key for counts in (facets, *by_type.values()) for key, _ in counts]
    return _results(collection, found, marked, named, search.facet_field, bool(typed)) | {
        "facet": facet,
        "counted": search.facet_field,
        "has_topics": collection.facet() == "topics",
        "typed": {f"{slug}={key}" if key else slug: (slug, key) for slug, key in typed},
        "types": collection.types,
        "by_type": by_type,
        "text": text,
        "chosen": list(chosen),
        "used": list(used),
        "facets": facets,
        "page": page,
        "pages": min(math.ceil(found.total / PAGE), MAX_RESULTS // PAGE),
        "rising": _rising(collection),
    }


def phrase_page(collection: Collection, typed: str) -> dict[str, Any]:
    store, [phrase] = collection.store, collection.keys([typed])
    facet = collection.facet()
    search = collection.new_search(
        phrases=(phrase,), size=PAGE // 2, facets=_NEIGHBOURS, facet_field="phrases"
    )
    found = store.search(collection.selection, search)
    if not found.total:
        collection.require_enriched()
        raise StoreError(
            f"'{typed}' is not among the phrases. Search for its words, or for an acronym's "
            "long form."
        )
    lexicon = collection.splitter.lexicon
    parents = generalisations(phrase, lexicon)
    entries = collection.entries([phrase, *parents, *(key for key, _ in found.facets)])
    everything = store.count(collection.selection)

    def closeness(facet: tuple[str, int]) -> float:
        """Often beside this phrase, and far more often than elsewhere."""
        usual = entries.get(facet[0], {}).get("doc_count", facet[1]) / everything
        return facet[1] * math.log(facet[1] / found.total / usual)

    apart = [
        f
        for f in found.facets
        if f" {phrase} " not in f" {f[0]} "
        and f" {f[0]} " not in f" {phrase} "
        and (facet != "topics" or entries.get(f[0], {}).get("termhood"))
    ]
    lists = {
        "Broader": [(key, entries[key]["doc_count"]) for key in parents if key in entries],
        "Narrower": [f for f in found.facets if phrase in generalisations(f[0], lexicon)][:_LISTED],
        "Related": sorted(
            (f for f in apart if f[1] > 1 and closeness(f) > 0), key=closeness, reverse=True
        )[:_LISTED],
    }
    try:
        periods = periods_of(collection)
        lines = store.counts.timelines(
            collection.dated(), len(min(periods)), collection.path(), [phrase]
        )
        line = lines.get(phrase, Timeline({}, None))
        trend: dict[str, Any] = {"series": series_of(line, periods), "first_seen": line.first}
    except StoreError as error:
        trend = {"series": [], "no_dates": for_command_line(str(error))}
    named = [key for listed in lists.values() for key, _ in listed]
    return (
        _results(collection, found, [phrase], named, facet)
        | trend
        | {"phrase": phrase, "entry": entries.get(phrase), "lists": lists}
    )


def suggestions(collection: Collection, typed: str) -> list[dict[str, Any]]:
    prefix = " ".join(map(fold, typed[:100].split())).rstrip("-") + " " * typed.endswith(" ")
    if not prefix.strip() or not collection.settings:
        return []
    entries = collection.store.tables.starting_with(collection.vocabulary, prefix, 8)
    return [{name: entry[name] for name in ("phrase", "label", "doc_count")} for entry in entries]


def _results(
    collection: Collection,
    found: Found,
    chosen: Sequence[str],
    named: Sequence[str],
    facet: str,
    by_type: bool = False,
) -> dict[str, Any]:
    hits = [show(collection, document, chosen, facet, by_type) for document in found.hits]
    keys = {*chosen, *named, *(key for hit in hits for key in hit.chips)}
    return {"total": found.total, "hits": hits, "labels": collection.labels(list(keys))}


def _rising(collection: Collection) -> list[dict[str, Any]]:
    tables, name = collection.store.tables, trends_table(collection.index)
    rows = tables.rows(name) if tables.size(name) else ()
    return [r for r in rows if r["direction"] == "emerging" and not r["boilerplate"]][:_TEASED]
