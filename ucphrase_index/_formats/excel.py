"""Reads Excel workbooks. Title rows and headers are found as they are in CSV files."""

import datetime
import io
import warnings
from collections.abc import Iterator
from itertools import compress, count, islice, repeat
from operator import is_not
from typing import Any, NamedTuple
from zipfile import ZipFile

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._formats.delimited import records_of_rows
from ucphrase_index._formats.source import Record, Source

# A workbook is a ZIP archive. One that would unpack to more than this is refused.
MAX_UNPACKED_BYTES = 2_000_000_000
# A sheet of up to this many cells is read, however few of them have a value.
MAX_SPARSE_CELLS = 5_000_000
# A larger sheet is refused if it has more than this many cells for each value.
_MAX_CELLS_PER_VALUE = 100
# Empty columns among A to Z are kept, so that an unnamed column is named by its true position.
_KEPT_EMPTY_COLUMNS = 26
# Excel allows no more rows than this on a sheet.
_MAX_ROWS = 1_048_576


class _Sheet(NamedTuple):
    title: str
    rows: dict[int, list[str]]  # Each row's cells, by the row's number.


def read_excel(source: Source) -> Iterator[Record]:
    """Yield the rows of the sheet with the most text, and of other sheets with the same columns."""
    require("office", f"Reading {source.name}")
    sheets = sorted(_sheets(source), key=lambda s: -sum(len(c) for r in s.rows.values() for c in r))
    columns: set[str] = set()
    for title, rows in sheets:
        name = f"{source.name}, sheet '{title}'" if len(sheets) > 1 else source.name
        if not columns:
            records = list(records_of_rows(name, rows, source))
            columns = {column for record in records for column in record.values}
            yield from records
        elif any(len(row) > 1 and {*row} - {""} <= columns for row in islice(rows.values(), 20)):
            yield from records_of_rows(name, rows, source)
        else:
            source.note(f"Left out {name}, which has other columns than '{sheets[0].title}'.")


def _sheets(source: Source) -> list[_Sheet]:
    """Read every visible sheet that has a value."""
    import openpyxl

    content, sheets = io.BytesIO(source.stream.read()), []
    try:
        if sum(part.file_size for part in ZipFile(content).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{source.name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it ignores.
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                if cells := _filled_cells(sheet):
                    name = f"{source.name}, sheet '{sheet.title}'"
                    sheets.append(_Sheet(sheet.title, _as_table(cells, name)))
    except InputError:
        raise
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise InputError(
            f"{source.name} cannot be read as an Excel workbook ({reason(error)}). Save it again "
            "as .xlsx, with no password, or as CSV."
        ) from None
    return sheets


def _filled_cells(sheet: Any) -> dict[int, dict[int, str]]:
    """Return the text of each cell that has a value, by row number and then by column."""
    sheet.reset_dimensions()  # Some programs record too small a size for the sheet.
    rows = {}
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _MAX_ROWS:
            raise ValueError("it has more rows than Excel allows")
        # openpyxl pads a row with None up to its last formatted cell, which may be thousands of
        # columns away. These iterators find the values without a Python loop over the padding.
        filled = compress(count(), map(is_not, row, repeat(None)))
        columns = islice(filled, len(row) - row.count(None))
        if cells := {column: text for column in columns if (text := _text(row[column]))}:
            rows[number] = cells
    return rows


def _as_table(cells: dict[int, dict[int, str]], name: str) -> dict[int, list[str]]:
    """Turn a sheet's filled cells into rows of equal length.

    Empty columns far to the right are left out, so that one stray value there costs little memory.
    """
    used = {column for row in cells.values() for column in row}
    columns = sorted(used.union(range(min(max(used), _KEPT_EMPTY_COLUMNS))))
    values = sum(map(len, cells.values()))
    if len(cells) * len(columns) > max(MAX_SPARSE_CELLS, _MAX_CELLS_PER_VALUE * values):
        raise InputError(
            f"{name} has {values:,} values scattered over {len(cells):,} rows and {len(used):,} "
            "columns, so it is no table. Copy the table to a workbook of its own."
        )
    return {number: [row.get(column, "") for column in columns] for number, row in cells.items()}


def _text(value: Any) -> str:
    """Return a cell's value as text: a date in ISO form, and 3.0 as "3"."""
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "")
