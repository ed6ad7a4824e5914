"""Finds the records in search replies, `_bulk` requests, and replies of Crossref and OpenAlex."""

from collections.abc import Iterator, Mapping
from typing import Any

from ucphrase_index._base import splice
from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic import marc, works
from ucphrase_index._formats.source import Record

_BULK_ACTIONS = ("index", "create", "update", "delete")


def path_of_records(value: Any) -> tuple[str, ...] | None:
    """Return the keys that lead to the records in a reply, or None if `value` is no known reply.

    Replies of Elasticsearch, Solr, Crossref and OpenAlex are known.
    """
    if not isinstance(value, dict):
        return None
    if isinstance(_nested_value(value, "hits", "hits"), list):
        return "hits", "hits"
    if (
        isinstance(_nested_value(value, "response", "docs"), list)
        and "numFound" in value["response"]
    ):
        return "response", "docs"
    if value.get("message-type") == "work-list" and isinstance(
        _nested_value(value, "message", "items"), list
    ):
        return "message", "items"
    if value.get("message-type") == "work" and isinstance(value.get("message"), dict):
        return ("message",)
    if isinstance(value.get("results"), list) and _nested_value(value, "meta", "count") is not None:
        return ("results",)
    return None


def is_one_record(value: Mapping[str, Any]) -> bool:
    """Whether `value` is a single search hit, OpenAlex work or MARC record."""
    return "_source" in value or works.INVERTED_ABSTRACT in value or marc.is_json_record(value)


def unwrapped(record: Record, path: tuple[str, ...]) -> Record:
    """Replace a search hit by its `_source`, and give a scholarly work the common fields.

    `path` is where the record was found in its reply. Any other record is returned unchanged.
    """
    values = record.values
    if "_id" in values and isinstance(values.get("_source"), dict):
        assert record.written
        source = [member for member in splice.members(record.written) if member.name == "_source"][
            -1
        ]
        written = record.written[source.after_colon : source.end].strip()
        return record._replace(values=values["_source"], written=written, id=str(values["_id"]))
    if path == ("hits", "hits"):
        raise InputError(f"{record.location}: a hit has no _source. Search again with _source on.")
    if path[:1] == ("message",):
        values = works.from_crossref(values)
    elif works.INVERTED_ABSTRACT in values or (path and "openalex.org/W" in str(values.get("id"))):
        values = works.from_openalex(values)
    else:
        return record
    return record._replace(values=values, written=None, is_bibliographic=True)


def without_bulk_actions(records: Iterator[Record]) -> Iterator[Record]:
    """Drop the action lines of a `_bulk` request, and give each source its action's id.

    If the first record is not an action, all records pass through unchanged.
    """
    if (first := next(records, None)) is None:
        return
    if not _action_of(first):
        yield first
        yield from records
        return
    action: Record | None = first
    while action:
        if (name := _action_of(action)) not in ("index", "create"):
            found = f"the action {name}" if name else "a second source"
            raise InputError(
                f"{action.location}: a _bulk file can be loaded only with the actions index and "
                f"create, and this is {found}. Remove it, or send the file to _bulk."
            )
        if (source := next(records, None)) is None:
            raise InputError(f"{action.location}: no source follows. The file may be cut off.")
        id_ = action.values[name].get("_id")
        yield source._replace(id=None if id_ is None else str(id_))
        action = next(records, None)


def _action_of(record: Record) -> str | None:
    """Return the name of the `_bulk` action that `record` is, or None if it is not one."""
    name, metadata = next(iter(record.values.items())) if len(record.values) == 1 else (None, None)
    is_action = name in _BULK_ACTIONS and isinstance(metadata, dict)
    return name if is_action and (not metadata or {"_id", "_index"} & metadata.keys()) else None


def _nested_value(value: Mapping[str, Any], outer: str, inner: str) -> Any:
    return nested.get(inner) if isinstance(nested := value.get(outer), dict) else None
