"""Defines `Source`, the open file that a format's reader takes, and the `Record` it yields."""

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

    name: str  # The file's name, as messages show it.
    stream: io.BufferedReader  # The file's bytes, already decompressed.
    id: str = ""  # The record's id, if the whole file is one record, as a PDF is.
    wanted: Sequence[str] = ()  # The names of the fields that the caller will look for.
    encoding: str | None = None
    note: Note = Progress().note

    def text(self) -> AbstractContextManager[TextIO]:
        return decoded(self.name, self.stream, self.encoding, self.note)


def suffix_of(name: str) -> str:
    """Return a file name's suffix in lower case, ignoring `.gz`: ".csv" for "A.CSV.gz"."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


class Record(NamedTuple):
    """One record's fields, and where in which file it was found."""

    values: dict[str, Any]
    file: str
    line: int
    written: str | None = None  # The record's original JSON text, if the file is JSON.
    id: str | None = None  # An id that the file keeps outside the fields, such as a hit's `_id`.
    unit: str = "line"  # What `line` counts: "line", "row", "record" or "page".
    is_bibliographic: bool = False  # Whether it has the common fields of `bibliographic.fields`.

    def to_json(self) -> bytes:
        """Return the record as one line of JSON. Values from a JSON file keep their spelling."""
        if self.written is None:
            return jsonio.dumps(self.values)
        return splice.to_bytes(splice.as_json_line(self.written))

    @property
    def location(self) -> str:
        return f"{self.file}, {self.unit} {self.line}"
