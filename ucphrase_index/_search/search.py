"""Searches an index, and counts the areas and facet values of the documents found."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ucphrase_index._base.options.reading import SearchOptions
from ucphrase_index._base.results import Facet, Hit, SearchResult
from ucphrase_index._catalog.areas import area_counts
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.queries import alternatives_of
from ucphrase_index._stores.base import Search, Selection

if TYPE_CHECKING:
    from ucphrase_index._search.names import NameIndex

CHOSEN_FACETS = ("topics", "keyphrases")  # Any other is always listed by count.


def search(
    collection: Collection, options: SearchOptions, names: Callable[[], "NameIndex"]
) -> SearchResult:
    """`names` is called only if nothing is found. A plain listing of the facet needs no NumPy."""
    collection.require_facets()
    typed = collection.typed(options.types)
    counted = tuple(slug for slug, key in typed if key is None) or tuple(collection.types)
    facet = collection.facet(options.facet)
    filters = [
        *collection.faceted(options.phrases, options.facet),
        *(("areas", collection.area_key(name)) for name in options.areas),
        *(("phrases", key) for key in collection.keys(options.mentions)),
        *((f"types.{slug}", key) for slug, key in typed),
        *([collection.in_language(options.language)] if options.language else []),
    ]

    def selected(query: str) -> Selection:
        if options.match == "all" or not query.strip():
            return collection.filtered(collection.matching(query), filters)
        from ucphrase_index._search.ranking import ranked

        found = replace(collection.selection, clauses=alternatives_of(collection, query))
        return ranked(collection, query, collection.filtered(found, filters))

    request = Search(
        collection.target, options.size, options.facets, facet_field=facet, type_facets=counted
    )
    selection = selected(options.query)
    found = collection.store.search(selection, request)
    values, fields, correction = found.facets, dict[str, str](), None
    is_narrowed = selection != collection.selection
    if is_narrowed and options.order == "best" and options.facets and facet in CHOSEN_FACETS:
        from ucphrase_index._search.facet_choice import chosen_values

        asked = options.facet or (None if facet == "topics" else facet)
        chosen = chosen_values(
            collection, selection, options.query, asked, options.facets, found.total
        )
        values, fields = [(v.key, v.documents) for v in chosen], {v.key: v.field for v in chosen}
    if not found.total and options.query.strip():
        from ucphrase_index._search.suggesting import did_you_mean

        correction = did_you_mean(
            collection, names(), options.query, lambda q: bool(collection.store.count(selected(q)))
        )
    areas = area_counts(collection, selection)[: options.facets] if options.facets else []
    labels = collection.area_labels if areas else {}
    return SearchResult(
        total=found.total,
        hits=[Hit(index=d.ref.index_name, id=d.ref.id, source=d.source) for d in found.hits],
        facets=_facets(values),
        types={slug: _facets(counts) for slug, counts in found.types.items()},
        facet=facet,
        fields={key: fields.get(key, facet) for key, _ in values},
        type_names=dict(collection.types),
        areas=_facets(areas),
        area_labels={key: labels.get(key, key) for key, _ in areas},
        broader=collection.broader([key for key, _ in values]) if facet == "topics" else {},
        did_you_mean=correction,
    )


def _facets(counts: Sequence[tuple[str, int]]) -> list[Facet]:
    return [Facet(phrase=phrase, count=count) for phrase, count in counts]
