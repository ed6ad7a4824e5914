"""Pins: hidden aliases that tie a job's writes to the very index that the job read.

A write names its index, and an index that is deleted and made again has the same name and the same
sequence numbers. An alias is deleted with its index, so a write through the alias fails instead of
reaching the new index, or creating an index.
"""

import threading
from collections.abc import Iterable

import xxhash

from ucphrase_index._stores.base import IndexInfo
from ucphrase_index._stores.cluster.connection import Connection

# The prefix does not match `ucphrase-*`, so a role that may read vocabularies gains no access to
# the documents.
PIN_PREFIX = "ucphrase_pin_"


class Pins:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, threading.Lock()
        self._addresses: dict[tuple[str, str], str] = {}
        self._made: set[tuple[str, str]] = set()

    def address(self, info: IndexInfo) -> str:
        """Returns the index's pin, or the index's name if it can have none, as in a data stream."""
        key = info.name, info.uuid
        with self._lock:
            if key not in self._addresses:
                digest = xxhash.xxh32_hexdigest("/".join(key).encode())
                pin = f"{PIN_PREFIX}{info.name[:50]}_{digest}"
                adding = {"add": {"index": info.name, "alias": pin, "is_hidden": True}}
                reply = self._connection.send("POST", "/_aliases", {"actions": [adding]})
                self._addresses[key] = pin if reply.ok else info.name
                if reply.ok:
                    self._made.add((info.name, pin))
            return self._addresses[key]

    def forget(self, info: IndexInfo) -> None:
        """Forgets a pin that another run has removed, so that the next write makes it again."""
        with self._lock:
            self._addresses.pop((info.name, info.uuid), None)

    def do_without(self, info: IndexInfo) -> None:
        """Makes later writes use the index's name instead of a pin."""
        with self._lock:
            self._addresses[info.name, info.uuid] = info.name

    def remove(self, found: Iterable[tuple[str, str]]) -> None:
        """Removes the pins that this object made, and the (index, pin) pairs in `found`."""
        with self._lock:
            made, self._made, self._addresses = self._made, set(), {}
        for index, pin in made.union(found):
            removing = {"remove": {"index": index, "alias": pin}}
            self._connection.send_once("POST", "/_aliases", {"actions": [removing]})
