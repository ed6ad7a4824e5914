"""JSON at orjson's speed that also keeps lone surrogates and integers beyond 64 bits."""

import json
from collections.abc import Iterable
from typing import Any, BinaryIO

import orjson

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19


def loads(data: bytes | str) -> Any:
    """Parses JSON, or raises `ValueError`. Very long integers may come back as floats."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return _loads_slowly(data)


def loads_exact(text: bytes | str) -> Any:
    """Parses JSON and keeps long integers exact, for a record that will be written out again."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    return _loads_slowly(text) if _LONG_NUMBER in data.translate(_DIGITS_AS_ZERO) else loads(text)


def _loads_slowly(data: bytes | str) -> Any:
    try:
        return json.loads(data, parse_constant=lambda _: None)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def dumps(value: Any) -> bytes:
    """`value` as compact JSON in UTF-8."""
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return json.dumps(value, separators=(",", ":")).encode()


def write_array(file: BinaryIO, rows: Iterable[Any]) -> None:
    """Write `rows` to `file` as a JSON array, one on each line, without holding them all."""
    file.write(b"[")
    file.writelines(b",\n" * bool(number) + dumps(row) for number, row in enumerate(rows))
    file.write(b"]\n")
