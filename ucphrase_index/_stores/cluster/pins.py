"""Hidden aliases that tie a job's writes to the very index that it read.

A write names its index, and an index that is deleted and made again has the same name and the same
sequence numbers. An alias is deleted with its index, so a write through one fails instead of
reaching the new index, or creating one.
"""

import threading
from collections.abc import Iterable

import xxhash

from ucphrase_index._stores.base import IndexInfo
from ucphrase_index._stores.cluster.connection import Connection

# It lies outside `ucphrase-*`, so that the right to read a vocabulary is no right to the documents.
PIN_PREFIX = "ucphrase_pin_"


class Pins:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, threading.Lock()
        self._addresses: dict[tuple[str, str], str] = {}
        self._made: set[tuple[str, str]] = set()

    def address(self, info: IndexInfo) -> str:
        """The index's pin, or its own name where it can have none, as in a data stream."""
        key = info.name, info.uuid
        with self._lock:
            if key not in self._addresses:
                mark = xxhash.xxh32_hexdigest("/".join(key).encode())
                pin = f"{PIN_PREFIX}{info.name[:50]}_{mark}"
                adding = {"add": {"index": info.name, "alias": pin, "is_hidden": True}}
                reply = self._connection.send("POST", "/_aliases", {"actions": [adding]})
                self._addresses[key] = pin if reply.ok else info.name
                self._made |= {(info.name, pin)} if reply.ok else set()
            return self._addresses[key]

    def forget(self, info: IndexInfo) -> None:
        """Another run has removed the pin, so the next write makes it again."""
        with self._lock:
            self._addresses.pop((info.name, info.uuid), None)

    def do_without(self, info: IndexInfo) -> None:
        with self._lock:
            self._addresses[info.name, info.uuid] = info.name

    def remove(self, found: Iterable[tuple[str, str]]) -> None:
        """Those made here, and each index and pin in `found`."""
        with self._lock:
            made, self._made, self._addresses = self._made, set(), {}
        for index, pin in made.union(found):
            removing = {"remove": {"index": index, "alias": pin}}
            self._connection.send_once("POST", "/_aliases", {"actions": [removing]})
