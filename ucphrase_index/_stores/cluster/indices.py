"""Reads a cluster's mappings and settings for what would make an update fail or do harm."""

from collections.abc import Iterator, Mapping
from typing import Any

from ucphrase_index._stores.base import IndexInfo

_BLOCKS = ("write", "read_only", "read_only_allow_delete")


def index_info(name: str, mappings: Mapping[str, Any], settings: Mapping[str, Any]) -> IndexInfo:
    """`settings` are flat."""
    definitions = dict(_definitions(mappings, ""))
    fields = {path: field.get("type", "object") for path, field in definitions.items()}
    derived = {path for path, kind in fields.items() if kind == "alias"}
    derived.update(mappings.get("runtime", ()))
    for path, field in definitions.items():
        derived.update(f"{path}.{sub}" for sub in field.get("fields", ()))
        copies = field.get("copy_to", ())
        derived.update([copies] if isinstance(copies, str) else copies)
    source = mappings.get("_source", {})
    unreadable = "its _source is disabled, so there is no text to read"
    return IndexInfo(
        name,
        fields,
        frozenset(derived),
        unreadable
        if source.get("enabled") is False or _source_mode(source, settings) == "disabled"
        else None,
        _unwritable(source, settings),
        mappings.get("_meta", {}).get("ucphrase_index"),
        settings.get("index.uuid", ""),
        int(settings.get("index.number_of_shards", 1)),
        None if (pipeline := settings.get("index.default_pipeline")) == "_none" else pipeline,
    )


def _definitions(parent: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, field in parent.get("properties", {}).items():
        yield prefix + name, field
        yield from _definitions(field, f"{prefix}{name}.")


def _source_mode(source: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    # Logs and time-series indices rebuild their source unless they are told to store it.
    implied = "synthetic" if settings.get("index.mode") in ("logsdb", "time_series") else "stored"
    return str(settings.get("index.mapping.source.mode") or source.get("mode") or implied).lower()


def _unwritable(source: Mapping[str, Any], settings: Mapping[str, Any]) -> str | None:
    def is_on(setting: str) -> bool:
        return str(settings.get(f"index.{setting}")).lower() == "true"

    if source.get("includes") or source.get("excludes"):
        return (
            "its _source is pruned (includes or excludes), so an update would erase the fields "
            "left out"
        )
    if _source_mode(source, settings) == "synthetic" or is_on("derived_source.enabled"):
        return "its _source is synthetic, so an update would rewrite values and could shift offsets"
    for block in _BLOCKS:
        if is_on(f"blocks.{block}"):
            return f"it has a write block (index.blocks.{block}), which must be lifted first"
    if settings.get("index.mode") == "time_series":
        return "it is a time-series index, which takes no updates"
    for setting in ("append_only.enabled", "disable_sequence_numbers"):
        if is_on(setting):
            return f"it takes no guarded updates (index.{setting})"
    return None
