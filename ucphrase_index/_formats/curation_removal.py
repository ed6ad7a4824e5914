"""Cuts one rule out of the text of a curation file."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ucphrase_index._formats.curation import Rule

_COMMA_AFTER = re.compile(r"\s*,[ \t]*")
_COMMA_BEFORE = re.compile(r",\s*\Z")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")


def row_of(text: str, rule: Rule) -> tuple[list[str], slice]:
    """The cells of the row at a rule's `location`, and its lines, of which it may have several."""
    lines, first = io.StringIO(text, newline="").readlines(), int(rule.location.split()[-1]) - 1
    header = next((line for line in lines if "action" in line.lower()), "")
    reader = csv.reader(lines[first:], delimiter=max(",;\t|", key=header.count))
    return next(reader, []), slice(first, first + reader.line_num)


def without_row(text: str, rule: Rule) -> str:
    lines = io.StringIO(text, newline="").readlines()
    del lines[row_of(text, rule)[1]]
    return "".join(lines)


def without_yaml_rule(text: str, rule: Rule) -> str:
    """YAML text without the first entry that gives `rule`."""
    for name, node, _ in _pairs(yaml.compose(text, yaml.SafeLoader)):
        if str(name.value).strip().lower().replace("_", "-") != rule.action:
            continue
        if not rule.to and node.id == "scalar" and _is(node, rule.phrase):
            return text[: node.start_mark.index] + text[node.end_mark.index :]
        for first, last, parent in _entries(node, rule):
            return _cut(text, first.start_mark.index, _end(last), parent.flow_style)
    return text


def _entries(node: Any, rule: Rule) -> Iterator[tuple[Any, Any, Any]]:
    """Yields the first and last node of each entry that gives `rule`, and their parent node."""
    if not rule.to:
        items = node.value if node.id == "sequence" else ()
        yield from ((item, item, node) for item in items if _is(item, rule.phrase))
        return
    for left, right, parent in _pairs(node):
        if right.id != "sequence":
            if _is(left, rule.phrase) and _is(right, rule.to):
                yield left, right, parent
        elif _is(left, rule.to):
            for item in (item for item in right.value if _is(item, rule.phrase)):
                yield (item, item, right) if len(right.value) > 1 else (left, right, parent)


def _pairs(node: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Yields each name and value of a mapping, or of a list of mappings, with its mapping."""
    for mapping in node.value if node.id == "sequence" else [node]:
        yield from ((*pair, mapping) for pair in (mapping.value if mapping.id == "mapping" else ()))


def _is(node: Any, phrase: str) -> bool:
    return bool(node.id == "scalar" and " ".join(node.value.split()) == phrase)


def _end(node: Any) -> int:
    """Where a node ends. PyYAML takes an indented list to hold the comments after it."""
    is_indented = node.id == "sequence" and not node.flow_style
    return int(_end(node.value[-1]) if is_indented else node.end_mark.index)


def _cut(text: str, start: int, end: int, is_in_brackets: bool) -> str:
    """Removes an entry with its comma if it is in brackets, and otherwise with its lines."""
    if is_in_brackets:
        if comma := _COMMA_AFTER.match(text, end):
            return text[:start] + text[comma.end() :]
        return _COMMA_BEFORE.sub("", text[:start]) + text[end:]
    line_start = max(text.rfind(ending, 0, start) for ending in "\r\n") + 1
    return text[:line_start] + _REST_OF_LINE.sub("", text[end:], count=1)
