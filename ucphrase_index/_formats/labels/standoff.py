"""Reads labels that point into a text by character offsets: brat files, and spans in JSON."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.decoding import lines_of
from ucphrase_index._formats.json_records import parse_json
from ucphrase_index._formats.labels.labelled import (
    UNTYPED,
    Faults,
    Labelled,
    LabelledSpan,
    offset_problem,
)

# A line such as "T1<tab>Task 0 7<tab>parsing". The groups are the type, offsets and text.
_BRAT_LABEL = re.compile(r"T\S*\s+(\S+) +(-?\d{1,12} -?\d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
# A blank line, or one of brat's relations, events, attributes and notes.
_BRAT_IGNORED_LINE = re.compile(r"[REAMN#*]\d*\s|[\s\x1a]*$")
_INSIDE_WORD = re.compile(r"(?<=\w)\w")
# The keys under which annotation tools store a span's type.
_TYPE_KEYS = ("type", "label", "labels", "tag", "entity", "entity_group", "class")
# The keys under which annotation tools store a record's list of spans.
_SPAN_LIST_KEYS = ("spans", "entities", "labels", "label", "links")


def read_brat(name: str, annotations: str, text: str, faults: Faults) -> Labelled:
    """Read a brat document. A label in several pieces becomes one span that covers them all."""
    # Tools differ on whether offsets count CRLF as two characters, and a byte-order mark as one.
    # Each way of counting is tried, and the one with the fewest faulty labels wins.
    lines = (text, text.replace("\r\n", "\n"))
    versions = dict.fromkeys([*lines, *(f"\ufeff{version}" for version in lines)])
    labelled, problems = min(
        (_brat_labels(annotations, version) for version in versions), key=lambda read: len(read[1])
    )
    for line, problem in problems.items():
        faults.add(name, line, problem)
    return labelled


def _brat_labels(annotations: str, text: str) -> tuple[Labelled, dict[int, str]]:
    """Return `text` with its valid labels, and the problem of each other line, by line number."""
    spans, problems = [], {}
    for number, line in enumerate(lines_of(annotations), 1):
        if not (match := _BRAT_LABEL.fullmatch(line)):
            if not _BRAT_IGNORED_LINE.match(line):
                problems[number] = "this is not a label like 'T1<tab>Task 0 7<tab>parsing'"
            continue
        offsets = [int(offset) for offset in re.split("[ ;]", match[2])]
        parts = list(zip(offsets[::2], offsets[1::2], strict=True))
        if problem := offset_problem(text, parts, match[3] or None):
            problems[number] = problem
        else:
            spans.append(LabelledSpan(min(offsets), max(offsets), match[1]))
    return Labelled(text, spans), problems


def read_spans(name: str, content: str, faults: Faults) -> Iterator[Labelled]:
    for record, _, line, *_ in parse_json(name, io.StringIO(content, newline=""), ["text"]):
        text = record.get("text")
        lists = [record[key] for key in _SPAN_LIST_KEYS if isinstance(record.get(key), list)]
        if not isinstance(text, str) or (not lists and record.get("spans") is not None):
            raise InputError(
                f"{name}, line {line}: a labelled record looks like "
                '{"text": "...", "spans": [{"start": 0, "end": 7, "type": "Task"}]}.'
            )
        if record.get("answer") in ("reject", "ignore"):  # The annotator rejected it in Prodigy.
            continue
        spans = []
        for span in next(filter(None, lists), []):
            start, end, kind, quoted = _span_fields(span)
            start, end = _as_integer(start), _as_integer(end)
            kind = kind[0] if isinstance(kind, list) and len(kind) == 1 else kind
            if problem := offset_problem(text, [(start, end)], quoted):
                faults.add(name, line, problem)
            elif not isinstance(kind, str | int) or not str(kind).strip():
                faults.add(name, line, f"the type {kind!r} is not a name")
            else:
                spans.append(LabelledSpan(start, end, str(kind).strip()))
                if quoted is None and any(_INSIDE_WORD.match(text, at) for at in (start, end)):
                    faults.inside_words.append(f"{name}, line {line}")
        yield Labelled(text, spans)


def _as_integer(offset: Any) -> Any:
    """Turn an offset written as 3.0 or "3" into 3. Any other value is returned unchanged."""
    return int(match[1]) if (match := re.fullmatch(r"(\d{1,12})(\.0*)?", str(offset))) else offset


def _span_fields(span: Any) -> tuple[Any, Any, Any, Any]:
    """Return the start, end, type and quoted text of a span given as an object or a list."""
    if isinstance(span, dict):
        start, end = (span.get(key, span.get(f"{key}_offset")) for key in ("start", "end"))
        return (
            start,
            end,
            next((span[key] for key in _TYPE_KEYS if key in span), UNTYPED),
            span.get("text"),
        )
    if isinstance(span, list) and len(span) in (2, 3):
        return span[0], span[1], span[2] if len(span) == 3 else UNTYPED, None
    return span, None, None, None
