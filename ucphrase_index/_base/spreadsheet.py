"""Writes CSV in which a spreadsheet cannot take users' text for a formula."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A signed number begins as a formula does, but a spreadsheet reads it as the number.
_NUMBER = re.compile(r" *[-+][0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?%? *")


def write_csv(file: TextIO, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Write the `columns` of `rows` to `file`. A cell that would run as a formula is quoted."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def as_text(value: Any) -> str:
    """`value` as one cell's text. The items of a list are joined by semicolons."""
    if isinstance(value, list | tuple):
        return "; ".join(map(as_text, value))
    if isinstance(value, dict):
        return json.dumps(value)
    return "" if value is None else str(value)


def _cell(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    text = re.sub(r"\r\n?", "\n", as_text(value))  # The writer would not quote a lone \r.
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
