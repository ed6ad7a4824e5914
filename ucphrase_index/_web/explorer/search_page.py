"""The search page, its download, and its suggestions."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ucphrase_index._analysis.folding import fold
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.languages import name_of
from ucphrase_index._base.options.reading import MAX_RESULTS
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.destination import originals
from ucphrase_index._catalog.queries import caveat_of
from ucphrase_index._catalog.settings import ORIGIN, trends_table
from ucphrase_index._stores.base import Document, Search, Selection
from ucphrase_index._trends.periods import DAY, MONTH, YEAR, in_width, ordinal
from ucphrase_index._web.explorer.asking import NO_KEYS, Asked, Filter
from ucphrase_index._web.explorer.charts import Bar, bars_of
from ucphrase_index._web.explorer.documents import Shown, own_fields, show
from ucphrase_index._web.explorer.marking import Marker
from ucphrase_index._web.explorer.names import Names

PAGE = 10
_FACETS, _TEASED, _SUGGESTED, _CHIPS = 18, 8, 8, 6
_TYPES, _OF_A_TYPE, _LANGUAGES = 24, 6, 20
_MOST_MONTHS, _A_REQUEST = 36, 1000


def search_page(collection: Collection, asked: Asked, page: int) -> dict[str, Any]:
    store, selection, facet = (
        collection.store,
        asked.selection(collection),
        collection.facet(asked.show),
    )
    page = min(max(1, page), MAX_RESULTS // PAGE)
    search = replace(
        _sorted(collection, asked),
        size=PAGE,
        offset=(page - 1) * PAGE,
        facets=_FACETS + len(asked.filters),
        facet_field=facet,
        type_facets=tuple(collection.types)[:_TYPES],
    )
    found = store.search(selection, search)
    pages = max(1, min(math.ceil(found.total / PAGE), MAX_RESULTS // PAGE))
    if page > pages:
        return search_page(collection, asked, pages)
    if not found.facets:
        collection.require_enriched()

    def unchosen(field: str, counts: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
        return [own for own in counts if (field, own[0]) not in asked.filters]

    lists = {facet: unchosen(facet, found.facets)[: 8 if found.types else _FACETS]}
    lists |= {f"types.{k}": unchosen(f"types.{k}", v)[:_OF_A_TYPE] for k, v in found.types.items()}
    if len(languages := collection.languages(selection)) > 1:
        lists["language"] = languages[:_LANGUAGES]
    hits = shown_hits(collection, asked, selection, found.hits)
    named = [(field, value) for field, counts in lists.items() for value, _ in counts]
    chips = [chip for hit in hits for chip in hit.chips(facet)[:_CHIPS]]
    return {
        "asked": asked,
        "caveat": caveat_of(collection, asked.q),
        "total": found.total,
        "hits": hits,
        "facet": facet,
        "facets": facets_of(collection),
        "types": collection.types,
        "lists": lists,
        "labels": labels_of(collection, [*asked.filters, *named, *chips]),
        "bars": _histogram(collection, selection) if found.total else [],
        "page": page,
        "pages": pages,
        "most": MAX_RESULTS,
        "rising": _rising(collection),
    }


def facets_of(collection: Collection) -> list[str]:
    has_topics = collection.facet() == "topics"
    return [*["topics"] * has_topics, *["subjects"] * collection.has_subjects, "keyphrases"]


def shown_hits(
    collection: Collection,
    asked: Asked,
    selection: Selection,
    hits: Iterable[Document],
    whole: bool = False,
) -> list[Shown]:
    keys = [value for field, value in asked.filters if value and field not in NO_KEYS]
    headings = [value for field, value in asked.filters if value and field == "subjects"]
    unknown: dict[str, dict[str, Any]] = {key: {} for key in (*keys, *headings)}
    entries = unknown | collection.entries(keys)
    wanted = [clause for clause in selection.clauses if not clause.is_excluded]
    marker = Marker(wanted, entries, collection.splitter.lexicon)
    by_type = any(field.startswith("types.") for field, _ in asked.filters)
    return [show(collection, document, marker, by_type, whole) for document in hits]


def labels_of(collection: Collection, values: Sequence[Filter]) -> dict[Filter, str]:
    """A heading is its own label."""
    labels = collection.labels(list({key for field, key in values if key and field not in NO_KEYS}))
    named: dict[str, Callable[[str], str]] = {"subjects": str, "language": name_of}
    return {
        (field, key): "any" if key is None else named.get(field, labels.__getitem__)(key)
        for field, key in values
    }


def _sorted(collection: Collection, asked: Asked) -> Search:
    by_date = collection.dates if asked.sort else None
    return Search(collection.target, facets=0, by_date=by_date, newest_first=asked.sort == "newest")


def _histogram(collection: Collection, selection: Selection) -> list[Bar]:
    """In the unit that the dates of these documents suit. Each bar can be opened further."""
    try:
        dated = replace(selection, dates=selection.dates or collection.dates)
    except StoreError:
        return []
    months = collection.store.counts.timeline(dated, MONTH).documents
    if len(months) == 1 and not min(months).endswith("-01"):
        return bars_of(collection.store.counts.timeline(dated, DAY).documents)
    # A bare year counts as its January.
    has_months = any(not month.endswith("-01") for month in months)
    is_short = has_months and ordinal(max(months)) - ordinal(min(months)) < _MOST_MONTHS
    return bars_of(months if is_short else in_width(months, YEAR))


def _rising(collection: Collection) -> list[dict[str, Any]]:
    tables, name = collection.store.tables, trends_table(collection.index)
    rows = tables.rows(name) if tables.size(name) else ()
    return [r for r in rows if r["direction"] == "emerging" and not r["boilerplate"]][:_TEASED]


def table_of(collection: Collection, asked: Asked) -> tuple[list[dict[str, Any]], list[str]]:
    """The user's own fields, whole, and then the labels of each facet. Also the columns."""
    selection, hits = asked.selection(collection), list[Document]()
    for offset in range(0, MAX_RESULTS, _A_REQUEST):
        search = replace(_sorted(collection, asked), size=_A_REQUEST, offset=offset)
        hits += collection.store.search(selection, search).hits
        if len(hits) < offset + _A_REQUEST:
            break
    names = {f"{collection.target}.{facet}": facet for facet in facets_of(collection)}
    rows = []
    for hit, source in zip(hits, originals(collection.store, hits), strict=True):
        own = {k: v[0] if len(v) == 1 else v for k, v in own_fields(source).items()}
        rows.append({"id": hit.source.get(ORIGIN, {}).get("id", hit.ref.id)} | own)
    columns = list(dict.fromkeys(["id", *(name for row in rows for name in row)]))
    for path, facet in names.items():
        stored = [(hit.source.get(collection.target) or {}).get(facet, ()) for hit in hits]
        labels = labels_of(collection, [(facet, key) for keys in stored for key in keys])
        columns.append(path if facet in columns else facet)
        for row, keys in zip(rows, stored, strict=True):
            row[columns[-1]] = [labels[facet, key] for key in keys]
    return rows, columns


def suggestions(collection: Collection, names: Names, asked: Asked) -> list[dict[str, Any]]:
    """For `asked.q`, each with its number of documents within the filters, and its link."""
    typed, asked = asked.q[:100], asked.but(q="")
    labels = {n.key: n.label for n in names.beginning(typed, collection.splitter.lexicon, 60)}
    prefix = " ".join(map(fold, typed.split())).rstrip("-")
    if prefix and len(labels) < _SUGGESTED and len(names.all) < names.total:
        rare = collection.store.tables.starting_with(collection.vocabulary, prefix, _SUGGESTED)
        labels |= {entry["phrase"]: entry["label"] for entry in rare}
    selection = asked.selection(collection)
    keys = [key for key in labels if ("phrases", key) not in asked.filters]
    keys = keys[: 2 * _SUGGESTED] if selection == collection.selection else keys
    counts = collection.store.counts.of(selection, collection.path(), keys)
    return [
        {
            "phrase": key,
            "label": labels[key],
            "doc_count": counts[key],
            "url": asked.also("phrases", key).url(),
        }
        for key in keys
        if key in counts
    ][:_SUGGESTED]
