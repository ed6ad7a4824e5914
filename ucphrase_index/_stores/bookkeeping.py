"""Keeps an enrichment's language, hashes and versions out of searches that name no field.

Such a search looks in every searchable field, except those whose names begin with `_`. So these
metadata fields are made unsearchable, and the two that queries need are copied to `_` fields.
"""

from collections.abc import Mapping
from typing import Any

from ucphrase_index._stores.base import BOOKKEEPING, IndexInfo

_COPIES: dict[str, dict[str, Any]] = {
    "language": {"type": "keyword"},
    "text_hash": {"type": "keyword", "index": False},
}


def indexed_as(path: str) -> str:
    """The field to query for a path in the source: `_ucphrase_language` for `ucphrase.language`."""
    target, _, name = path.partition(".")
    return f"_{target}_{name}" if name in _COPIES else path


def enriched_query(target: str) -> dict[str, Any]:
    """Returns a query for the documents that have an enrichment.

    Where the `_` copies are not mapped, as under an index template, the query finds `recipe`
    instead.
    """
    fields = indexed_as(f"{target}.text_hash"), f"{target}.recipe"
    return {"bool": {"should": [{"exists": {"field": field}} for field in fields]}}


def exposed_fields(info: IndexInfo, target: str) -> list[str]:
    """Returns the metadata fields that a search with no field name can match in a new document."""
    paths = (f"{target}.{name}" for name in BOOKKEEPING)
    return [p for p in paths if p in info.bookkeeping and _is_searchable(info.bookkeeping[p])]


def hiding_mapping(info: IndexInfo, target: str) -> dict[str, Any]:
    """Returns the top-level properties that hide the metadata of an already mapped target.

    The result is empty if the mapping needs no change.
    """
    properties, changed = {}, {}
    for name in BOOKKEEPING:
        if (current := info.bookkeeping.get(path := f"{target}.{name}")) is None:
            continue
        wanted = dict(current)
        # A field cannot be made unsearchable later, but a keyword can be told to skip every value.
        if _is_searchable(current) and current.get("type") == "keyword":
            wanted.setdefault("ignore_above", 0)
        if name in _COPIES and (copy := indexed_as(path)) not in current.get("copy_to", ()):
            wanted["copy_to"] = [*current.get("copy_to", ()), copy]
            properties[copy] = _COPIES[name]
        if wanted != current:
            changed[name] = wanted
    return properties | {target: {"properties": changed}} if changed else {}


def _is_searchable(definition: Mapping[str, Any]) -> bool:
    """Whether a query can match the field. Doc values are searched even without an index."""
    has_doc_values = definition.get("doc_values", definition.get("type") != "text")
    is_queryable = definition.get("index", True) or has_doc_values
    return bool(is_queryable) and definition.get("ignore_above") != 0
