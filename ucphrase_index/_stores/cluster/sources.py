"""Reads documents by id: parsed, or with their `_source` exactly as it is stored."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from ucphrase_index._base import splice
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import Ref
from ucphrase_index._stores.cluster.connection import Connection, describe, path_to

T = TypeVar("T")

NOT_STRICT = "its _source is not strict JSON, so it cannot be kept to the byte; index it again"

_DOCUMENTS = re.compile(r'\s*\{\s*"docs"\s*:')


class Stored(NamedTuple):
    """A document's `_source`, as exact bytes in `data` and parsed in `values`."""

    ref: Ref  # Has no sequence number if the document does not exist.
    data: bytes = b""
    values: Any = None
    problem: str = ""
    version: int | None = None


def request_for(ref: Ref, address: str) -> dict[str, Any]:
    """Returns the entry of an `_mget` request that reads `ref` through `address`."""
    routing = {} if ref.routing is None else {"routing": ref.routing}
    return {"_index": address, "_id": ref.id, **routing}


def read_with_retries(
    connection: Connection,
    read: Callable[[], list[T]],
    problem_of: Callable[[T], str],
    expected: str = "index_not_found",
) -> list[T]:
    """Calls `read`, and retries while a shard fails.

    A problem that matches the regular expression `expected` is not retried, but left for the caller
    to handle.
    """
    for _ in connection.attempts():
        found = read()
        problems = [p for p in map(problem_of, found) if p and not re.search(expected, p)]
        if not problems:
            return found
        if "security_exception" in problems[0]:
            raise StoreError(f"Cannot read a document: {problems[0]}. See docs/platforms.md.")
    raise StoreError(f"Cannot read a document: {problems[0]}. Run again.")


def get_by_id(connection: Connection, path: str, body: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the entries of an `_mget` reply. A document whose index is gone is not `found`."""
    return read_with_retries(
        connection,
        lambda: connection.call("POST", path, body)["docs"],
        lambda doc: describe(doc["error"], 500) if "error" in doc else "",
    )


def sources_of(connection: Connection, index: str, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Returns the sources of those of `ids` that exist."""
    pages = (
        get_by_id(connection, path_to(index, "_mget"), {"ids": part}) for part in batches(ids, 200)
    )
    return [doc["_source"] for docs in pages for doc in docs if doc.get("found")]


def read_stored(connection: Connection, address: str, refs: Sequence[Ref]) -> list[Stored]:
    """Reads exact source bytes. No filter is sent, since a server reprints whatever it filters."""
    wanted = [request_for(ref, address) for ref in refs]
    reply = connection.send("POST", "/_mget", {"docs": wanted}, raw=True)
    if not reply.ok:
        connection.expect(reply, f"reading the documents of {refs[0].index_name}")
    text = splice.to_text(reply.data)
    try:
        opening = _DOCUMENTS.match(text)
        found = list(splice.objects_in(text, opening.end() if opening else 0))
    # A server accepts JSON with comments. Halving the request isolates such a document.
    except ValueError:
        if half := len(refs) // 2:
            parts = refs[:half], refs[half:]
            return [found for part in parts for found in read_stored(connection, address, part)]
        return [Stored(refs[0], problem=NOT_STRICT)]
    return [_stored(ref, text, members) for ref, (members, _) in zip(refs, found, strict=True)]


def _stored(ref: Ref, text: str, members: Sequence[splice.JsonMember]) -> Stored:
    parts = {member.name: member.value for member in members}
    if "error" in parts:
        return Stored(ref, problem=describe(parts["error"], 500))
    ref = ref._replace(seq_no=parts.get("_seq_no"), primary_term=parts.get("_primary_term"))
    if not (source := next((member for member in members if member.name == "_source"), None)):
        return Stored(ref)
    data = splice.to_bytes(text[source.after_colon : source.stop])
    return Stored(ref, data, source.value, version=parts["_version"])
