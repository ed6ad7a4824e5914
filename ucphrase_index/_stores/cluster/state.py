"""The `State` key-value store on a cluster: one index that all enriched indices share."""

import base64
from collections.abc import Sequence
from typing import Any

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._stores.base import OWN_PREFIX, Ref, mapping
from ucphrase_index._stores.cluster.bulk import Bulk, action
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.index_admin import FORMAT, create_index, drop_index
from ucphrase_index._stores.cluster.scan import search_all_shards
from ucphrase_index._stores.cluster.sources import sources_of

STATE_INDEX = OWN_PREFIX + "state"
_CHUNK_BYTES = 24_000  # Small enough for a proxy with a tight limit on requests.


class ClusterState:
    """Stores each value as a head document and, if the value is large, chunks named by its hash."""

    def __init__(self, connection: Connection, bulk: Bulk) -> None:
        self._connection, self._bulk = connection, bulk

    def read(self, key: str) -> bytes | None:
        for _ in range(3):  # A writer may replace the chunks between the two reads.
            if not (head := self._head(key)):
                return None
            chunks = sources_of(self._connection, STATE_INDEX, head["chunks"])
            if len(chunks) == len(head["chunks"]):
                return b"".join(base64.b64decode(part["value"]) for part in (head, *chunks))
        return None

    def version(self, key: str) -> bytes | None:
        return xxhash.xxh3_64_digest(jsonio.dumps(head)) if (head := self._head(key)) else None

    def write(self, key: str, value: bytes) -> None:
        old = self._head(key)
        if old is None:
            create_index(self._connection, STATE_INDEX, {"kind": "state"}, mapping("state"))
        first, *rest = (
            value[i : i + _CHUNK_BYTES] for i in range(0, len(value) or 1, _CHUNK_BYTES)
        )
        digest = xxhash.xxh3_64_hexdigest(key.encode() + value)
        chunks = {f"chunk/{digest}/{number}": part for number, part in enumerate(rest)}

        def put(name: str, part: bytes, **more: Any) -> bytes:
            body = {"format": FORMAT, "key": key, "value": base64.b64encode(part).decode(), **more}
            return action("index", Ref(STATE_INDEX, name), jsonio.dumps(body))

        self._bulk.send_all([put(*chunk) for chunk in chunks.items()], STATE_INDEX)
        self._bulk.send_all([put(key, first, chunks=list(chunks))], STATE_INDEX)
        self._remove([name for name in (old or {}).get("chunks", ()) if name not in chunks])

    def delete(self, key: str) -> None:
        """Deletes the value, and drops the state index if that leaves it empty."""
        if head := self._head(key):
            self._remove([key, *head["chunks"]])
            self.sweep([key])
            others = {"query": {"bool": {"must_not": {"term": {"key": key}}}}, "size": 1}
            if not search_all_shards(self._connection, STATE_INDEX, others)["hits"]["hits"]:
                drop_index(self._connection, STATE_INDEX)

    def sweep(self, keys: Sequence[str]) -> None:
        """Removes the chunks that no head document lists, which a killed write may leave."""
        self._connection.call("POST", path_to(STATE_INDEX, "_refresh"))
        listing = {"query": {"terms": {"key": keys}}, "size": 10_000, "_source": False}
        hits = search_all_shards(self._connection, STATE_INDEX, listing)["hits"]["hits"]
        heads = sources_of(self._connection, STATE_INDEX, keys)
        in_use = {*keys, *(chunk for head in heads for chunk in head["chunks"])}
        self._remove([hit["_id"] for hit in hits if hit["_id"] not in in_use])

    def _head(self, key: str) -> dict[str, Any] | None:
        return next(iter(sources_of(self._connection, STATE_INDEX, [key])), None)

    def _remove(self, ids: Sequence[str]) -> None:
        self._bulk.send([action("delete", Ref(STATE_INDEX, name)) for name in ids])
