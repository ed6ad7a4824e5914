"""Labels that point into a text by offset: brat's, and spans in JSON."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.decoding import lines_of
from ucphrase_index._formats.json_records import parse_json
from ucphrase_index._formats.labels.marks import UNTYPED, Faults, Labelled, Mark, offset_problem

_BRAT_LABEL = re.compile(r"T\S*\s+(\S+) +(-?\d{1,12} -?\d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_BRAT_OTHERS = re.compile(r"[REAMN#*]\d*\s|[\s\x1a]*$")  # Relations, events, attributes and notes.
_INSIDE_WORD = re.compile(r"(?<=\w)\w")
_TYPE_KEYS = ("type", "label", "labels", "tag", "entity", "entity_group", "class")
_SPAN_LISTS = ("spans", "entities", "labels", "label", "links")


def read_brat(name: str, annotations: str, text: str, faults: Faults) -> Labelled:
    """A discontinuous label runs from its first part to its last."""
    # Tools differ on whether a Windows line end counts as two, and a byte-order mark as one.
    lines = (text, text.replace("\r\n", "\n"))
    versions = dict.fromkeys([*lines, *(f"\ufeff{version}" for version in lines)])
    labelled, problems = min(
        (_brat_labels(annotations, version) for version in versions), key=lambda read: len(read[1])
    )
    for line, problem in problems.items():
        faults.add(name, line, problem)
    return labelled


def _brat_labels(annotations: str, text: str) -> tuple[Labelled, dict[int, str]]:
    marks, problems = [], {}
    for number, line in enumerate(lines_of(annotations), 1):
        if not (match := _BRAT_LABEL.fullmatch(line)):
            if not _BRAT_OTHERS.match(line):
                problems[number] = "this is not a label like 'T1<tab>Task 0 7<tab>parsing'"
            continue
        offsets = [int(offset) for offset in re.split("[ ;]", match[2])]
        parts = list(zip(offsets[::2], offsets[1::2], strict=True))
        if problem := offset_problem(text, parts, match[3] or None):
            problems[number] = problem
        else:
            marks.append(Mark(min(offsets), max(offsets), match[1]))
    return Labelled(text, marks), problems


def read_spans(name: str, content: str, faults: Faults) -> Iterator[Labelled]:
    for record, _, line, *_ in parse_json(name, io.StringIO(content, newline=""), ["text"]):
        text = record.get("text")
        lists = [record[key] for key in _SPAN_LISTS if isinstance(record.get(key), list)]
        if not isinstance(text, str) or (not lists and record.get("spans") is not None):
            raise InputError(
                f"{name}, line {line}: a labelled record looks like "
                '{"text": "...", "spans": [{"start": 0, "end": 7, "type": "Task"}]}.'
            )
        if record.get("answer") in ("reject", "ignore"):  # Prodigy's verdicts.
            continue
        marks = []
        for span in next(filter(None, lists), []):
            start, end, kind, quoted = _parts(span)
            start, end = _whole(start), _whole(end)
            kind = kind[0] if isinstance(kind, list) and len(kind) == 1 else kind
            if problem := offset_problem(text, [(start, end)], quoted):
                faults.add(name, line, problem)
            elif not isinstance(kind, str | int) or not str(kind).strip():
                faults.add(name, line, f"the type {kind!r} is not a name")
            else:
                marks.append(Mark(start, end, str(kind).strip()))
                if quoted is None and any(_INSIDE_WORD.match(text, at) for at in (start, end)):
                    faults.inside_words.append(f"{name}, line {line}")
        yield Labelled(text, marks)


def _whole(offset: Any) -> Any:
    """Data frames and spreadsheets write 3 as 3.0 or "3"."""
    return int(match[1]) if (match := re.fullmatch(r"(\d{1,12})(\.0*)?", str(offset))) else offset


def _parts(span: Any) -> tuple[Any, Any, Any, Any]:
    """A span's start, end, type and quoted text."""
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
