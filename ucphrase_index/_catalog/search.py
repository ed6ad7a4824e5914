"""Searches an index, and counts the topics or keyphrases of the documents found."""

from collections.abc import Sequence

from ucphrase_index._base.options.reading import SearchOptions
from ucphrase_index._base.results import Facet, Hit, SearchResult
from ucphrase_index._catalog.collection import Collection


def search(collection: Collection, options: SearchOptions) -> SearchResult:
    collection.require_facets()
    typed = collection.typed(options.types)
    counted = tuple(slug for slug, key in typed if key is None) or tuple(collection.types)
    asked = collection.new_search(
        text=options.query,
        **collection.faceted(options.phrases, options.facet),
        phrases=collection.keys(options.mentions),
        size=options.size,
        facets=options.facets,
        typed=typed,
        type_facets=counted,
    )
    found = collection.store.search(collection.selection, asked)
    return SearchResult(
        total=found.total,
        hits=[Hit(index=d.ref.index_name, id=d.ref.id, source=d.source) for d in found.hits],
        facets=_facets(found.facets),
        types={slug: _facets(counts) for slug, counts in found.types.items()},
        facet=asked.facet_field,
    )


def _facets(counts: Sequence[tuple[str, int]]) -> list[Facet]:
    return [Facet(phrase=phrase, count=count) for phrase, count in counts]
