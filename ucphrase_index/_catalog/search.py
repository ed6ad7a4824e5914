"""Searches an index, and counts the topics, keyphrases or subjects of the documents found."""

from collections.abc import Sequence

from ucphrase_index._base.options.reading import SearchOptions
from ucphrase_index._base.results import Facet, Hit, SearchResult
from ucphrase_index._catalog.areas import area_counts
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Search


def search(collection: Collection, options: SearchOptions) -> SearchResult:
    collection.require_facets()
    typed = collection.typed(options.types)
    counted = tuple(slug for slug, key in typed if key is None) or tuple(collection.types)
    facet = collection.facet(options.facet)
    values = [
        *collection.faceted(options.phrases, options.facet),
        *(("areas", collection.area_key(name)) for name in options.areas),
        *(("phrases", key) for key in collection.keys(options.mentions)),
        *((f"types.{slug}", key) for slug, key in typed),
        *([collection.in_language(options.language)] if options.language else []),
    ]
    request = Search(
        collection.target, options.size, options.facets, facet_field=facet, type_facets=counted
    )
    selection = collection.filtered(collection.matching(options.query), values)
    found = collection.store.search(selection, request)
    areas = area_counts(collection, selection)[: options.facets] if options.facets else []
    labels = collection.area_labels if areas else {}
    return SearchResult(
        total=found.total,
        hits=[Hit(index=d.ref.index_name, id=d.ref.id, source=d.source) for d in found.hits],
        facets=_facets(found.facets),
        types={slug: _facets(counts) for slug, counts in found.types.items()},
        facet=request.facet_field,
        areas=_facets(areas),
        area_labels={key: labels.get(key, key) for key, _ in areas},
        broader=collection.broader([key for key, _ in found.facets]) if facet == "topics" else {},
    )


def _facets(counts: Sequence[tuple[str, int]]) -> list[Facet]:
    return [Facet(phrase=phrase, count=count) for phrase, count in counts]
