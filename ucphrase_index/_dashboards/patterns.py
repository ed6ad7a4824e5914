"""The parts of a data view, or index pattern: its fields and the labels of their values."""

import json
from collections.abc import Mapping
from typing import Any

_KINDS = {
    "string": "text keyword match_only_text wildcard constant_keyword _id _index",
    "number": "long integer short byte double float half_float scaled_float unsigned_long",
    "date": "date date_nanos",
    "boolean": "boolean",
    "ip": "ip",
    "geo_point": "geo_point",
    "geo_shape": "geo_shape",
    "_source": "_source",
}
_KIND_OF = {mapped: kind for kind, types in _KINDS.items() for mapped in types.split()}


def field_list(capabilities: Mapping[str, Mapping[str, Any]]) -> str:
    """Builds an index pattern's `fields` from the `fields` of a `_field_caps` reply.

    OpenSearch Dashboards 3.7 no longer fills in that list itself.
    """
    fields = []
    for name, types in sorted(capabilities.items()):
        is_internal = name.startswith("_") and name not in _KIND_OF
        if is_internal or types.keys() <= {"object", "nested"}:
            continue
        kinds = {_KIND_OF.get(mapped, "unknown") for mapped in types}
        aggregatable = any(caps["aggregatable"] for caps in types.values())
        fields.append(
            {
                "name": name,
                "type": kinds.pop() if len(kinds) == 1 else "conflict",
                "esTypes": sorted(types),
                "count": 0,
                "scripted": False,
                "searchable": any(caps["searchable"] for caps in types.values()),
                "aggregatable": aggregatable,
                "readFromDocValues": aggregatable and name[0] != "_" and "text" not in types,
            }
        )
    return json.dumps(fields)


def field_formats(labels: Mapping[str, Mapping[str, str]]) -> str:
    """Builds a `fieldFormatMap` that shows each key as its label. Filters still hold the key."""
    formats = {}
    for field, by_key in labels.items():
        if entries := [{"key": k, "value": label} for k, label in by_key.items() if label != k]:
            formats[field] = {"id": "static_lookup", "params": {"lookupEntries": entries}}
    return json.dumps(formats)
