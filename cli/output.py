"""Prints results as a table, JSON or CSV. Users' text stays text in all three."""

import logging
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from enum import StrEnum
from typing import Any

from ucphrase_index.frontend import (
    StoreOptions,
    as_text,
    for_command_line,
    json_bytes,
    on_store,
    write_csv,
    write_json,
)

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The running command's store, if its flags named one. A suggested command must name it too.
typed_store: ContextVar[StoreOptions | None] = ContextVar("typed_store", default=None)


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def say(message: str) -> None:
    """For the person at the terminal, on standard error."""
    print(_CONTROL.sub(" ", as_said(message)), file=sys.stderr, flush=True)


def as_said(message: str) -> str:
    """A library's message, with commands that work as they stand."""
    message = for_command_line(message)
    return on_store(message, store) if (store := typed_store.get()) else message


class NoteHandler(logging.Handler):
    """Shows the notes that the library logs when it has no progress bar to give them to."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_json(value: Any) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_bytes(value) + b"\n")


def show_rows(
    rows: Iterable[Mapping[str, Any]],
    columns: Sequence[str],
    form: Format,
    title: str | None = None,
) -> None:
    """JSON shows each row whole; the others show `columns`."""
    if form is Format.JSON:
        write_json(sys.stdout.buffer, rows)
    elif form is Format.CSV:
        write_csv(sys.stdout, rows, columns)
    else:
        _table([[row.get(column) for column in columns] for row in rows], columns, title)


def show_record(record: Mapping[str, Any], form: Format) -> None:
    if form is Format.JSON:
        show_json(record)
    elif form is Format.CSV:
        show_rows([record], list(record), form)
    else:
        shown = [
            [name.replace("_", " "), _shown(value)]
            for name, value in record.items()
            if value is not None
        ]
        _table(shown, None, None)
    sys.stdout.flush()


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else _CONTROL.sub(" ", as_text(value))


def _table(rows: list[list[Any]], columns: Sequence[str] | None, title: str | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD if columns else None,
        show_header=bool(columns),
        show_edge=False,
        pad_edge=False,
    )
    for position, column in enumerate(columns or ("", "")):
        is_number = bool(rows) and isinstance(rows[0][position], int | float)
        table.add_column(
            column.replace("_", " "), justify="right" if is_number else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_shown(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 160)
    if title:
        console.print(Text(f"\n{_shown(title)}", style="bold"))
    console.print(table)
