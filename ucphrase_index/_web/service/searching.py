"""The service's routes for a search box: keys, ranked queries, facets and suggestions."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import read_settings
from ucphrase_index._search.facet_choice import chosen_values
from ucphrase_index._search.query_keys import query_keys
from ucphrase_index._search.ranking import ranked
from ucphrase_index._search.searcher import Searcher, as_query
from ucphrase_index._stores.base import Selection, Store
from ucphrase_index._web.service import protocol
from ucphrase_index._web.service.profiles import unknown_index

_MAX_INDICES = 32  # Whose vocabularies are kept in memory.


class SearchRoutes:
    """Each method takes a request's body, and blocks until it has the answer."""

    def __init__(self, store: Store) -> None:
        self._store, self._searcher = store, lru_cache(_MAX_INDICES)(self._new_searcher)

    def keys(self, body: bytes) -> dict[str, Any]:
        """The index's own terms in a user's query, to boost or filter by."""
        request = protocol.parse(protocol.KeysRequest, body)
        index = request.index
        if not (settings := read_settings(self._store, index)):
            raise unknown_index(index)
        # Only the settings and the vocabulary are read, so the index is not looked at.
        collection = Collection(self._store, index, settings, (), Selection(index, ()), None)
        return {"keys": query_keys(collection, request.query)}

    def query(self, body: bytes) -> dict[str, Any]:
        """A body for the cluster's `_search` that ranks well for a user's words."""
        request = protocol.parse(protocol.QueryRequest, body)
        return self._searcher(request.index).query(request.query, request.filter)

    def facets(self, body: bytes) -> dict[str, Any]:
        """The values that best divide the hits of /query, each with its field and exact count."""
        request = protocol.parse(protocol.FacetsRequest, body)
        collection = self._searcher(request.index).collection()
        selection = replace(collection.selection, query=as_query(request.filter))
        if request.query.strip():
            selection = ranked(collection, request.query, selection)
        total = self._store.count(selection)
        chosen = chosen_values(collection, selection, request.query, None, request.size, total)
        labels = collection.labels([value.key for value in chosen])
        facets = [
            {
                "field": f"{collection.target}.{field}",
                "phrase": key,
                "label": labels[key],
                "count": count,
            }
            for field, key, count in chosen
        ]
        return {"total": total, "facets": facets}

    def suggest(self, body: bytes) -> dict[str, Any]:
        """The collection's phrases that complete what a user is typing, best first."""
        request = protocol.parse(protocol.SuggestRequest, body)
        return {"suggestions": self._searcher(request.index).suggest(request.query, request.size)}

    def _new_searcher(self, index: str) -> Searcher:
        if not read_settings(self._store, index):
            raise unknown_index(index)
        return Searcher(self._store, index)
