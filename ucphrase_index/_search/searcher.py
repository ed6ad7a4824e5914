"""Answers the requests that come with every keystroke or search, so it keeps what it has read."""

import threading
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.results import Completion
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._stores.base import Store

if TYPE_CHECKING:
    from ucphrase_index._search.names import NameIndex

Filter = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
_MAX_AGE_SECONDS = 2.0  # How long the settings and the terms are used before they are read again.


def as_query(restriction: Filter) -> str | None:
    """A caller's filter as a `Selection` takes it."""
    if not restriction:
        return None
    if isinstance(restriction, str):
        return restriction
    if isinstance(restriction, Mapping):
        return jsonio.dumps(dict(restriction)).decode()
    return as_query({"bool": {"filter": list(restriction)}})


class Searcher:
    """Safe to share between threads. Its work is imported on first use, as it needs NumPy."""

    def __init__(self, store: Store, index: str) -> None:
        self._store, self._index, self._lock = store, index, threading.Lock()
        self._recent: tuple[float, Collection] | None = None
        self._names: tuple[object, NameIndex] | None = None

    def forget(self) -> None:
        """Makes the next request read the settings again."""
        self._recent = None

    def collection(self) -> Collection:
        recent = self._recent
        if recent is None or time.monotonic() > recent[0]:
            collection = Collection.open(self._store, self._index)
            collection.require_enriched()
            recent = self._recent = time.monotonic() + _MAX_AGE_SECONDS, collection
        return recent[1]

    def query(self, text: str, restriction: Filter) -> dict[str, Any]:
        from ucphrase_index._search.ranking import query_body

        return query_body(self.collection(), text, as_query(restriction))

    def suggest(self, text: str, size: int) -> list[Completion]:
        from ucphrase_index._search.suggesting import suggest

        collection = self.collection()
        return suggest(collection, self.names(collection), text, size)

    def names(self, collection: Collection) -> "NameIndex":
        """The vocabulary's names, which are read again whenever it changes."""
        from ucphrase_index._search.names import NameIndex

        version = self._store.state.read(state_key("vocabulary", self._index))
        with self._lock:
            if self._names is None or self._names[0] != version:
                self._names = version, NameIndex(collection)
            return self._names[1]
