"""The indices that this package keeps on a cluster: remembered state, and derived tables."""

import base64
import re
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import OWN_PREFIX, Ref, mapping
from ucphrase_index._stores.cluster.bulk import Bulk, action
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.scan import whole_search
from ucphrase_index._stores.cluster.sources import get_by_id

FORMAT = 1
STATE_INDEX = OWN_PREFIX + "state"
_CHUNK = 24_000  # Small enough for a proxy with a tight limit on requests.
_ALL_SUGGESTED = 20_000
_SETTINGS = {"auto_expand_replicas": "0-1"}
_LOADING = {"refresh_interval": "-1", "translog.durability": "async"}


def create_index(
    connection: Connection,
    name: str,
    owner: Mapping[str, Any] | None,
    mappings: Mapping[str, Any],
    **wished: Any,
) -> dict[str, Any]:
    """Returns those of the `wished` settings that the platform allowed."""
    meta = {"_meta": {"ucphrase_index": {"format": FORMAT, **owner}}} if owner else {}
    settings = _SETTINGS | wished if owner else {}
    while True:
        body = {"mappings": {**mappings, **meta}, "settings": settings}
        reply = connection.send("PUT", path_to(name), body)
        if reply.ok or "resource_already_exists" in reply.problem:
            return {key: value for key, value in wished.items() if key in settings}
        if reply.status != 400 or (allowed := _allowed(settings, reply.problem)) == settings:
            connection.expect(reply, f"creating the index {name}")
        settings = allowed


def _allowed(settings: dict[str, Any], problem: str) -> dict[str, Any]:
    """`settings` as a platform that refused them with `problem` would have them."""
    if zones := re.search(r"multiple of total awareness attributes \[(\d+)\]", problem):
        others = {key: value for key, value in settings.items() if key not in _SETTINGS}
        return others | {"number_of_replicas": int(zones[1]) - 1}
    unnamed = {key: value for key, value in settings.items() if key not in problem}
    is_about_replicas = "replica" in problem and unnamed == settings
    return {k: v for k, v in unnamed.items() if not (is_about_replicas and k in _SETTINGS)}


def drop_index(connection: Connection, name: str) -> None:
    if (reply := connection.send("DELETE", path_to(name))).status != 404:
        connection.expect(reply, f"deleting the index {name}")


def sources_of(connection: Connection, index: str, ids: Sequence[str]) -> list[dict[str, Any]]:
    """The documents that exist among `ids`."""
    pages = (
        get_by_id(connection, path_to(index, "_mget"), {"ids": part}) for part in batches(ids, 200)
    )
    return [doc["_source"] for docs in pages for doc in docs if doc.get("found")]


class ClusterState:
    """A value is a head document and, if it is large, chunks named by its digest."""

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
        first, *rest = (value[i : i + _CHUNK] for i in range(0, len(value) or 1, _CHUNK))
        digest = xxhash.xxh3_64_hexdigest(key.encode() + value)
        chunks = {f"chunk/{digest}/{number}": part for number, part in enumerate(rest)}

        def put(name: str, part: bytes, **more: Any) -> bytes:
            body = {"format": FORMAT, "key": key, "value": base64.b64encode(part).decode(), **more}
            return action("index", Ref(STATE_INDEX, name), jsonio.dumps(body))

        self._bulk.send_all([put(*chunk) for chunk in chunks.items()], STATE_INDEX)
        self._bulk.send_all([put(key, first, chunks=list(chunks))], STATE_INDEX)
        self._remove([name for name in (old or {}).get("chunks", ()) if name not in chunks])

    def delete(self, key: str) -> None:
        """Also drop the index once it is empty."""
        if head := self._head(key):
            self._remove([key, *head["chunks"]])
            self.sweep([key])
            others = {"query": {"bool": {"must_not": {"term": {"key": key}}}}, "size": 1}
            if not whole_search(self._connection, STATE_INDEX, others)["hits"]["hits"]:
                drop_index(self._connection, STATE_INDEX)

    def sweep(self, keys: Sequence[str]) -> None:
        """A write that is killed may leave chunks that no head names."""
        self._connection.call("POST", path_to(STATE_INDEX, "_refresh"))
        listing = {"query": {"terms": {"key": keys}}, "size": 10_000, "_source": False}
        hits = whole_search(self._connection, STATE_INDEX, listing)["hits"]["hits"]
        heads = sources_of(self._connection, STATE_INDEX, keys)
        in_use = {*keys, *(chunk for head in heads for chunk in head["chunks"])}
        self._remove([hit["_id"] for hit in hits if hit["_id"] not in in_use])

    def _head(self, key: str) -> dict[str, Any] | None:
        return next(iter(sources_of(self._connection, STATE_INDEX, [key])), None)

    def _remove(self, ids: Sequence[str]) -> None:
        self._bulk.send([action("delete", Ref(STATE_INDEX, name)) for name in ids])


