"""What a reader is given, and what it gives back."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple, TextIO

from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.decoding import Note, decoded


@dataclass(frozen=True)
class Source:
    """One open file. A reader takes its bytes from `stream`, or calls `text` to decode them."""

    name: str  # For messages.
    stream: io.BufferedReader  # It has been unzipped.
    id: str = ""  # The id of a file that is one record.
    wanted: Sequence[str] = ()  # The fields that the caller will look for.
    encoding: str | None = None
    note: Note = Progress().note

    def text(self) -> AbstractContextManager[TextIO]:
        return decoded(self.name, self.stream, self.encoding, self.note)


def suffix_of(name: str) -> str:
    """In lower case, and from under any `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


class Record(NamedTuple):
    values: dict[str, Any]
    file: str
    line: int
    written: str | None = None  # Its text, if it comes from JSON.
    id: str | None = None  # If the file gives it one outside its values.
    unit: str = "line"  # What `line` counts.
    is_bibliographic: bool = False  # It has the fields of `bibliographic.fields`.

    def to_json(self) -> bytes:
        """One line, with each value as the file has it."""
        if self.written is None:
            return jsonio.dumps(self.values)
        return splice.to_bytes(splice.as_json_line(self.written))

    @property
    def location(self) -> str:
        return f"{self.file}, {self.unit} {self.line}"
