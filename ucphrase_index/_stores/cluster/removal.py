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


def unset_field(
    connection: Connection, bulk: Bulk, fetch: Fetch, target: str, refs: Sequence[Ref]
) -> list[Outcome]:
    script = {"script": {"source": "ctx._source.remove(params.field)", "params": {"field": target}}}
    outcomes = bulk.send([action("update", ref, _json.dumps(script)) for ref in refs])
    if refused := _refused(outcomes):
        again = _without_script(connection, bulk, fetch, target, [refs[i] for i in refused])
        for i, outcome in zip(refused, again, strict=True):
            outcomes[i] = outcome
    return outcomes


def replace_field(
    bulk: Bulk, target: str, values: Sequence[tuple[Ref, bytes]], dropped: Mapping[str, Any]
) -> list[Outcome]:
    """Where scripts are refused, the parts that are `dropped` become null."""

    def scripted(ref: Ref, data: bytes) -> bytes:
        params = {"field": target, "value": _json.loads(data)}
        script = {"source": "ctx._source[params.field] = params.value", "params": params}
        return action("update", ref, _json.dumps({"script": script}))

    def partial(ref: Ref, data: bytes) -> bytes:
        value = _json.loads(data)
        for name, nulls in dropped.items():
            value[name] = nulls and nulls | value[name]
        return action("update", ref, _json.dumps({"doc": {target: value}}))

    outcomes = bulk.send([scripted(*value) for value in values])
    refused = _refused(outcomes)
    for i, outcome in zip(refused, bulk.send([partial(*values[i]) for i in refused]), strict=True):
        outcomes[i] = outcome
    return outcomes


def _refused(outcomes: Sequence[Outcome]) -> list[int]:
    return [i for i, o in enumerate(outcomes) if o.status is Status.FAILED and "script" in o.reason]


def _without_script(
    connection: Connection, bulk: Bulk, fetch: Fetch, target: str, refs: list[Ref]
) -> list[Outcome]:
    """Index each document again without the field; where that could change it, store null."""
    can_reindex = {}
    for name in {ref.index_name for ref in refs}:
        definition = json.dumps(connection.call("GET", path_to(name)))
        can_reindex[name] = not any(
            f'"{word}"' in definition for word in ("final_pipeline", *_VECTORS)
        )
    sources = [document.source if document else None for document in fetch(refs, View())]
    actions = []
    for ref, source in zip(refs, sources, strict=True):
        if source is None or not can_reindex[ref.index_name] or _may_be_rounded(source):
            actions.append(action("update", ref, _json.dumps({"doc": {target: None}})))
        else:
            source.pop(target, None)
            actions.append(action("index", ref, _json.dumps(source), pipeline="_none"))
    return bulk.send(actions)


def _may_be_rounded(value: Any) -> bool:
    """Whether it holds what may have been an integer too long for the JSON parser."""
    if isinstance(value, dict | list):
        return any(map(_may_be_rounded, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and abs(value) >= 2**63
