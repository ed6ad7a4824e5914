"""Defines labelled text, whatever format it came from, and checks and combines its spans."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

UNTYPED = "phrase"  # The type of a span whose file gives it no type.


class LabelledSpan(NamedTuple):
    """A labelled range of characters. `end` is exclusive."""

    start: int
    end: int
    type: str


class Labelled(NamedTuple):
    """A document or sentence with its labelled spans."""

    text: str
    spans: Sequence[LabelledSpan]
    name: str = ""  # The document's id, if it has one. Two annotators' copies share it.

    @property
    def identity(self) -> str:
        """A value that is equal for all copies of one document."""
        return self.name or " ".join(self.text.split())


@dataclass
class Faults:
    """Collects the problems found while reading labels."""

    messages: list[str] = field(default_factory=list)  # One for each label that was left out.
    # The file and line of each label that starts or ends inside a word. Such labels are kept.
    inside_words: list[str] = field(default_factory=list)

    def add(self, file: str, line: int, problem: str) -> None:
        self.messages.append(f"{file}, line {line}: {problem}.")


def offset_problem(
    text: str, parts: Sequence[tuple[Any, Any]], quoted: object = None
) -> str | None:
    """Say what is wrong with a label's offsets, or return None if nothing is.

    `parts` holds the start and end of each piece of the label. If the file also gives the label's
    text as `quoted`, the offsets must select that text, apart from spacing.
    """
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


def flattened(spans: Iterable[LabelledSpan]) -> list[LabelledSpan]:
    """Remove overlaps: of spans that nest or cross, keep the longest, and then the earliest."""
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            kept.append(span)
    return sorted(kept)


def joined(parts: Iterable[Labelled], name: str = "") -> Labelled:
    """Join `parts` into one text with spaces between them, and shift their spans to match."""
    texts, spans, offset = [], list[LabelledSpan](), 0
    for part in parts:
        texts.append(part.text)
        spans += (
            LabelledSpan(start + offset, end + offset, kind) for start, end, kind in part.spans
        )
        offset += len(part.text) + 1
    return Labelled(" ".join(texts), spans, name)
