"""The search page, its CSV download, and the search box's autocomplete."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from ucphrase_index._base.languages import name_of
from ucphrase_index._base.options.reading import MAX_RESULTS
from ucphrase_index._base.trees import in_tree_order
from ucphrase_index._catalog.areas import area_counts
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.destination import originals
from ucphrase_index._catalog.queries import caveat_of
from ucphrase_index._catalog.settings import ORIGIN, trends_table
from ucphrase_index._search.facet_choice import chosen_values
from ucphrase_index._search.names import NameIndex
from ucphrase_index._search.search import CHOSEN_FACETS
from ucphrase_index._search.suggesting import did_you_mean, suggest
from ucphrase_index._stores.base import Document, Search, Selection
from ucphrase_index._web.explorer.documents import DocumentView, user_fields, view_of
from ucphrase_index._web.explorer.highlighting import Highlighter
from ucphrase_index._web.explorer.histogram import histogram
from ucphrase_index._web.explorer.query import NON_VOCABULARY_FIELDS, Filter, SearchQuery

PAGE_SIZE = 10
_MAX_FACET_VALUES = 18
_MAX_RISING_PHRASES = 8  # The emerging phrases that are listed beside the results.
_MAX_SUGGESTIONS = 8
_MAX_CHIPS = 6  # The facet values under each result. parts.html shows the same number.
_MAX_TYPE_FACETS = 24
_MAX_VALUES_PER_TYPE = 6
_MAX_LANGUAGES = 20
_CSV_BATCH_SIZE = 1000


def search_page(
    collection: Collection, names: Callable[[], NameIndex], query: SearchQuery, page: int
) -> dict[str, Any]:
    store, selection = collection.store, query.selection(collection)
    facet = collection.facet(query.show)
    page = min(max(1, page), MAX_RESULTS // PAGE_SIZE)
    search = replace(
        _sorted(collection, query),
        size=PAGE_SIZE,
        offset=(page - 1) * PAGE_SIZE,
        facets=_MAX_FACET_VALUES + len(query.filters),
        facet_field=facet,
        type_facets=tuple(collection.types)[:_MAX_TYPE_FACETS],
    )
    found = store.search(selection, search)
    pages = max(1, min(math.ceil(found.total / PAGE_SIZE), MAX_RESULTS // PAGE_SIZE))
    if page > pages:
        return search_page(collection, names, query, pages)
    if not found.facets:
        collection.require_enriched()

    def unchosen(field: str, counts: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
        return [(value, count) for value, count in counts if (field, value) not in query.filters]

    size = 8 if found.types else _MAX_FACET_VALUES
    values, fields = dict(unchosen(facet, found.facets)[:size]), dict[str, str]()
    can_choose = facet in CHOSEN_FACETS and selection != collection.selection
    if can_choose and not query.by_count:
        asked = None if facet == "topics" else facet
        chosen = chosen_values(collection, selection, query.q, asked, size, found.total)
        values, fields = {v.key: v.documents for v in chosen}, {v.key: v.field for v in chosen}
    correction = None
    if not found.total and query.q.strip():
        correction = did_you_mean(
            collection,
            names(),
            query.q,
            lambda q: bool(store.count(query.with_changes(q=q).selection(collection))),
        )
    depths = dict(in_tree_order(values, collection.broader([*values]) if facet == "topics" else {}))
    is_in_area = any(field == "areas" for field, _ in query.filters)
    lists = {"areas": [] if is_in_area else area_counts(collection, selection)}
    lists[facet] = [(value, values[value]) for value in depths]
    lists |= {
        f"types.{k}": unchosen(f"types.{k}", v)[:_MAX_VALUES_PER_TYPE]
        for k, v in found.types.items()
    }
    if len(languages := collection.languages(selection)) > 1:
        lists["language"] = languages[:_MAX_LANGUAGES]
    hits = hit_views(collection, query, selection, found.hits)
    named = [(field, value) for field, counts in lists.items() for value, _ in counts]
    chips = [chip for hit in hits for chip in hit.chips(facet)[:_MAX_CHIPS]]
    return {
        "query": query,
        "caveat": caveat_of(collection, query.q),
        "total": found.total,
        "hits": hits,
        "facet": facet,
        "facets": facets_of(collection),
        "types": collection.types,
        "lists": lists,
        "depths": depths,
        "fields": fields,
        "can_choose": can_choose,
        "correction": correction,
        "labels": labels_of(collection, [*query.filters, *named, *chips], hits),
        "bars": histogram(collection, selection) if found.total else [],
        "has_dates": bool(collection.date_field),
        "page": page,
        "pages": pages,
        "max_results": MAX_RESULTS,
        "rising": _rising(collection),
    }


def facets_of(collection: Collection) -> list[str]:
    topics = ["topics"] if collection.facet() == "topics" else []
    subjects = ["subjects"] if collection.has_subjects else []
    return [*topics, *subjects, "keyphrases"]


def hit_views(
    collection: Collection,
    query: SearchQuery,
    selection: Selection,
    hits: Iterable[Document],
    whole: bool = False,
) -> list[DocumentView]:
    keys = [value for field, value in query.filters if value and field not in NON_VOCABULARY_FIELDS]
    headings = [value for field, value in query.filters if value and field == "subjects"]
    unknown: dict[str, dict[str, Any]] = {key: {} for key in (*keys, *headings)}
    entries = unknown | collection.entries(keys)
    wanted = [clause for clause in selection.clauses if not clause.is_excluded]
    lookups = {lookup.splitter.lexicon.language: lookup for lookup in collection.key_lookups}

    @cache
    def highlighter(language: str) -> Highlighter:
        return Highlighter(wanted, entries, lookups.get(language, collection.key_lookups[0]))

    def language_of(document: Document) -> str:
        enrichment = document.source.get(collection.target)
        return str(enrichment.get("language", "")) if isinstance(enrichment, dict) else ""

    by_type = any(field.startswith("types.") for field, _ in query.filters)
    return [
        view_of(collection, document, highlighter(language_of(document)), by_type, whole)
        for document in hits
    ]


def labels_of(
    collection: Collection, values: Sequence[Filter], hits: Sequence[DocumentView] = ()
) -> dict[Filter, str]:
    """Returns the text to show for each (field, value). A subject heading is shown as it is."""
    labels = collection.labels(
        list({key for field, key in values if key and field not in NON_VOCABULARY_FIELDS}),
        {key: spelling for hit in hits for key, spelling in hit.spellings.items()},
    )
    named: dict[str, Callable[[str], str]] = {"subjects": str, "language": name_of}
    named["areas"] = lambda key: collection.area_labels.get(key, key)
    return {
        (field, key): "any" if key is None else named.get(field, labels.__getitem__)(key)
        for field, key in values
    }


def _sorted(collection: Collection, query: SearchQuery) -> Search:
    by_date = collection.dates if query.sort else None
    return Search(collection.target, facets=0, by_date=by_date, newest_first=query.sort == "newest")


def _rising(collection: Collection) -> list[dict[str, Any]]:
    tables, name = collection.store.tables, trends_table(collection.index)
    rows = tables.rows(name) if tables.size(name) else ()
    return [r for r in rows if r["direction"] == "emerging" and not r["boilerplate"]][
        :_MAX_RISING_PHRASES
    ]


def table_of(collection: Collection, query: SearchQuery) -> tuple[list[dict[str, Any]], list[str]]:
    """Returns the CSV's rows and columns: the user's fields in full, then each facet's labels."""
    selection, hits = query.selection(collection), list[Document]()
    for offset in range(0, MAX_RESULTS, _CSV_BATCH_SIZE):
        search = replace(_sorted(collection, query), size=_CSV_BATCH_SIZE, offset=offset)
        hits += collection.store.search(selection, search).hits
        if len(hits) < offset + _CSV_BATCH_SIZE:
            break
    facets = facets_of(collection) + ["areas"] * collection.has_areas
    names = {f"{collection.target}.{facet}": facet for facet in facets}
    rows = []
    for hit, source in zip(hits, originals(collection.store, hits), strict=True):
        fields = {k: v[0] if len(v) == 1 else v for k, v in user_fields(source).items()}
        rows.append({"id": hit.source.get(ORIGIN, {}).get("id", hit.ref.id)} | fields)
    columns = list(dict.fromkeys(["id", *(name for row in rows for name in row)]))
    for path, facet in names.items():
        stored = [(hit.source.get(collection.target) or {}).get(facet, ()) for hit in hits]
        labels = labels_of(collection, [(facet, key) for keys in stored for key in keys])
        columns.append(path if facet in columns else facet)
        for row, keys in zip(rows, stored, strict=True):
            row[columns[-1]] = [labels[facet, key] for key in keys]
    return rows, columns


def suggestions(
    collection: Collection, names: NameIndex, query: SearchQuery
) -> list[dict[str, Any]]:
    """Returns completions of `query.q`, each with a link and its count under the filters."""
    completions = suggest(collection, names, query.q, 60) if names.total else []
    labels = {completion["phrase"]: completion["label"] for completion in completions}
    query = query.with_changes(q="")
    selection = query.selection(collection)
    keys = [key for key in labels if ("phrases", key) not in query.filters]
    keys = keys[: 2 * _MAX_SUGGESTIONS] if selection == collection.selection else keys
    counts = collection.store.counts.of(selection, collection.path(), keys)
    return [
        {
            "phrase": key,
            "label": labels[key],
            "doc_count": counts[key],
            "url": query.with_filter("phrases", key).url(),
        }
        for key in keys
        if key in counts
    ][:_MAX_SUGGESTIONS]
