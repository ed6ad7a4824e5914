"""Reads documents by id with their `_source` exactly as it is stored."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ucphrase_index._base import splice
from ucphrase_index._stores.base import Ref
from ucphrase_index._stores.cluster.connection import Connection, describe

NOT_STRICT = "its _source is not strict JSON, so it cannot be kept to the byte; index it again"

_DOCUMENTS = re.compile(r'\s*\{\s*"docs"\s*:')


class Stored(NamedTuple):
    ref: Ref  # With no sequence number if the document is not there.
    data: bytes = b""
    values: Any = None
    problem: str = ""


def read_stored(connection: Connection, address: str, refs: Sequence[Ref]) -> list[Stored]:
    """The request has no filter of any kind, because a server prints what it filters anew."""
    wanted = [
        {"_index": address, "_id": ref.id}
        | ({} if ref.routing is None else {"routing": ref.routing})
        for ref in refs
    ]
    reply = connection.send("POST", "/_mget", {"docs": wanted}, raw=True)
    if not reply.ok:
        connection.expect(reply, f"reading the documents of {refs[0].index_name}")
    text = splice.to_text(reply.data)
    try:
        opening = _DOCUMENTS.match(text)
        found = list(splice.objects_in(text, opening.end() if opening else 0))
    except ValueError:  # A server takes JSON with comments. Halving finds the document.
        if half := len(refs) // 2:
            parts = refs[:half], refs[half:]
            return [found for part in parts for found in read_stored(connection, address, part)]
        return [Stored(refs[0], problem=NOT_STRICT)]
    return [_stored(ref, text, members) for ref, (members, _) in zip(refs, found, strict=True)]


def _stored(ref: Ref, text: str, members: Sequence[splice.Member]) -> Stored:
    parts = {member.name: member.value for member in members}
    if "error" in parts:
        return Stored(ref, problem=describe(parts["error"], 500))
    ref = ref._replace(seq_no=parts.get("_seq_no"), primary_term=parts.get("_primary_term"))
    if not (source := next((member for member in members if member.name == "_source"), None)):
        return Stored(ref)
    return Stored(ref, splice.to_bytes(text[source.after_colon : source.stop]), source.value)
