"""The store contract on Elasticsearch 8 and 9 and OpenSearch 2 and 3."""

import secrets
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ucphrase_index import _json
from ucphrase_index._errors import StoreError
from ucphrase_index._parallel import batches
from ucphrase_index._stores.base import (
    Document,
    Found,
    IndexInfo,
    Outcome,
    Ref,
    Search,
    Selection,
    View,
    enrichment_mapping,
    mapping,
)
from ucphrase_index._stores.cluster import queries
from ucphrase_index._stores.cluster.bulk import Bulk, action
from ucphrase_index._stores.cluster.connection import Connection, describe, path_to
from ucphrase_index._stores.cluster.counts import ClusterCounts
from ucphrase_index._stores.cluster.indices import index_info
from ucphrase_index._stores.cluster.own import (
    STATE_INDEX,
    ClusterState,
    ClusterTables,
    create_index,
    drop_index,
)
from ucphrase_index._stores.cluster.removal import replace_field
from ucphrase_index._stores.cluster.scan import scan_hits, whole_search

_OWN_PRIVILEGES = ["read", "write", "manage"]


class ClusterStore:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._bulk = Bulk(connection)
        self.tables = ClusterTables(connection, self._bulk)
        self.counts = ClusterCounts(connection)
        self.state = ClusterState(connection, self._bulk)

    def close(self) -> None:
        self.connection.close()

    def describe(self, index: str) -> list[IndexInfo]:
        reply = self.connection.send(
            "GET", path_to(queries.expression(index)), flat_settings="true"
        )
        if "index_not_found" in reply.problem:
            return []
        found = self.connection.expect(reply, f"reading the index {index}")
        if not all(isinstance(entry, dict) and "settings" in entry for entry in found.values()):
            raise StoreError(
                f"{self.connection.name} has no index called '{index}'. Check the name."
            )
        if closed := [n for n in found if "index.verified_before_close" in found[n]["settings"]]:
            raise StoreError(f"The index {closed[0]} is closed. Open it, or leave it out.")
        return [
            index_info(n, found[n].get("mappings", {}), found[n]["settings"]) for n in sorted(found)
        ]

    def check_access(self, indices: Sequence[IndexInfo], own: Sequence[str], probe: bool) -> None:
        if self.connection.is_elasticsearch:
            wanted = [{"names": [STATE_INDEX, *own], "privileges": _OWN_PRIVILEGES}]
            # A data stream's privileges are not reported under its backing indices' names.
            if plain := [info.name for info in indices if not info.name.startswith(".ds-")]:
                wanted.append({"names": plain, "privileges": ["index"]})
            reply = self.connection.send(
                "POST", "/_security/user/_has_privileges", {"index": wanted}
            )
            missing = [
                f"{privilege} on {name}"
                for name, granted in (reply.body["index"] if reply.ok else {}).items()
                for privilege in granted
                if not granted[privilege]
            ]
            if missing:
                raise StoreError(
                    f"These credentials lack the privileges: {', '.join(missing)}. "
                    "docs/operations.md has a role that is enough."
                )
        if probe:  # An update of a document that cannot exist changes nothing, but can be denied.
            refs = [Ref(info.name, secrets.token_hex(16), "probe", 0, 1) for info in indices]
            self._bulk.send([action("update", ref, b'{"doc":{}}') for ref in refs])

    def create(
        self, index: str, owner: Mapping[str, Any] | None = None, lax_date: str | None = None
    ) -> None:
        dates = (
            {"properties": {lax_date: {"type": "date", "ignore_malformed": True}}}
            if lax_date
            else {}
        )
        create_index(self.connection, index, owner, mapping("side-index") if owner else dates)

    def drop(self, index: str) -> None:
        drop_index(self.connection, index)

    def prepare(
        self, info: IndexInfo, target: str, nested_spans: bool, types: Iterable[str] = ()
    ) -> None:
        if unmapped := _unmapped(enrichment_mapping(nested_spans, types), target, info):
            body = {"properties": {target: unmapped}}
            reply = self.connection.send("PUT", path_to(info.name, "_mapping"), body)
            self.connection.expect(
                reply, f"adding the field {target} to the mapping of {info.name}"
            )

    def count(self, selection: Selection) -> int:
        body = {"query": queries.selection_query(selection), "size": 0, "track_total_hits": True}
        return int(self._search(selection, body)["hits"]["total"]["value"])

    def scan(self, selection: Selection, view: View, readers: int = 1) -> Iterator[list[Document]]:
        index, body = queries.expression(selection.index), queries.scan_body(selection, view)
        for hits in scan_hits(self.connection, index, body, readers):
            yield [queries.to_document(hit, view) for hit in hits]

    def checkpoint(self, indices: Sequence[IndexInfo]) -> dict[str, int]:
        body = {
            "size": 1,
            "sort": [{"_seq_no": "desc"}],
            "_source": False,
            "track_total_hits": False,
        }
        marks = {}
        for name, info, shard in _shards(indices):
            hits = whole_search(self.connection, info.name, body, preference=shard)["hits"]["hits"]
            marks[name] = hits[0]["sort"][0] if hits else -1
        return marks

    def changes(
        self,
        selection: Selection,
        indices: Sequence[IndexInfo],
        after: Mapping[str, int],
        view: View,
    ) -> Iterator[list[Document]]:
        request = {
            **queries.view_body(view),
            "size": 200,
            "sort": ["_seq_no"],
            "track_total_hits": False,
        }
        for name, info, shard in _shards(indices):
            last = after.get(name, -1)
            while True:
                newer: list[Any] = [
                    {"term": {"_index": info.name}},
                    {"range": {"_seq_no": {"gt": last}}},
                ]
                request["query"] = queries.selection_query(selection, *newer)
                # Search by the user's name for the index, which may be an alias with a filter.
                hits = self._search(selection, request, preference=shard)["hits"]["hits"]
                if not hits:
                    break
                last = hits[-1]["_seq_no"]
                yield [queries.to_document(hit, view) for hit in hits]

    def fetch(self, refs: Sequence[Ref], view: View) -> list[Document | None]:
        paths = queries.source_filter(view)
        documents: list[Document | None] = []
        for part in batches(refs, 100):
            wanted = [
                {"_index": ref.index_name, "_id": ref.id, "_source": paths}
                | ({} if ref.routing is None else {"routing": ref.routing})
                for ref in part
            ]
            for _ in self.connection.attempts():
                docs = self.connection.call("POST", "/_mget", {"docs": wanted})["docs"]
                errors = [describe(doc["error"], 500) for doc in docs if "error" in doc]
                if not (errors := [error for error in errors if "index_not_found" not in error]):
                    break
            else:
                raise StoreError(f"Cannot read a document again: {errors[0]}. Run again.")
            documents += [queries.to_document(d, view) if d.get("found") else None for d in docs]
        return documents

    def put(self, records: Sequence[tuple[Ref, bytes]]) -> list[Outcome]:
        return self._bulk.send([action("index", ref, source) for ref, source in records])

    def update(
        self,
        target: str,
        values: Sequence[tuple[Ref, bytes]],
        dropped: Mapping[str, Any] | None = None,
    ) -> list[Outcome]:
        if unguarded := [ref for ref, _ in values if ref.seq_no is None]:
            raise StoreError(f"{unguarded[0].index_name} has no sequence numbers. Use --dest.")
        if dropped:
            whole = [(ref, _json.loads(value)) for ref, value in values]
            return replace_field(self.connection, self._bulk, self.fetch, target, whole, dropped)
        name = _json.dumps(target)
        return self._bulk.send(
            [action("update", ref, b'{"doc":{%b:%b}}' % (name, value)) for ref, value in values]
        )

    def unset(self, target: str, refs: Sequence[Ref]) -> list[Outcome]:
        nothing = [(ref, None) for ref in refs]
        return replace_field(self.connection, self._bulk, self.fetch, target, nothing)

    def delete(self, refs: Sequence[Ref]) -> list[Outcome]:
        return self._bulk.send([action("delete", ref) for ref in refs])

    def refresh(self, index: str) -> None:
        if not self.connection.send("POST", path_to(queries.expression(index), "_refresh")).ok:
            time.sleep(1.1)  # Not permitted: wait out the usual refresh interval.

    def search(self, selection: Selection, search: Search) -> Found:
        page = self._search(selection, queries.search_body(selection, search))
        counted = {
            name: [(bucket["key"], bucket["doc_count"]) for bucket in found["buckets"]]
            for name, found in page.get("aggregations", {}).items()
        }
        return Found(
            page["hits"]["total"]["value"],
            [queries.to_document(hit, View()) for hit in page["hits"]["hits"]],
            counted.get("facets", []),
            {name: counted.get(f"type{n}", []) for n, name in enumerate(search.type_facets)},
        )

    def _search(self, selection: Selection, body: dict[str, Any], **params: Any) -> Any:
        return whole_search(self.connection, queries.expression(selection.index), body, **params)


def _unmapped(definition: dict[str, Any], path: str, info: IndexInfo) -> dict[str, Any] | None:
    """The part of `definition` that the index lacks. What is mapped already cannot change."""
    if path not in info.fields:
        return definition
    if info.fields[path] != "object" or definition["type"] != "object":
        return None
    inner = definition.get("properties", {})
    lacking = {k: part for k in inner if (part := _unmapped(inner[k], f"{path}.{k}", info))}
    return definition | {"properties": lacking} if lacking else None


def _shards(indices: Sequence[IndexInfo]) -> Iterator[tuple[str, IndexInfo, str]]:
    for info in indices:
        for number in range(info.shards):
            yield f"{info.uuid}/{number}", info, f"_shards:{number}"
