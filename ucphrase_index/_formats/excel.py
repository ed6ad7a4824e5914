"""Reads Excel workbooks, with the rules for title rows and headers that CSV has."""

import datetime
import io
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._formats.delimited import records_of_rows
from ucphrase_index._formats.source import Record, Source


class _Sheet(NamedTuple):
    title: str
    rows: list[list[str]]


def read_excel(source: Source) -> Iterator[Record]:
    """The sheet with the most text, and any others that have its columns."""
    require("office", f"Reading {source.name}")
    sheets = sorted(_sheets(source), key=lambda s: -sum(len(c) for row in s.rows for c in row))
    columns: set[str] = set()
    for title, rows in sheets:
        name = f"{source.name}, sheet '{title}'" if len(sheets) > 1 else source.name
        if not columns:
            records = list(records_of_rows(name, rows, source))
            columns = {column for record in records for column in record.values}
            yield from records
        elif any(len(row) > 1 and set(filter(None, row)) <= columns for row in rows[:20]):
            yield from records_of_rows(name, rows, source)
        else:
            source.note(f"Left out {name}, which has other columns than '{sheets[0].title}'.")


def _sheets(source: Source) -> list[_Sheet]:
    import openpyxl

    content, sheets = io.BytesIO(source.stream.read()), []
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            for sheet in (own for own in book.worksheets if own.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs state a size that is too small.
                rows = [list(map(_text, row)) for row in sheet.iter_rows(values_only=True)]
                sheets.append(_Sheet(sheet.title, [row if any(row) else [] for row in rows]))
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise InputError(
            f"{source.name} cannot be read as an Excel workbook ({reason(error)}). Save it again "
            "as .xlsx, with no password, or as CSV."
        ) from None
    return [sheet for sheet in sheets if any(sheet.rows)]


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "")
