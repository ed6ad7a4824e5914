"""Reading what `enrich` made: search, and the vocabulary."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.results import Facet, Hit, SearchResult
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import (
    default_vocabulary,
    read_settings,
)
from ucphrase_index._stores.base import Store

MAX_RESULTS = 10_000


def search(
    store: Store,
    index: str,
    text: str,
    keyphrases: Sequence[str],
    mentions: Sequence[str],
    size: int,
    facets: int,
    types: Sequence[str] = (),
) -> SearchResult:
    if not (0 <= size <= MAX_RESULTS and 0 <= facets <= MAX_RESULTS):
        raise UsageError(f"--size and --facets must be from 0 to {MAX_RESULTS:,}.")
    collection = Collection.open(store, index)
    collection.require_facets()
    chosen, used = collection.keys(keyphrases), collection.keys(mentions)
    typed = collection.typed(types)
    counted = tuple(slug for slug, key in typed if key is None) or tuple(collection.types)
    asked = collection.new_search(
        text=text,
        keyphrases=chosen,
        phrases=used,
        size=size,
        facets=facets,
        typed=typed,
        type_facets=counted,
    )
    found = store.search(collection.selection, asked)
    return SearchResult(
        total=found.total,
        hits=[Hit(index=d.ref.index_name, id=d.ref.id, source=d.source) for d in found.hits],
        facets=_facets(found.facets),
        types={slug: _facets(counts) for slug, counts in found.types.items()},
    )


def _facets(counts: Sequence[tuple[str, int]]) -> list[Facet]:
    return [Facet(phrase=phrase, count=count) for phrase, count in counts]


def vocabulary(
    store: Store, index: str, top: int | None, min_docs: int, type_name: str | None = None
) -> Iterator[Any]:
    if top is not None and top < 0:
        raise UsageError("--top must be 0 or more.")
    settings = read_settings(store, index)
    name = settings.vocabulary(index) if settings else default_vocabulary(index)
    if store.tables.size(name) is None:
        preflight.find_indices(store, index)
        raise StoreError(
            f"'{index}' has no vocabulary yet. Run `ucphrase-index enrich {index} --field FIELD`."
        )
    rows = store.tables.rows(name, min_docs)
    return islice(
        of_type(Collection.open(store, index), rows, type_name) if type_name else rows, top
    )


def of_type(collection: Collection, entries: Iterable[Any], type_name: str) -> Iterator[Any]:
    """The entries that have this type more often than any other."""
    name = collection.types[collection.slug_of(type_name)]
    return (entry for entry in entries if entry.get("type") == name)
