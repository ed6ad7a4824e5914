"""Partial updates, for the indices where writing a whole document again would do harm.

A server applies a partial update by parsing the stored document and printing it again. That
changes how some numbers are written: 1.10 becomes 1.1.
"""

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ucphrase_index._base import jsonio, splice


def changed_number(source: bytes, target: str) -> str | None:
    """Returns the first number outside `target` that a server would print differently, if any."""
    changed = []

    def look_at(written: str) -> None:
        if _as_java_prints(written) != written:
            changed.append(written)

    rest = splice.to_text(splice.with_member(source, target, None))
    json.loads(rest, parse_int=look_at, parse_float=look_at, strict=False)
    return changed[0] if changed else None


def merging(target: str, value: Any, old: Any) -> bytes:
    """Returns a `doc` update. A merge cannot remove a field, so stale fields are set to null."""
    if value is not None:
        value = _nulls(value, old) | value
        if isinstance(value.get("types"), dict) and isinstance(old, dict):
            value["types"] = _nulls(value["types"], old.get("types")) | value["types"]
    # Even an unchanged document must be indexed again, in case the target was not mapped before.
    return jsonio.dumps({"doc": {target: value}, "detect_noop": False})


def needs_script(value: Any, old: Any) -> bool:
    """Whether merging `value` would leave a part of `old` behind."""
    if value is None or not isinstance(old, dict):
        return value is None
    return bool(_nulls(value, old) or _nulls(value.get("types") or {}, old.get("types")))


def scripted(target: str, value: Any) -> bytes:
    source, params = "ctx._source.remove(params.field)", {"field": target}
    if value is not None:
        source, params["value"] = "ctx._source[params.field] = params.value", value
    return jsonio.dumps({"script": {"source": source, "params": params}})


def _nulls(new: Mapping[str, Any], old: Any) -> dict[str, Any]:
    parts = old.items() if isinstance(old, dict) else ()
    return {name: None for name, part in parts if part is not None and name not in new}


def _as_java_prints(written: str) -> str:
    if written.lstrip("-").isdecimal():
        return "0" if written == "-0" else written
    number = float(written)
    if number == 0 or 1e-3 <= abs(number) < 1e7 or math.isinf(number):
        return repr(number)
    exact = Decimal(repr(number))
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    sign = "-" if number < 0 else ""
    return f"{sign}{digits[0]}.{digits[1:] or 0}E{exact.adjusted()}"
