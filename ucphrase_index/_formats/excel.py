"""Reads Excel workbooks, with the rules for title rows and headers that CSV has."""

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

MAX_UNPACKED_BYTES = 2_000_000_000
# A sheet of more cells than this must have a value in one of every `_CELLS_A_VALUE`.
MAX_SPARSE_CELLS, _CELLS_A_VALUE = 5_000_000, 100
_NEAR_COLUMNS = 26
_LAST_ROW = 1_048_576


class _Sheet(NamedTuple):
    title: str
    rows: dict[int, list[str]]  # By their numbers.


def read_excel(source: Source) -> Iterator[Record]:
    """The sheet with the most text, and any others that have its columns."""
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
    import openpyxl

    content, sheets = io.BytesIO(source.stream.read()), []
    try:
        if sum(part.file_size for part in ZipFile(content).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{source.name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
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
    """By row and then by column. A row comes padded as far as any cell has a format."""
    sheet.reset_dimensions()  # Some programs state a size that is too small.
    rows = {}
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _LAST_ROW:
            raise ValueError("it has more rows than Excel allows")
        filled = compress(count(), map(is_not, row, repeat(None)))
        columns = islice(filled, len(row) - row.count(None))
        if cells := {column: text for column in columns if (text := _text(row[column]))}:
            rows[number] = cells
    return rows


def _as_table(cells: dict[int, dict[int, str]], name: str) -> dict[int, list[str]]:
    """Empty columns far to the right are left out, so that a stray value there costs little."""
    used = {column for row in cells.values() for column in row}
    columns = sorted(used.union(range(min(max(used), _NEAR_COLUMNS))))
    values = sum(map(len, cells.values()))
    if len(cells) * len(columns) > max(MAX_SPARSE_CELLS, _CELLS_A_VALUE * values):
        raise InputError(
            f"{name} has {values:,} values scattered over {len(cells):,} rows and {len(used):,} "
            "columns, so it is no table. Copy the table to a workbook of its own."
        )
    return {number: [row.get(column, "") for column in columns] for number, row in cells.items()}


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "")