class ClusterTables:
    """A table is an alias. Each build fills a new index, and the newest whole one takes it."""

    def __init__(self, connection: Connection, bulk: Bulk) -> None:
        self._connection, self._bulk = connection, bulk

    def check(self, name: str) -> None:
        for index, owner in self._owners(name).items():
            if owner.get("table") != name:
                raise StoreError(
                    f"The name {name} is taken by {index}, which ucphrase-index did not make "
                    "for this. Give `vocab_index` another name."
                )

    @contextmanager
    def rebuilding(self, name: str, kind: str, size: int) -> Iterator[str]:
        connection = self._connection
        self.check(name)
        fresh = f"{_stem(name)}{time.time_ns() // 1000:x}{secrets.token_hex(2)}"
        owner = {"kind": kind, "table": name}
        loading = create_index(connection, fresh, owner, mapping(kind), **_LOADING)
        try:
            yield fresh
            if loading:
                connection.call("PUT", path_to(fresh, "_settings"), dict.fromkeys(loading))
            if "translog.durability" in loading:  # Until now, the rows were not sure to last.
                connection.call("POST", path_to(fresh, "_flush"))
            connection.call("POST", path_to(fresh, "_refresh"))
            if self.size(fresh) != size:
                raise StoreError(f"The new {name} lost entries while it was built. Run again.")
            self._swap(name, fresh)
        except BaseException as error:
            holders = None
            with suppress(StoreError):
                if fresh not in (holders := self._owners(name)):
                    drop_index(connection, fresh)
            # A newer build that finished first deletes this one from under it.
            if not (isinstance(error, StoreError) and max(holders or [""]) > fresh):
                raise

    def fill(self, draft: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self._bulk.send_all([_put(draft, row) for row in rows], draft.rpartition("--")[0])

    def upsert(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        self._bulk.send_all([_put(name, row, require_alias=True) for row in rows], name)
        self._connection.call("POST", path_to(name, "_refresh"))

    def get(self, name: str, phrases: Sequence[str]) -> list[dict[str, Any]]:
        return list(map(_row, sources_of(self._connection, name, [_row_id(p) for p in phrases])))

    def rows(
        self, name: str, min_docs: int = 1, by_quality: bool = False
    ) -> Iterator[dict[str, Any]]:
        wanted = {"range": {"doc_count": {"gte": min_docs}}}
        order: list[Any] = [{"quality": "desc"}, {"doc_count": "desc"}] if by_quality else ["rank"]
        body = {"query": wanted, "sort": [*order, "phrase"], "size": 100, "track_total_hits": False}
        while hits := whole_search(self._connection, name, body)["hits"]["hits"]:
            yield from (_row(hit["_source"]) for hit in hits)
            body |= {"search_after": hits[-1]["sort"], "size": 5000}

    def starting_with(self, name: str, prefix: str, size: int) -> list[dict[str, Any]]:
        order = [{"doc_count": "desc"}, "phrase"]
        body = {"query": {"prefix": {"phrase": prefix}}, "sort": order, "size": size}
        return [
            _row(hit["_source"])
            for hit in whole_search(self._connection, name, body)["hits"]["hits"]
        ]

    def size(self, name: str) -> int | None:
        reply = self._connection.send("POST", path_to(name, "_count"))
        return (
            None
            if reply.status == 404
            else self._connection.expect(reply, f"reading {name}")["count"]
        )

    def drop(self, name: str) -> None:
        for index in self._builds(name):
            drop_index(self._connection, index)

    def _swap(self, name: str, fresh: str) -> None:
        for _ in self._connection.attempts():
            holders = self._owners(name)
            if max(holders, default="") >= fresh:
                break
            removals = [{"remove_index": {"index": index}} for index in holders]
            actions = [{"add": {"index": fresh, "alias": name}}, *removals]
            reply = self._connection.send("POST", "/_aliases", {"actions": actions})
            if reply.status != 404 or not self._owners(fresh):  # 404: another run swapped first.
                self._connection.expect(reply, f"pointing the alias {name} at its new index")
                break
        newest = max(self._owners(name), default="")
        if newest < fresh:
            raise StoreError(f"Other runs kept replacing {name}. Run again when they have ended.")
        for index in self._builds(name):
            if index < newest:
                drop_index(self._connection, index)

    def _builds(self, name: str) -> list[str]:
        owners = self._owners(_stem(name) + "*")
        return [index for index, owner in owners.items() if owner.get("table") == name]

    def _owners(self, name: str) -> dict[str, Mapping[str, Any]]:
        reply = self._connection.send("GET", path_to(name, "_mapping"))
        found = {} if reply.status == 404 else self._connection.expect(reply, f"reading {name}")
        return {
            k: v["mappings"].get("_meta", {}).get("ucphrase_index", {}) for k, v in found.items()
        }


def _stem(name: str) -> str:
    return f"{OWN_PREFIX}{name.removeprefix(OWN_PREFIX)}--"


def _row_id(phrase: str) -> str:
    return phrase if len(phrase) <= 100 else xxhash.xxh3_128_hexdigest(phrase.encode())


def _put(index: str, row: Mapping[str, Any], **options: Any) -> bytes:
    # A server holds completions in memory, and most of a large vocabulary is in one document.
    if "quality" in row and (row["doc_count"] > 1 or row["rank"] <= _ALL_SUGGESTED):
        row = {
            **row,
            "suggest": {"input": row["label"], "weight": min(row["doc_count"], 2**31 - 1)},
        }
    return action("index", Ref(index, _row_id(row["phrase"])), jsonio.dumps(row), **options)


def _row(source: dict[str, Any]) -> dict[str, Any]:
    source.pop("suggest", None)
    return source
