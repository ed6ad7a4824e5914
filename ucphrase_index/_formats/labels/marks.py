"""Labelled text, whatever file it came from, and the rule for labels that overlap."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

UNTYPED = "phrase"  # The type of a label that names none.


class Mark(NamedTuple):
    start: int
    end: int
    type: str


class Labelled(NamedTuple):
    text: str
    marks: Sequence[Mark]
    name: str = ""  # Shared by all versions of a document, where the format says so.

    @property
    def identity(self) -> str:
        return self.name or " ".join(self.text.split())


@dataclass
class Faults:
    """The labels that could not be used, each with its file, its line and the reason."""

    messages: list[str] = field(default_factory=list)
    inside_words: list[str] = field(default_factory=list)  # Places of labels that are kept.

    def add(self, file: str, line: int, problem: str) -> None:
        self.messages.append(f"{file}, line {line}: {problem}.")


def offset_problem(
    text: str, parts: Sequence[tuple[Any, Any]], quoted: object = None
) -> str | None:
    """What is wrong with the offsets of a label's parts. Spacing may differ from `quoted`."""
    for start, end in parts:
        if type(start) is not int or type(end) is not int:
            return f"the offsets {start!r} and {end!r} are not whole numbers"
        if start >= end:
            return f"the label starts at {start} and ends at {end}"
        if start < 0 or end > len(text):
            return f"the offsets {start} to {end} lie outside the text, which ends at {len(text)}"
    found = " ".join(text[start:end] for start, end in parts)
    place = f"the text from {parts[0][0]} to {parts[-1][1]}"
    if isinstance(quoted, str) and _letters(found) != _letters(quoted):
        return f"{place} is {found[:60]!r}, not {quoted[:60]!r}"
    return None if found.strip() else f"{place} is blank"


def _letters(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()))


def flattened(marks: Iterable[Mark]) -> list[Mark]:
    """Of labels that nest or cross, the longest; of equals, the one that comes first."""
    kept, taken = [], set[int]()
    for mark in sorted(marks, key=lambda mark: (mark.start - mark.end, mark.start)):
        if taken.isdisjoint(range(mark.start, mark.end)):
            taken.update(range(mark.start, mark.end))
            kept.append(mark)
    return sorted(kept)


def joined(parts: Iterable[Labelled], name: str = "") -> Labelled:
    """The parts as one text, with a space between them."""
    texts, marks, offset = [], list[Mark](), 0
    for part in parts:
        texts.append(part.text)
        marks += (Mark(start + offset, end + offset, kind) for start, end, kind in part.marks)
        offset += len(part.text) + 1
    return Labelled(" ".join(texts), marks, name)
