"""The page of one document: its whole text, every other field, and what it was tagged with."""

from dataclasses import replace
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.destination import originals, side_id
from ucphrase_index._catalog.settings import ORIGIN
from ucphrase_index._stores.base import Ref, Search
from ucphrase_index._web.explorer.documents import other_fields, user_fields
from ucphrase_index._web.explorer.formatting import readable
from ucphrase_index._web.explorer.query import SearchQuery
from ucphrase_index._web.explorer.search_page import facets_of, hit_views, labels_of


def document_page(collection: Collection, query: SearchQuery, ref: Ref) -> dict[str, Any]:
    """Returns the values for document.html. The words and phrases of `query` are highlighted.

    The document is fetched by a search, not by a GET, so that a filtered alias still hides it.
    """
    wanted = replace(collection.selection, ids=(ref.id, side_id(ref)))
    hits = [
        hit
        for hit in collection.store.search(wanted, Search(collection.target, 100, 0)).hits
        if ref.index_name in ("", hit.source.get(ORIGIN, {}).get("index", hit.ref.index_name))
        if ref.routing in (None, hit.source.get(ORIGIN, {}).get("routing", hit.ref.routing))
    ][:1]
    if not hits:
        raise StoreError(f"There is no document '{ref.id}' in '{collection.index}' any more.")
    [hit] = hit_views(collection, query, query.selection(collection), hits, whole=True)
    facets = ["areas"] * collection.has_areas + facets_of(collection)
    values = {facet: hit.enrichment.get(facet) or [] for facet in facets}
    values |= {f"types.{slug}": keys for slug, keys in hit.enrichment.get("types", {}).items()}
    source = originals(collection.store, hits)[0]
    written = ((path, v) for path, found in user_fields(source).items() for v in found)
    return {
        "query": query,
        "formatted": [(path, v) for path, v in written if isinstance(v, str) and readable(v) != v],
        "hit": hit,
        "fields": other_fields(collection, source),
        "values": values,
        "types": collection.types,
        "labels": labels_of(collection, [(k, key) for k in values for key in values[k]], [hit]),
    }
