"""Keeps what takes seconds to work out, for as long as the index stays the same."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import state_key

T = TypeVar("T")

_MOST = 32
_SLOW, _PATIENCE = 2.0, 20  # What took over so many seconds stands for so many times as long.


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    version: object = None
    until: float = 0.0  # Under constant writes, it would otherwise be worked out for every page.
    value: Any = None


class Kept:
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.Lock()

    def get(self, collection: Collection, name: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries[name] = self._entries.pop(name, _Entry())
            if len(self._entries) > _MOST:
                del self._entries[next(iter(self._entries))]
        with entry.lock:
            if (
                time.monotonic() >= entry.until
                and (version := _version(collection)) != entry.version
            ):
                started = time.monotonic()
                entry.value, entry.version = make(), version
                seconds = time.monotonic() - started
                entry.until = time.monotonic() + _PATIENCE * seconds * (seconds > _SLOW)
            value: T = entry.value
            return value


def _version(collection: Collection) -> object:
    store, kinds = collection.store, ("settings", "vocabulary", "trends")
    marks = [store.state.version(state_key(kind, collection.index)) for kind in kinds]
    return store.count(collection.selection), marks
