"""Indexes files. They are read through first, so a bad line stops the job before any write."""

import datetime
import json
import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import xxhash

from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.control import Control
from ucphrase_index._base.dates import AmbiguousDateError, DateOrder, evident_order, to_iso_date
from ucphrase_index._base.errors import InputError, StoreError, UsageError
from ucphrase_index._base.parallel import batches, read_ahead
from ucphrase_index._base.results import Summary, is_enrichment
from ucphrase_index._catalog.settings import DEFAULT_TARGET
from ucphrase_index._formats.records import Record, read_records
from ucphrase_index._phrases.type_names import MAX_TYPES, type_slug
from ucphrase_index._stores.base import OWN_PREFIX, Ref, Status, Store, check_name
from ucphrase_index._text.fields import MAX_DEPTH, values_at

_MAX_ID_BYTES = 500
_USUAL_DATE_FIELD = "date"
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def load(
    store: Store,
    index: str,
    files: Sequence[str | os.PathLike[str]],
    control: Control,
    id_field: str = "id",
    date_field: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> Summary:
    started, summary = time.monotonic(), Summary()
    check_name(index)
    if date_order not in (None, "dmy", "mdy"):
        raise UsageError("--date-order must be dmy or mdy.")
    existing = store.describe(index)
    if index.startswith(OWN_PREFIX) or any(info.owner for info in existing):
        raise StoreError(f"The name {index} is kept for ucphrase-index's own data. Choose another.")
    dates, replaced = _Dates(date_field, date_order), 0
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        control.progress.begin("Reading", None)
        records = read_records(files, (id_field, dates.field), encoding, control.progress)
        total, types = _check(control.paced(records, None, len), spool, id_field, dates, control)
        if not control.stop.is_set():
            if not existing:
                store.create(index, lax_date=dates.field if dates.are_mixed else None)
            for info in () if types is None else store.describe(index):
                store.prepare(info, DEFAULT_TARGET, False, sorted(types or ())[:MAX_TYPES])
            control.progress.begin("Loading", total)
            rows = spool.execute("SELECT id, body FROM records ORDER BY rowid")
            ready = ((Ref(index, id_), dates.mended(body)) for id_, body in rows)
            for batch in control.paced(
                read_ahead([batches(ready, 1000, 4_000_000, lambda r: len(r[1]))]), None, len
            ):
                for (ref, _), outcome in zip(batch, store.put(batch), strict=True):
                    if outcome.status is Status.DONE:
                        summary.written += 1
                        replaced += not outcome.is_new
                    else:
                        control.fail(summary, ref, outcome.reason)
                summary.documents += len(batch)
                control.progress.advance(len(batch))
            store.refresh(index)
    if replaced:
        control.progress.note(
            f"{replaced:,} records replaced documents that had the same id. Run `enrich` to tag "
            "them. To keep files whose ids clash, load them in one command."
        )
    summary.interrupted = control.stop.is_set()
    summary.seconds = round(time.monotonic() - started, 2)
    return summary


def _check(
    records: Iterable[Record],
    spool: sqlite3.Connection,
    id_field: str,
    dates: "_Dates",
    control: Control,
) -> tuple[int, set[str] | None]:
    """Give every record an id of its own.

    Returns their number and, if any is enriched, the slugs of the types among them.
    """
    spool.execute(
        "CREATE TABLE records (id TEXT PRIMARY KEY, body BLOB, repeats INTEGER DEFAULT 1)"
    )
    total, unnamed = 0, 0
    types: set[str] | None = None
    repeated: list[Any] = [0, ""]
    for record in records:
        try:
            named = values_at(record.values, id_field)
            values_at(record.values, "")
        except InputError:
            raise InputError(
                f"{record.where}: values are nested more than {MAX_DEPTH} deep. Flatten them."
            ) from None
        body, id_ = record.to_json(), _id(named, record, id_field)
        unnamed += not id_
        id_ = unique = id_ or xxhash.xxh3_64_hexdigest(jsonio.dumps(record.values))
        while not spool.execute(
            "INSERT OR IGNORE INTO records (id, body) VALUES (?, ?)", (unique, body)
        ).rowcount:
            bump = "UPDATE records SET repeats = repeats + 1 WHERE id = ? RETURNING repeats"
            unique = f"{id_}~{spool.execute(bump, (id_,)).fetchall()[0][0]}"
        if unique != id_:
            repeated = [repeated[0] + 1, repeated[1] or f"{record.where} is stored as '{unique}'"]
        dates.look_at(record)
        stored = record.values.get(DEFAULT_TARGET)
        if is_enrichment(stored):
            facets = stored["types"] if isinstance(stored.get("types"), dict) else {}
            types = (types or set()) | {name for name in facets if name and name == type_slug(name)}
        total += 1
        control.progress.advance(1)
    if control.stop.is_set():
        return total, None
    if not total:
        raise InputError(
            "The files hold no records. A CSV file needs a header and at least one row."
        )
    if unnamed == total and id_field != "id":
        raise InputError(f"No record has the field '{id_field}'. Check --id-field.")
    dates.settle(control)
    if unnamed:
        control.progress.note(
            f"{unnamed:,} records have no '{id_field}', so their ids come from their content."
        )
    if repeated[0]:
        control.progress.note(
            f"{repeated[0]:,} records repeat an earlier id. All are kept: {repeated[1]}."
        )
    return total, types


def _id(values: list[Any], record: Record, id_field: str) -> str:
    if values and isinstance(values[0], float) and record.written:  # 2101.10 is not 2101.1.
        values = values_at(json.loads(record.written, parse_float=str), id_field)
    text = str(values[0]).strip().encode(errors="backslashreplace") if values else b""
    if len(values) > 1 or len(text) > _MAX_ID_BYTES:
        raise InputError(
            f"{record.where}: '{id_field}' must be one value of at most {_MAX_ID_BYTES} bytes. "
            "Give --id-field another field."
        )
    return text.decode()


class _Dates:
    """Respells one top-level field as ISO dates. If the user did not name it, it may hold none."""

    def __init__(self, field: str | None, order: Any) -> None:
        self.field, self._required = field or _USUAL_DATE_FIELD, bool(field or order)
        self._order: DateOrder | None = order
        self._evident: dict[DateOrder, str] = {}
        self._ambiguous = self._unreadable = ""
        self._seen = self._needs_mending = self._any_read = False

    def look_at(self, record: Record) -> None:
        for value in self._values(record.values):
            self._seen = True
            where = f"{record.where}: '{str(value)[:40]}' in '{self.field}'"
            if order := evident_order(value):
                self._evident.setdefault(order, where)
            try:
                self._needs_mending |= self._respelt(value) != value
                self._any_read = True
            except AmbiguousDateError:
                self._ambiguous, self._needs_mending = self._ambiguous or where, True
            except ValueError:
                self._unreadable = self._unreadable or where

    @property
    def are_mixed(self) -> bool:
        return bool(self._unreadable and (self._any_read or self._ambiguous))

    def settle(self, control: Control) -> None:
        if self._required and not self._seen:
            raise InputError(f"No record has the field '{self.field}'. Check --date-field.")
        if self._ambiguous and len(self._evident) != 1:
            raise InputError(
                f"{self._ambiguous} could be day or month first. Give --date-order dmy or mdy."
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

    def mended(self, body: bytes) -> bytes:
        if not self._needs_mending:
            return body
        for value in self._values(jsonio.loads_exact(body)):
            with suppress(ValueError):
                if (date := self._respelt(value)) != value:
                    return splice.with_member(body, self.field, jsonio.dumps(date))
        return body

    def _values(self, values: dict[str, Any]) -> Iterator[Any]:
        if isinstance(value := values.get(self.field), str | int) and str(value).strip():
            yield value

    def _respelt(self, value: Any) -> Any:
        """What is already a number or in ISO form, to whatever precision, stays as it is."""
        if isinstance(value, str) and re.fullmatch(r"\d{5}(\.\d+)?", value):  # A spreadsheet's day.
            return (_SPREADSHEET_EPOCH + datetime.timedelta(int(value[:5]))).isoformat()
        date = to_iso_date(value, self._order)
        return (
            value
            if isinstance(value, int) or date.startswith(value) or value.startswith(date)
            else date
        )
