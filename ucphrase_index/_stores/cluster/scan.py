"""Reads every matching document exactly once, through expired contexts and failed shards."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import xxhash

from ucphrase_index._base.errors import BadRequestError, StoreError
from ucphrase_index._base.parallel import read_ahead
from ucphrase_index._stores.cluster.connection import Connection, Reply, UnavailableError, path_to
from ucphrase_index._stores.errors import MissingIndexError

Body = dict[str, Any]
Hits = list[dict[str, Any]]

_KEEP_ALIVE = "15m"
_INITIAL_PAGE_SIZE = 20
_MAX_PAGE_SIZE = 500
_MAX_SCROLL_PAGE_SIZE = 250
_LISTING_PAGE_SIZE = 2500  # For hits without `_source`.
_PAGE_CHARACTERS = 4_000_000


def scan_hits(connection: Connection, index: str, body: Body, readers: int) -> Iterator[Hits]:
    """Yields pages of hits.

    A cursor is lost with its search context, so after a fault the scan starts again. It skips the
    hits already delivered, whose hashes are kept in a temporary file.
    """
    # A point in time slices by position in the index, on which two workers' scans would disagree. A
    # scroll slices by id.
    pager = _point_in_time if connection.has_point_in_time and "slice" not in body else _scroll
    with tempfile.TemporaryFile() as log:
        attempts, failure = connection.attempts(), None
        while next(attempts, None) is not None:
            log.flush()
            seen = np.memmap(log, np.uint64, "r+") if log.tell() else np.zeros(1, np.uint64)
            seen.sort()
            log.seek(0, 2)
            try:
                for hits in pager(connection, index, body, readers):
                    hashes = np.array([_identity(hit) for hit in hits], np.uint64)
                    fresh = seen[np.searchsorted(seen, hashes).clip(max=len(seen) - 1)] != hashes
                    if fresh.any():
                        log.write(hashes[fresh].tobytes())
                        # Progress was made, so the retries start afresh.
                        attempts = connection.attempts()
                        next(attempts)
                        yield [hit for hit, is_new in zip(hits, fresh, strict=True) if is_new]
                return
            except UnavailableError as error:
                failure = error
        assert failure is not None
        raise failure


def search_all_shards(
    connection: Connection, index: str, body: dict[str, Any], **params: Any
) -> Any:
    """Runs one search, and retries until every shard has answered."""
    for _ in connection.attempts():
        try:
            reply = connection.send_once("POST", path_to(index, "_search"), body, **params)
            return _complete_page(connection, reply)
        except UnavailableError as error:
            failure = error
    raise failure


def _complete_page(connection: Connection, reply: Reply) -> Any:
    """Returns the reply's body. Raises `UnavailableError` if a retry might get a complete page."""
    lost = "search_context_missing" in reply.problem or "No search context" in reply.problem
    if (
        lost
        or reply.status >= 500
        or (reply.status == 404 and "index_not_found" not in reply.problem)
    ):
        raise UnavailableError(f"A search kept failing: {reply.problem}. Run again to do the rest.")
    if "index_not_found" in reply.problem:
        raise MissingIndexError(reply.body["error"].get("index", "?"))
    if reply.status == 400:
        raise BadRequestError(f"The cluster rejected the search: {reply.problem}. Check the query.")
    page = connection.expect(reply, "a search")
    shards = page.get("_shards", {})
    if (
        page.get("timed_out")
        or shards.get("failed")
        or shards.get("successful", 0) < shards.get("total", 0)
    ):
        causes = [failure.get("reason") for failure in shards.get("failures", [])] or [None]
        raise UnavailableError(
            f"Some shards kept failing or timing out: {Reply(500, {'error': causes[0]}).problem}. "
            "Check the cluster's health, then run again to do the rest."
        )
    return page


