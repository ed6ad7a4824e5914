"""Finds a field that writing a document again would add to the index's mapping.

That happens where `dynamic` has been turned on since the document was indexed. The field would
become searchable, and the type guessed for it could get the application's later writes refused.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ucphrase_index._stores.base import IndexInfo


def dynamic_objects(
    mapping: Mapping[str, Any], path: str = "", is_on: bool = True
) -> Iterator[str]:
    """Yields the paths of the objects that add new fields to the mapping. The root's is ""."""
    if mapping.get("enabled") is False or mapping.get("type", "object") not in ("object", "nested"):
        return
    if is_on := str(mapping.get("dynamic", is_on)).lower() in ("true", "runtime"):
        yield path
    for name, inner in mapping.get("properties", {}).items():
        yield from dynamic_objects(inner, f"{path}.{name}" if path else name, is_on)


def newly_mapped(info: IndexInfo, value: Any, path: str = "") -> str | None:
    """Returns the path of the first field in `value` that a write would add to the mapping.

    `value` is a document's source, or the part of the source at `path`.
    """
    if info.fields.get(path, "object") not in ("object", "nested") or path in info.uncountable:
        return None
    if isinstance(value, list):
        return next(filter(None, (newly_mapped(info, item, path) for item in value)), None)
    if isinstance(value, dict):
        paths = ((f"{path}.{name}" if path else name, inner) for name, inner in value.items())
        return next(filter(None, (newly_mapped(info, inner, at) for at, inner in paths)), None)
    if value is None or path in info.fields or path in info.derived:
        return None
    parent = path.rpartition(".")[0]
    while parent and parent not in info.fields:
        parent = parent.rpartition(".")[0]
    return path if parent in info.dynamic_objects else None
