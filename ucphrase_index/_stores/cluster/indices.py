"""Reads a cluster's mappings and settings for what would make an update fail or do harm."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._stores.base import BOOKKEEPING, IndexInfo
from ucphrase_index._stores.cluster.connection import Connection, path_to
from ucphrase_index._stores.cluster.dynamic import dynamic_objects
from ucphrase_index._stores.cluster.queries import expression
from ucphrase_index._stores.errors import NotNowError

_BLOCKS = ("write", "read_only", "read_only_allow_delete")
# Index modes that store `_source`. The other modes synthesise it.
_STORING_MODES = ("standard", "lookup", "vectordb_document")
_VECTORS = {"dense_vector", "sparse_vector", "rank_vectors"}
# The Elasticsearch index versions from which embeddings are kept out of `_source` by default.
_VECTORS_EXCLUDED_VERSION = 9_035_000
_SEMANTIC_TEXT_EXCLUDED_VERSION = 8_524_000
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_MIN_TOMBSTONE_SECONDS = 10


def describe_indices(connection: Connection, index: str) -> list[IndexInfo]:
    reply = connection.send("GET", path_to(expression(index)), flat_settings="true")
    if "index_not_found" in reply.problem:
        return []
    found = connection.expect(reply, f"reading the index {index}")
    if not all(isinstance(entry, dict) and "settings" in entry for entry in found.values()):
        raise StoreError(f"{connection.name} has no index called '{index}'. Check the name.")
    if closed := [n for n in found if "index.verified_before_close" in found[n]["settings"]]:
        raise NotNowError(f"The index {closed[0]} is closed. Open it, or leave it out.")
    return [index_info(name, found[name]) for name in sorted(found)]


def index_info(name: str, definition: Mapping[str, Any]) -> IndexInfo:
    """Reads one index's entry in the reply to `GET /index?flat_settings=true`."""
    mappings, settings = definition.get("mappings", {}), definition["settings"]
    definitions = dict(_definitions(mappings, ""))
    fields = {path: field.get("type", "object") for path, field in definitions.items()}
    derived = {path for path, kind in fields.items() if kind == "alias"}
    derived.update(mappings.get("runtime", ()))
    for path, field in definitions.items():
        derived.update(f"{path}.{sub}" for sub in field.get("fields", ()))
        copies = field.get("copy_to", ())
        derived.update([copies] if isinstance(copies, str) else copies)
    multi_fields = (sub for f in definitions.values() for sub in f.get("fields", {}).values())
    types = {*fields.values(), *(sub["type"] for sub in multi_fields)}
    source, is_stream = mappings.get("_source", {}), "data_stream" in definition
    unreadable = "its _source is disabled, so there is no text to read"
    return IndexInfo(
        name,
        fields,
        frozenset(derived),
        unreadable
        if source.get("enabled") is False or _source_mode(source, settings) == "disabled"
        else None,
        _unwritable(source, settings, is_stream),
        mappings.get("_meta", {}).get("ucphrase_index"),
        settings.get("index.uuid", ""),
        int(settings.get("index.number_of_shards", 0)),
        _pipeline(settings, "default"),
        next((f"index.blocks.{b} is on" for b in _BLOCKS if _is_on(settings, f"blocks.{b}")), None),
        needs_partial=_needs_partial(types, settings),
        needs_sequence_guard=is_stream,
        tombstone_seconds=_tombstone_seconds(settings),
        has_semantic_text="semantic_text" in types,
        has_sequence_numbers=_has_sequence_numbers(settings),
        dynamic_objects=frozenset(dynamic_objects(mappings)),
        is_disabled=mappings.get("enabled") is False,
        uncountable=frozenset(
            path
            for path, field in definitions.items()
            if False in (field.get("enabled"), field.get("doc_values"))
        ),
        aliases={k: alias.get("filter") for k, alias in definition.get("aliases", {}).items()},
        bookkeeping={k: v for k, v in definitions.items() if k.partition(".")[2] in BOOKKEEPING},
    )


def _definitions(parent: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, field in parent.get("properties", {}).items():
        yield prefix + name, field
        yield from _definitions(field, f"{prefix}{name}.")


def _is_on(settings: Mapping[str, Any], name: str, default: bool = False) -> bool:
    return str(settings.get(f"index.{name}", default)).lower() == "true"


def _pipeline(settings: Mapping[str, Any], kind: str) -> str | None:
    name: str | None = settings.get(f"index.{kind}_pipeline")
    return None if name == "_none" else name


def _mode(settings: Mapping[str, Any]) -> str:
    return str(settings.get("index.mode", "standard")).lower()


def _source_mode(source: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    implied = "stored" if _mode(settings) in _STORING_MODES else "synthetic"
    return str(settings.get("index.mapping.source.mode") or source.get("mode") or implied).lower()


def _has_sequence_numbers(settings: Mapping[str, Any]) -> bool:
    """Recent time-series and columnar indices lack sequence numbers, and no setting says so."""
    is_usual = _mode(settings) in (*_STORING_MODES, "logsdb")
    return not _is_on(settings, "disable_sequence_numbers", not is_usual)


def _tombstone_seconds(settings: Mapping[str, Any]) -> float:
    duration = re.match(r"(-?\d+)\s*(\w*)", settings.get("index.gc_deletes", "60s").lower())
    assert duration
    return int(duration[1]) * (0.001 if duration[2] == "ms" else _SECONDS.get(duration[2], 0))


def _unwritable(
    source: Mapping[str, Any], settings: Mapping[str, Any], is_stream: bool
) -> str | None:
    if source.get("includes") or source.get("excludes"):
        return (
            "its _source is pruned (includes or excludes), so an update would erase the fields "
            "left out"
        )
    if _source_mode(source, settings) != "stored" or _is_on(settings, "derived_source.enabled"):
        return "its _source is synthetic, so an update would rewrite values and could shift offsets"
    if _mode(settings) == "time_series":
        return "it is a time-series index, which takes no updates"
    if _is_on(settings, "append_only.enabled"):
        return "it takes no guarded updates (index.append_only.enabled)"
    if not _has_sequence_numbers(settings):
        return "it takes no guarded updates (index.disable_sequence_numbers)"
    if not is_stream and _tombstone_seconds(settings) < _MIN_TOMBSTONE_SECONDS:
        return (
            f"its index.gc_deletes is under {_MIN_TOMBSTONE_SECONDS} seconds, so a write could "
            "bring back a document that was just deleted"
        )
    return None


def _needs_partial(types: set[str], settings: Mapping[str, Any]) -> str | None:
    # A platform that hides the index version is taken to be recent.
    version = int(settings.get("index.version.created", _VECTORS_EXCLUDED_VERSION))
    if _pipeline(settings, "final"):
        return "its index's final pipeline would run again"
    is_excluded = _is_on(
        settings, "mapping.exclude_source_vectors", version >= _VECTORS_EXCLUDED_VERSION
    )
    if (types & _VECTORS and is_excluded) or (
        "knn_vector" in types and _is_on(settings, "knn.derived_source.enabled")
    ):
        return "its index keeps vectors out of _source"
    # The legacy semantic_text format keeps embeddings in `_source`, and may refuse partial updates.
    is_old = _is_on(
        settings,
        "mapping.semantic_text.use_legacy_format",
        version < _SEMANTIC_TEXT_EXCLUDED_VERSION,
    )
    if ("semantic_text" in types and not is_old) or "semantic" in types:
        return "its semantic field's embeddings would be made again"
    return None
