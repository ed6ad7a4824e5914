"""Reads JSON lines, a JSON array, or an export that wraps one."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.errors import InputError
from ucphrase_index._formats import replies
from ucphrase_index._formats.bibliographic import marc
from ucphrase_index._formats.delimited import normalise_name
from ucphrase_index._formats.source import Record, Source, suffix_of

_SPACE = re.compile(r"[\s\ufeff\x1a]*")


def read_json(source: Source) -> Iterator[Record]:
    with source.text() as text:
        records = replies.without_bulk_actions(parse_json(source.name, iter(text), source.wanted))
        yield from marc.with_json_converted(source, records)


def parse_json(name: str, lines: Iterator[str], wanted: Sequence[str]) -> Iterator[Record]:
    """Yield the records in the lines of a JSON or JSONL file.

    JSONL is streamed. If the first value spans lines, the whole file is read into memory.
    """
    is_first = True
    may_be_wrapped = suffix_of(name) == ".json"
    for number, line in enumerate(lines, 1):
        if _SPACE.fullmatch(line):
            continue
        try:
            written = line.lstrip("\ufeff")
            values = [(number, jsonio.loads_exact(written), written.strip())]
        except ValueError as error:
            if not is_first:
                raise _malformed(name, number, error) from None
            values = list(_multiline_values(name, line + "".join(lines), number))
        is_first = False
        for start, value, text in values:
            yield from _records_in(name, start, value, text, wanted if may_be_wrapped else None)


def _records_in(
    name: str, line: int, value: Any, text: str, wanted: Sequence[str] | None
) -> Iterator[Record]:
    """Yield the records in one JSON `value`, whose original text is `text`.

    The value is a record, a list of records or a search reply. Unless `wanted` is None, it may also
    be an object that wraps a list of records.
    """
    start, path = 0, replies.path_of_records(value) or ()
    if not path and wanted is not None and (key := _wrapped_list(value, wanted)) is not None:
        path = (key,)
    for key in path:
        value = value[key]
        start = [m.after_colon for m in splice.members(text, start) if m.name == key][-1]
    is_list = isinstance(value, list)
    texts = (
        (object_text for _, object_text in splice.objects_in(text, start))
        if is_list
        else iter([text])
    )
    for position, item in enumerate(value if is_list else [value], 1):
        if not isinstance(item, dict):
            which = f"item {position} of the list" if is_list else "this"
            raise InputError(
                f'{name}, line {line}: {which} is not an object like {{"text": "..."}}.'
            )
        yield replies.unwrapped(Record(item, name, line, next(texts)), path)


def _multiline_values(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any, str]]:
    """Yield each JSON value in `text` as its line number, the value and its original text."""
    decoder, position, line = json.JSONDecoder(parse_constant=lambda _: None), 0, first_line
    while (start := position + len(_SPACE.match(text, position)[0])) < len(text):  # type: ignore[index]
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _malformed(name, first_line - 1 + getattr(error, "lineno", 1), error) from None
        yield line, value, text[start:position]
        line += text.count("\n", start, position)


def _wrapped_list(value: Any, wanted: Sequence[str]) -> str | None:
    """Return the key of the records in an export such as `{"total": 2, "records": [...]}`.

    Returns None if `value` seems to be a record itself, because it has a wanted field or some
    prose.
    """
    if not isinstance(value, dict) or replies.is_one_record(value):
        return None
    if {normalise_name(name.partition(".")[0]) for name in wanted} & set(
        map(normalise_name, value)
    ):
        return None
    keys: list[str] = [
        key
        for key, v in value.items()
        if isinstance(v, list) and v and all(isinstance(i, dict) for i in v)
    ]
    has_text = any(isinstance(v, str) and v.count(" ") > 3 for v in value.values())
    return keys[0] if len(keys) == 1 and not has_text else None


def _malformed(name: str, line: int, error: Exception) -> InputError:
    cause = (
        f"{error.msg.removesuffix(' at')} at column {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else str(error)
    )
    return InputError(f"{name}, line {line}: not valid JSON ({cause}). Mend or remove that record.")
