"""Caches results that take seconds to compute, until the index changes."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import state_key

T = TypeVar("T")

_MAX_ENTRIES = 32
# Under constant writes, every page view would recompute its results. So a result that took over
# _SLOW_SECONDS is served, even if stale, for _STALE_FACTOR times as long as it took.
_SLOW_SECONDS = 2.0
_STALE_FACTOR = 20


@dataclass
class _CachedResult:
    lock: threading.Lock = field(default_factory=threading.Lock)
    version: object = None
    valid_until: float = 0.0  # Before this time, the index is not checked for changes.
    value: Any = None


class ResultCache:
    """A thread-safe LRU cache. Requests for the same result wait for one computation."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _CachedResult] = {}
        self._lock = threading.Lock()

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def get(self, collection: Collection, name: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries[name] = self._entries.pop(name, _CachedResult())
            if len(self._entries) > _MAX_ENTRIES:
                del self._entries[next(iter(self._entries))]
        with entry.lock:
            if (
                time.monotonic() >= entry.valid_until
                and (version := _version(collection)) != entry.version
            ):
                started = time.monotonic()
                entry.value, entry.version = make(), version
                seconds = time.monotonic() - started
                grace = _STALE_FACTOR * seconds if seconds > _SLOW_SECONDS else 0
                entry.valid_until = time.monotonic() + grace
            value: T = entry.value
            return value


def _version(collection: Collection) -> object:
    store, kinds = collection.store, ("settings", "vocabulary", "trends")
    versions = [store.state.version(state_key(kind, collection.index)) for kind in kinds]
    return store.count(collection.selection), versions
