"""Changes one member of a JSON object in its text, and leaves every other byte as it was.

Parsing a document and printing it again would round its numbers.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\n\r]*")
_NAME = r'("(?:[^"\\]++|\\.)*+")[ \t\n\r]*+(:)[ \t\n\r]*+'
_FIRST_NAME, _NEXT_NAME = re.compile(_NAME), re.compile(rf",[ \t\n\r]*+{_NAME}")
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+[\n\r][ \t\n\r]*+")
_STRING_OR_CONSTANT = re.compile(r'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')


class JsonMember(NamedTuple):
    """One name and value of a JSON object, with their offsets in the text."""

    name: str
    value: Any
    start: int  # The name's opening quote.
    name_end: int
    after_colon: int
    end: int  # Just past the value.
    stop: int  # The comma or brace that follows the value.


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def members(text: str, start: int = 0) -> list[JsonMember]:
    """Returns the members of the object at `start`. Raises `ValueError` unless strict JSON."""
    found: list[JsonMember] = []
    position = _skip(text, _after(text, start, "{"))
    while text[position : position + 1] != "}":
        if not (head := (_NEXT_NAME if found else _FIRST_NAME).match(text, position)):
            raise ValueError(f"expected a member's name at character {position}")
        name = _value(head[1], 0)[0] if "\\" in head[1] else head[1][1:-1]
        value, end = _value(text, head.end())
        position = end if text[end : end + 1] in ",}" else _skip(text, end)
        found.append(JsonMember(name, value, *head.span(1), head.end(2), end, position))
    return found


def objects_in(text: str, start: int = 0) -> Iterator[tuple[list[JsonMember], str]]:
    """Yields the members and the text of each object in the array that begins at `start`."""
    position = _skip(text, _after(text, start, "["))
    while text[position : position + 1] != "]":
        found = members(text, position)
        end = found[-1].stop + 1 if found else _after(text, position + 1, "}")
        yield found, text[position:end]
        position = _skip(text, end)
        if text.startswith(",", position):
            position = _skip(text, position + 1)


def with_member(data: bytes, name: str, value: bytes | None) -> bytes:
    """Returns `data` with the member `name` set to the JSON `value`, or removed if that is None.

    A new member goes last, and removing it again restores the original bytes.
    """
    text = to_text(data)
    found = members(text)
    matches = [position for position, member in enumerate(found) if member.name == name]
    if value is not None and len(matches) == 1:
        start, end, new = _skip(text, found[matches[0]].after_colon), found[matches[0]].end, value
    # Remove the last match. A duplicate name is removed in turn, until one is left to set or
    # remove.
    elif matches:
        position = matches[-1]
        start = found[position - 1].end if position else found[0].start
        end = found[position].end if position or len(found) == 1 else found[1].start
        rest = to_bytes(text[:start] + text[end:])
        return rest if len(matches) == 1 else with_member(rest, name, value)
    elif value is None:
        return data
    else:
        return with_new_member(data, name, value)
    return to_bytes(text[:start]) + new + to_bytes(text[end:])


def with_new_member(data: bytes, name: str, value: bytes) -> bytes:
    """Like `with_member` but without parsing, for strict JSON that is known to lack `name`."""
    head = data.rstrip()[:-1].rstrip()
    comma = b"" if head.endswith(b"{") else b","
    return b"%b%b%b:%b%b" % (head, comma, jsonio.dumps(name), value, data[len(head) :])


def renamed(text: str, names: Mapping[str, str]) -> str:
    for member in reversed(members(text)):
        if member.name in names:
            name = to_text(jsonio.dumps(names[member.name]))
            text = text[: member.start] + name + text[member.name_end :]
    return text


def as_json_line(text: str) -> str:
    """Removes line breaks and indentation, and writes null for NaN and Infinity."""
    if "NaN" in text or "Infinity" in text:
        text = _STRING_OR_CONSTANT.sub(lambda match: match[1] or "null", text)
    return _LINE_BREAK.sub("", text) if "\n" in text or "\r" in text else text


def _value(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space
    return space.end()


def _after(text: str, position: int, mark: str) -> int:
    position = _skip(text, position)
    if not text.startswith(mark, position):
        raise ValueError(f"expected {mark} at character {position}")
    return position + 1
