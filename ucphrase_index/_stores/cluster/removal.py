"""Removes a field, or parts of one. A partial update cannot: it only sets them to null."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ucphrase_index import _json
from ucphrase_index._stores.base import Document, Outcome, Ref, Status, View
from ucphrase_index._stores.cluster.bulk import Bulk, action
from ucphrase_index._stores.cluster.connection import Connection, path_to

Fetch = Callable[[Sequence[Ref], View], list[Document | None]]

_VECTORS = ("dense_vector", "sparse_vector", "knn_vector", "semantic_text", "rank_vectors")


def replace_field(
    connection: Connection,
    bulk: Bulk,
    fetch: Fetch,
    target: str,
    values: Sequence[tuple[Ref, Any]],
    dropped: Mapping[str, Any] | None = None,
) -> list[Outcome]:
    """A value of None removes the field. `dropped` is as for `Store.update`."""
    outcomes = bulk.send([action("update", ref, _script(target, value)) for ref, value in values])
    refused = [
        i for i, o in enumerate(outcomes) if o.status is Status.FAILED and "script" in o.reason
    ]
    if refused:
        again = _without_script(connection, fetch, target, [values[i] for i in refused], dropped)
        for i, outcome in zip(refused, bulk.send(again), strict=True):
            outcomes[i] = outcome
    return outcomes


def _script(target: str, value: Any) -> bytes:
    source = "ctx._source.remove(params.field)"
    params = {"field": target}
    if value is not None:
        source, params["value"] = "ctx._source[params.field] = params.value", value
    return _json.dumps({"script": {"source": source, "params": params}})


def _without_script(
    connection: Connection,
    fetch: Fetch,
    target: str,
    values: Sequence[tuple[Ref, Any]],
    dropped: Mapping[str, Any] | None,
) -> list[bytes]:
    """Index each document again; where that could change it, store null for what should go."""
    can_reindex, refs = {}, [ref for ref, _ in values]
    for name in {ref.index_name for ref in refs}:
        definition = json.dumps(connection.call("GET", path_to(name)))
        can_reindex[name] = not any(
            f'"{word}"' in definition for word in ("final_pipeline", *_VECTORS)
        )
    sources = [document.source if document else None for document in fetch(refs, View())]
    actions = []
    for (ref, value), source in zip(values, sources, strict=True):
        if source is None or not can_reindex[ref.index_name] or _may_be_rounded(source):
            for name, nulls in (dropped or {}).items():
                value = value | {name: nulls and nulls | value[name]}
            actions.append(action("update", ref, _json.dumps({"doc": {target: value}})))
        else:
            source.pop(target, None)
            source |= {} if value is None else {target: value}
            actions.append(action("index", ref, _json.dumps(source), pipeline="_none"))
    return actions


def _may_be_rounded(value: Any) -> bool:
    """Whether it holds what may have been an integer too long for the JSON parser."""
    if isinstance(value, dict | list):
        return any(map(_may_be_rounded, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and abs(value) >= 2**63
