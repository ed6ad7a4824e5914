"""Converts the dates of the records that are loaded to ISO format."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.control import Control
from ucphrase_index._base.dates import (
    AmbiguousDateError,
    DateOrder,
    evident_order,
    from_date_parts,
    says_undated,
    to_iso_date,
    to_iso_period,
)
from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.source import Record

_DEFAULT_DATE_FIELD = "date"
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


class DateNormaliser:
    """Rewrites one top-level field as ISO dates. A field that was not named need hold none.

    Call `inspect` on every record, then `decide`, and then `normalised` on each record's JSON.
    """

    def __init__(self, field: str | None, order: Any, is_lenient: bool = False) -> None:
        self.field = field or _DEFAULT_DATE_FIELD
        self._required = bool(field or order) and not is_lenient
        self._order: DateOrder | None = order
        self._evident: dict[DateOrder, str] = {}
        self._ambiguous = self._unreadable = ""
        self._seen = self._needs_rewriting = self._any_read = self._has_partial_dates = False
        self._has_text = self._has_seconds = False
        self.is_bibliographic = False  # Such records have no other date to map.

    def inspect(self, record: Record) -> None:
        self.is_bibliographic |= record.is_bibliographic
        for value in self._values(record.values):
            self._seen = True
            self._has_text |= isinstance(value, str)
            self._has_seconds |= _is_in_seconds(value)
            location = f"{record.location}: '{str(value)[:40]}' in '{self.field}'"
            if order := evident_order(value):
                self._evident.setdefault(order, location)
            try:
                if (date := self._to_iso(value)) != value:
                    self._needs_rewriting = True
                    self._has_partial_dates |= len(date or "") < len("2024-03-31")
                self._any_read = True
            except AmbiguousDateError:
                self._ambiguous, self._needs_rewriting = self._ambiguous or location, True
            except ValueError:
                self._unreadable = self._unreadable or location

    @property
    def lax_field(self) -> str | None:
        """The field, if a cluster must be told that it holds dates."""
        are_mixed = self._unreadable and (self._any_read or self._ambiguous)
        return self.field if are_mixed or self._has_partial_dates or self.is_bibliographic else None

    def decide(self, control: Control) -> None:
        """Chooses day or month first, and raises or warns about dates that cannot be read."""
        if self._required and not self._seen:
            raise InputError(f"No record has the field '{self.field}'. Check `date_field`.")
        if self._ambiguous and len(self._evident) != 1:
            raise InputError(
                f"{self._ambiguous} could be day or month first. Set `date_order` to dmy or mdy."
            )
        if self._unreadable and self._required:
            raise InputError(
                f"{self._unreadable} is not a date. Write it as 2024-03-31, or empty it."
            )
        if self._unreadable:
            control.progress.note(
                f"{self._unreadable} is not a date. Such values are stored as they are."
            )
        if self._ambiguous:
            self._order = next(iter(self._evident))
        self._needs_rewriting |= self._has_text and self._has_seconds

    def normalised(self, body: bytes) -> bytes:
        if not self._needs_rewriting:
            return body
        for value in self._values(jsonio.loads_exact(body)):
            with suppress(ValueError):
                if (date := self._to_iso(value)) != value:
                    return splice.with_member(body, self.field, jsonio.dumps(date))
        return body

    def _values(self, values: dict[str, Any]) -> Iterator[Any]:
        value = values.get(self.field)
        if (isinstance(value, str | int) and str(value).strip()) or _has_parts(value):
            yield value

    def _to_iso(self, value: Any) -> Any:
        """Returns a date in ISO format. Most numbers, and ISO dates of any precision, are kept."""
        if _has_parts(value):
            return (parts := from_date_parts(value)) and to_iso_period(parts)
        if says_undated(value):
            return None
        if isinstance(value, str) and re.fullmatch(r"\d{5}(\.\d+)?", value):  # A spreadsheet's day.
            return (_SPREADSHEET_EPOCH + datetime.timedelta(int(value[:5]))).isoformat()
        date = to_iso_date(value, self._order)
        if self._has_text and _is_in_seconds(value):  # A date field would take it for milliseconds.
            return date
        is_iso = isinstance(value, int) or value.startswith(date)
        return value if is_iso else to_iso_period(value, self._order)


def _is_in_seconds(value: Any) -> bool:
    return isinstance(value, int) and 10**8 <= value < 10**10


def _has_parts(value: Any) -> bool:
    return isinstance(value, dict) and "date-parts" in value