def _point_in_time(connection: Connection, index: str, body: Body, readers: int) -> Iterator[Hits]:
    elastic = connection.is_elasticsearch
    endpoint = "_pit" if elastic else "_search/point_in_time"
    strict: dict[str, Any] = {} if elastic else {"allow_partial_pit_creation": "false"}
    reply = connection.send_once("POST", path_to(index, endpoint), keep_alive=_KEEP_ALIVE, **strict)
    if reply.status == 403:  # On OpenSearch, a role may lack the point-in-time permissions.
        yield from _scroll(connection, index, body, readers)
        return
    pit = {
        "id": _complete_page(connection, reply)["id" if elastic else "pit_id"],
        "keep_alive": _KEEP_ALIVE,
    }

    def pages(part: Body) -> Iterator[Hits]:
        request = {**part, "pit": pit, "sort": [{"_shard_doc": "asc"}], "size": _INITIAL_PAGE_SIZE}
        request["track_total_hits"] = False
        while True:
            page = _complete_page(connection, connection.send("POST", "/_search", request))
            pit["id"] = page.get("pit_id", pit["id"])
            if not (hits := page["hits"]["hits"]):
                return
            request |= {"search_after": hits[-1]["sort"], "size": _page_size(hits)}
            yield hits

    try:
        yield from _in_slices(pages, body, readers)
    finally:
        with suppress(StoreError):
            closing = {"id": pit["id"]} if elastic else {"pit_id": [pit["id"]]}
            connection.send_once("DELETE", f"/{endpoint}", closing)


def _scroll(connection: Connection, index: str, body: Body, readers: int) -> Iterator[Hits]:
    if not connection.may_clear_scrolls:
        raise StoreError(
            "These credentials may not close a scroll, which would stay open on the cluster. "
            "Grant the cluster permission indices:data/read/scroll*, as docs/platforms.md shows."
        )
    # A scroll's page size is fixed, so look at the documents' length first.
    probe = {key: body[key] for key in ("query", "_source")} | {"size": _INITIAL_PAGE_SIZE}
    first = search_all_shards(connection, index, probe | {"track_total_hits": False})["hits"][
        "hits"
    ]
    size = _page_size(first) if first else _INITIAL_PAGE_SIZE
    size = min(size, _MAX_SCROLL_PAGE_SIZE) if body["_source"] else size

    def pages(part: Body) -> Iterator[Hits]:
        # A scroll moves on even when its answer is lost, so no request here may be repeated.
        request, cursor = {**part, "sort": ["_doc"], "size": size}, None
        reply = connection.send_once("POST", path_to(index, "_search"), request, scroll=_KEEP_ALIVE)
        try:
            while True:
                cursor = reply.body.get("_scroll_id", cursor) if reply.ok else cursor
                if not (hits := _complete_page(connection, reply)["hits"]["hits"]):
                    return
                yield hits
                following = {"scroll": _KEEP_ALIVE, "scroll_id": cursor}
                reply = connection.send_once("POST", "/_search/scroll", following)
        finally:
            if cursor:
                with suppress(StoreError):
                    connection.send_once("DELETE", "/_search/scroll", {"scroll_id": [cursor]})

    return _in_slices(pages, body, readers)


def _in_slices(pages: Callable[[Body], Iterator[Hits]], body: Body, readers: int) -> Iterator[Hits]:
    if readers == 1 or "slice" in body:
        return pages(body)
    return read_ahead([pages(body | {"slice": {"id": n, "max": readers}}) for n in range(readers)])


def _page_size(hits: Hits) -> int:
    """Returns a page size that is smaller for longer documents, so that memory stays bounded."""
    if "_source" not in hits[0]:
        return _LISTING_PAGE_SIZE
    sample = hits[:: max(1, len(hits) // 10)]
    size = sum(len(repr(hit.get("_source"))) for hit in sample) // len(sample)
    return max(1, min(_MAX_PAGE_SIZE, _PAGE_CHARACTERS // size))


def _identity(hit: dict[str, Any]) -> int:
    name = f"{hit['_index']}\0{hit['_id']}\0{hit.get('_routing')}"
    return xxhash.xxh3_64_intdigest(name.encode(errors="surrogatepass"))
