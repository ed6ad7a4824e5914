"""The `Store` implementation on Elasticsearch 8 and 9 and OpenSearch 2 and 3."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import (
    UNGUARDED,
    Document,
    Found,
    Guard,
    IndexInfo,
    Outcome,
    Pages,
    Ref,
    Search,
    Selection,
    View,
    enrichment_mapping,
    listing_of,
    mapping,
    with_sources,
)
from ucphrase_index._stores.bookkeeping import exposed_fields, hiding_mapping
from ucphrase_index._stores.cluster import queries
from ucphrase_index._stores.cluster.bulk import Bulk, IndexRequest, action
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.counts import ClusterCounts
from ucphrase_index._stores.cluster.editing import Editor
from ucphrase_index._stores.cluster.index_admin import create_index, drop_index
from ucphrase_index._stores.cluster.indices import describe_indices
from ucphrase_index._stores.cluster.pins import PIN_PREFIX
from ucphrase_index._stores.cluster.scan import scan_hits, search_all_shards
from ucphrase_index._stores.cluster.sources import get_by_id, request_for
from ucphrase_index._stores.cluster.state import STATE_INDEX, ClusterState
from ucphrase_index._stores.cluster.tables import ClusterTables

_OWN_PRIVILEGES = ["read", "write", "manage"]  # Needed on the indices that this package makes.
_SAMPLE_PAGE_SIZE = 100


class ClusterStore:
    def __init__(self, connection: Connection, options: StoreOptions | None = None) -> None:
        self.connection, self.options = connection, options
        self._bulk = Bulk(connection)
        self._editor = Editor(connection, self._bulk)
        self.tables = ClusterTables(connection, self._bulk)
        self.counts = ClusterCounts(connection)
        self.state = ClusterState(connection, self._bulk)
        self._allows_patterns: bool | None = None

    @property
    def strain(self) -> int:
        return self.connection.strain

    def close(self) -> None:
        self.connection.close()

    def describe(self, index: str) -> list[IndexInfo]:
        return [
            replace(info, aliases={k: v for k, v in info.aliases.items() if not _is_pin(k)})
            for info in describe_indices(self.connection, index)
        ]

    def check_access(
        self, indices: Sequence[IndexInfo], to_create: Sequence[str], probe: bool
    ) -> None:
        if self.connection.is_elasticsearch:
            wanted = [{"names": [STATE_INDEX, *to_create], "privileges": _OWN_PRIVILEGES}]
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
                    "docs/platforms.md has a role that is enough."
                )
        for info in indices:
            self._editor.check_versions(info)
        for info in indices if probe else ():
            self._editor.probe(info.name)

    def create(
        self,
        index: str,
        owner: Mapping[str, Any] | None = None,
        lax_date: str | None = None,
        other_dates: bool = True,
    ) -> None:
        dates: dict[str, Any] = {} if other_dates else {"date_detection": False}
        if lax_date:
            dates["properties"] = {lax_date: {"type": "date", "ignore_malformed": True}}
        create_index(self.connection, index, owner, mapping("side-index") if owner else dates)

    def drop(self, index: str) -> None:
        drop_index(self.connection, index)

    def prepare(
        self, info: IndexInfo, target: str, nested_spans: bool, types: Iterable[str] = ()
    ) -> None:
        if unmapped := _unmapped(enrichment_mapping(nested_spans, types), target, info):
            self._add_to_mapping(info, target, {target: unmapped})
        # A side index's documents are not written again, so they would lack the `_` copies that
        # hiding its metadata fields relies on.
        if info.owner and exposed_fields(info, target):
            return
        for mapped in describe_indices(self.connection, info.name):
            if hiding := hiding_mapping(mapped, target):
                self._add_to_mapping(info, target, hiding)

    def _add_to_mapping(self, info: IndexInfo, target: str, properties: dict[str, Any]) -> None:
        body = {"properties": properties}
        reply = self.connection.send("PUT", path_to(info.name, "_mapping"), body)
        self.connection.expect(reply, f"adding the field {target} to the mapping of {info.name}")

    def count(self, selection: Selection) -> int:
        body = {"query": queries.selection_query(selection), "size": 0, "track_total_hits": True}
        return int(self._search(selection, body)["hits"]["total"]["value"])

    def scan(self, selection: Selection, view: View, readers: int = 1) -> Pages:
        # A server cannot choose by a hash of the id, so a sample is listed first and then read.
        scanned = listing_of(view) if selection.share < 1 else view
        index, body = queries.expression(selection.index), queries.scan_body(selection, scanned)
        for hits in scan_hits(self.connection, index, body, readers):
            page = selection.sample_of([queries.to_document(hit, scanned) for hit in hits])
            if scanned == view:
                yield from filter(None, [page])
            else:
                yield from (
                    with_sources(self, part, view) for part in batches(page, _SAMPLE_PAGE_SIZE)
                )

    def checkpoint(self, indices: Sequence[IndexInfo]) -> dict[str, int]:
        body = {
            "size": 1,
            "sort": [{"_seq_no": "desc"}],
            "_source": False,
            "track_total_hits": False,
        }
        seq_nos = {}
        for name, info, shard in self._shards(indices):
            hits = search_all_shards(self.connection, info.name, body, preference=shard)["hits"][
                "hits"
            ]
            seq_nos[name] = hits[0]["sort"][0] if hits else -1
        return seq_nos

    def changes(
        self,
        selection: Selection,
        indices: Sequence[IndexInfo],
        after: Mapping[str, int],
        view: View,
    ) -> Pages:
        if unnumbered := tuple(info.name for info in indices if not info.has_sequence_numbers):
            yield from self.scan(replace(selection, within=unnumbered), view)
        request = {
            **queries.view_body(view),
            "size": 200,
            "sort": ["_seq_no"],
            "track_total_hits": False,
        }
        for name, info, shard in self._shards(indices):
            last = after.get(name, -1)
            while True:
                newer: list[Any] = [
                    {"term": {"_index": info.name}},
                    {"range": {"_seq_no": {"gt": last}}},
                ]
                request["query"] = queries.viewed_query(selection, view, *newer)
                # Search by the user's name for the index, which may be an alias with a filter.
                hits = self._search(selection, request, preference=shard)["hits"]["hits"]
                if not hits:
                    break
                last = hits[-1]["_seq_no"]
                yield [queries.to_document(hit, view) for hit in hits]

    def fetch(self, refs: Sequence[Ref], view: View) -> list[Document | None]:
        # A read by id cannot tell which facets are indexed.
        paths, view = queries.source_filter(view), replace(view, facets=())
        documents: list[Document | None] = []
        for part in batches(refs, 500):
            wanted = [request_for(ref, ref.index_name) | {"_source": paths} for ref in part]
            docs = get_by_id(self.connection, "/_mget", {"docs": wanted})
            documents += [queries.to_document(d, view) if d.get("found") else None for d in docs]
        return documents

    def put(self, records: Sequence[tuple[Ref, bytes]]) -> list[Outcome]:
        return self._bulk.index([IndexRequest(*record) for record in records])

    def update(
        self, target: str, values: Sequence[tuple[Ref, bytes]], guard: Guard = UNGUARDED
    ) -> list[Outcome]:
        return self._editor.edit(target, values, guard)

    def unset(self, target: str, refs: Sequence[Ref], guard: Guard = UNGUARDED) -> list[Outcome]:
        return self._editor.edit(target, [(ref, None) for ref in refs], guard)

    def release(self, index: str) -> None:
        """Removes the index's pins, even a killed run's. After an error, a later run does so."""
        with suppress(StoreError):
            reply = self.connection.send_once("GET", path_to(queries.expression(index), "_alias"))
            found = reply.body.items() if reply.ok else ()
            self._editor.pins.remove(
                (name, alias)
                for name, entry in found
                for alias in entry["aliases"]
                if _is_pin(alias)
            )

    def delete(self, refs: Sequence[Ref]) -> list[Outcome]:
        return self._bulk.send([action("delete", ref) for ref in refs])

    def refresh(self, index: str) -> None:
        if not self.connection.send("POST", path_to(queries.expression(index), "_refresh")).ok:
            time.sleep(1.1)  # The refresh was refused, so wait out the default interval.

    def search(self, selection: Selection, search: Search) -> Found:
        page = self._search(selection, queries.search_body(selection, search))
        counted = {
            name: [(bucket["key"], bucket["doc_count"]) for bucket in found["buckets"]]
            for name, found in page.get("aggregations", {}).items()
        }
        return Found(
            page["hits"].get("total", {}).get("value", 0),
            [queries.to_document(hit, View()) for hit in page["hits"]["hits"]],
            counted.get("facets", []),
            {name: counted.get(f"type{n}", []) for n, name in enumerate(search.type_facets)},
            [hit.get("_score") or 0 for hit in page["hits"]["hits"]],
        )

    @property
    def bm25_factor(self) -> float:
        return 1 if self.connection.opensearch_version >= (3, 0) else 2.2

    def allows_patterns(self, selection: Selection, field: str) -> bool:
        if self._allows_patterns is None:
            path = path_to(queries.expression(selection.index), "_search")
            reply = self.connection.send(
                "POST", path, {"size": 0, "query": {"regexp": {field: "-"}}}
            )
            self._allows_patterns = "allow_expensive_queries" not in str(reply.body)
        return self._allows_patterns

    def _shards(self, indices: Sequence[IndexInfo]) -> Iterator[tuple[str, IndexInfo, str]]:
        """Yields the checkpoint key, index and `preference` of each shard with sequence numbers."""
        nothing = {"size": 0, "track_total_hits": False}
        for info in (info for info in indices if info.has_sequence_numbers):
            count = (
                info.shards
                or search_all_shards(self.connection, info.name, nothing)["_shards"]["total"]
            )
            for number in range(count):
                yield f"{info.uuid or info.name}/{number}", info, f"_shards:{number}"

    def _search(self, selection: Selection, body: dict[str, Any], **params: Any) -> Any:
        return search_all_shards(
            self.connection, queries.expression(selection.index), body, **params
        )


def _unmapped(definition: dict[str, Any], path: str, info: IndexInfo) -> dict[str, Any] | None:
    """Returns the part of `definition` that the index lacks. Mapped fields cannot change."""
    if path not in info.fields:
        return definition
    if info.fields[path] != "object" or definition["type"] != "object":
        return None
    inner = definition.get("properties", {})
    lacking = {k: part for k in inner if (part := _unmapped(inner[k], f"{path}.{k}", info))}
    return definition | {"properties": lacking} if lacking else None


def _is_pin(alias: str) -> bool:
    return alias.startswith(PIN_PREFIX)
