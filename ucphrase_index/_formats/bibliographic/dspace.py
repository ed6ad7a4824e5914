"""Gathers the columns of a DSpace export, which has one for each language of each field."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ucphrase_index._formats.bibliographic.fields import one_or_many

# DSpace's name for the absent third part of a field's name, as in "dc.title.none".
UNQUALIFIED = ".none"
# A column such as "dc.title" or "dc.description.abstract[en_US]". The group is the field's name.
_COLUMN = re.compile(r"([\w-]+(?:\.[\w-]+){1,2})(?:\[[^\[\]]*\])?")


def field_of(column: str) -> str:
    """Return a column's name without its language: "dc.title" for "dc.title[en]"."""
    return match[1] if (match := _COLUMN.fullmatch(column)) else column


def fields_of_header(header: Sequence[str]) -> dict[str, str]:
    """Map each metadata column to the field that gathers it. Other tables than DSpace's give {}."""
    if not any(column.lower().startswith(("dc.", "dcterms.")) for column in header):
        return {}
    fields = {column: field_of(column) for column in header if _COLUMN.fullmatch(column)}
    # Elasticsearch cannot map a text "dc.title" beside "dc.title.alternative", so no such pair is
    # made. The path "dc.title" finds "dc.title.none" as well.
    parents = {field.rpartition(".")[0] for field in fields.values()} - set(header)
    return {column: field + UNQUALIFIED * (field in parents) for column, field in fields.items()}


def with_gathered_fields(cells: Mapping[str, str], fields: Mapping[str, str]) -> dict[str, Any]:
    """Split a row's cells at "||", and give each field the values of all its languages."""
    values: dict[str, Any] = dict(cells)
    gathered: dict[str, list[str]] = {}
    for column, field in fields.items():
        parts = [part.strip() for part in cells.get(column, "").split("||") if part.strip()]
        gathered.setdefault(field, []).extend(parts)
        values[column] = one_or_many(parts or [""])
    return values | {
        field: one_or_many(list(dict.fromkeys(parts)) or [""]) for field, parts in gathered.items()
    }
