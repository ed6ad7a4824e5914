"""Derived tables, such as a vocabulary, as indices on a cluster."""

import secrets
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._stores.base import OWN_PREFIX, Ref, mapping
from ucphrase_index._stores.cluster.bulk import Bulk, action
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.index_admin import create_index, drop_index
from ucphrase_index._stores.cluster.scan import search_all_shards
from ucphrase_index._stores.cluster.sources import sources_of

# A phrase that is in only one document is offered as a completion only up to this rank.
_MAX_RARE_SUGGESTION_RANK = 20_000
_BULK_LOAD_SETTINGS = {"refresh_interval": "-1", "translog.durability": "async"}


class ClusterTables:
    """A table is an alias. Each build fills a new index, and the newest complete index wins."""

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
        loading = create_index(connection, fresh, owner, mapping(kind), **_BULK_LOAD_SETTINGS)
        try:
            yield fresh
            if loading:
                connection.call("PUT", path_to(fresh, "_settings"), dict.fromkeys(loading))
            # With an async translog, the rows are not yet durable.
            if "translog.durability" in loading:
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
            # Losing to a newer build is no error: that build finished first and deleted this draft.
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
        while hits := search_all_shards(self._connection, name, body)["hits"]["hits"]:
            yield from (_row(hit["_source"]) for hit in hits)
            body |= {"search_after": hits[-1]["sort"], "size": 5000}

    def starting_with(self, name: str, prefix: str, size: int) -> list[dict[str, Any]]:
        order = [{"doc_count": "desc"}, "phrase"]
        body = {"query": {"prefix": {"phrase": prefix}}, "sort": order, "size": size}
        return [
            _row(hit["_source"])
            for hit in search_all_shards(self._connection, name, body)["hits"]["hits"]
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
    # A server holds completions in memory, and most phrases of a large vocabulary occur in only one
    # document.
    if "quality" in row and (row["doc_count"] > 1 or row["rank"] <= _MAX_RARE_SUGGESTION_RANK):
        row = {
            **row,
            "suggest": {"input": row["label"], "weight": min(row["doc_count"], 2**31 - 1)},
        }
    return action("index", Ref(index, _row_id(row["phrase"])), jsonio.dumps(row), **options)


def _row(source: dict[str, Any]) -> dict[str, Any]:
    source.pop("suggest", None)
    return source
