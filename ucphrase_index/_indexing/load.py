"""Indexes files. They are read through first, so a bad line stops the job before any write."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any

import xxhash

from ucphrase_index._analysis.fields import MAX_DEPTH, values_at
from ucphrase_index._base import jsonio
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import InputError, StoreError
from ucphrase_index._base.options.enriching import DEFAULT_TARGET
from ucphrase_index._base.options.reading import LoadOptions
from ucphrase_index._base.parallel import batches, read_ahead
from ucphrase_index._base.results import Summary, is_enrichment
from ucphrase_index._base.wording import plural
from ucphrase_index._formats.records import read_records
from ucphrase_index._formats.source import Record
from ucphrase_index._indexing.load_dates import DateNormaliser
from ucphrase_index._phrases.type_names import MAX_TYPES, type_slug
from ucphrase_index._stores.base import OWN_PREFIX, Ref, Status, Store, check_name

_MAX_ID_BYTES = 500


def load(
    store: Store,
    index: str,
    files: Sequence[str | os.PathLike[str]],
    options: LoadOptions,
    control: Control,
    is_lenient: bool = False,
    before_writing: Callable[[list[str]], None] | None = None,
) -> Summary:
    """Loads the files. With `is_lenient`, a date that cannot be read is a note and no error.

    `before_writing` is given the records' ids, once all the files are known to be readable.
    """
    started, summary, id_field = time.monotonic(), Summary(), options.id_field
    check_name(index)
    existing = store.describe(index)
    if index.startswith(OWN_PREFIX) or any(info.owner for info in existing):
        raise StoreError(f"The name {index} is kept for ucphrase-index's own data. Choose another.")
    dates, replaced = DateNormaliser(options.date_field, options.date_order, is_lenient), 0
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        control.progress.begin("Reading", None)
        records = read_records(files, (id_field, dates.field), options.encoding, control.progress)
        total, types = _spool_records(
            control.paced(records, None, len), spool, id_field, dates, control
        )
        if not control.stop.is_set():
            if before_writing:
                before_writing([id_ for (id_,) in spool.execute("SELECT id FROM records")])
            if not existing:
                store.create(
                    index, lax_date=dates.lax_field, other_dates=not dates.is_bibliographic
                )
            for info in () if types is None else store.describe(index):
                store.prepare(info, DEFAULT_TARGET, False, sorted(types or ())[:MAX_TYPES])
            control.progress.begin("Loading", total)
            rows = spool.execute("SELECT id, body FROM records ORDER BY rowid")
            ready = ((Ref(index, id_), dates.normalised(body)) for id_, body in rows)
            for batch in control.paced(
                read_ahead([batches(ready, 1000, 4_000_000, lambda r: len(r[1]))]), None, len
            ):
                for (ref, _), outcome in zip(batch, store.put(batch), strict=True):
                    if outcome.status is Status.DONE:
                        summary.written += 1
                        replaced += not outcome.is_new
                    else:
                        control.fail(summary, ref.failure(outcome.reason))
                summary.documents += len(batch)
                control.progress.advance(len(batch))
            store.refresh(index)
    if replaced:
        control.progress.note(
            f"{plural(replaced, 'record')} replaced documents with the same id. Run `enrich` to "
            "tag them. To keep files whose ids clash, load them in one command."
        )
    summary.interrupted = control.stop.is_set()
    summary.seconds = round(time.monotonic() - started, 2)
    return summary


def _spool_records(
    records: Iterable[Record],
    spool: sqlite3.Connection,
    id_field: str,
    dates: DateNormaliser,
    control: Control,
) -> tuple[int, set[str] | None]:
    """Checks each record, gives it a unique id, and puts it in `spool`.

    Returns the number of records and, if any is enriched, the slugs of the types that they use.
    """
    spool.execute(
        "CREATE TABLE records (id TEXT PRIMARY KEY, body BLOB, repeats INTEGER DEFAULT 1)"
    )
    total, unnamed = 0, 0
    types: set[str] | None = None
    repeats, first_repeat = 0, ""
    for record in records:
        try:
            ids = values_at(record.values, id_field)
            values_at(record.values, "")
        except InputError:
            raise InputError(
                f"{record.location}: values are nested more than {MAX_DEPTH} deep. Flatten them."
            ) from None
        if record.id is not None and id_field in ("id", "_id"):
            ids = [record.id]
        body, id_ = record.to_json(), _id(ids, record, id_field)
        unnamed += not id_
        id_ = unique = id_ or xxhash.xxh3_64_hexdigest(jsonio.dumps(record.values))
        while not spool.execute(
            "INSERT OR IGNORE INTO records (id, body) VALUES (?, ?)", (unique, body)
        ).rowcount:
            bump = "UPDATE records SET repeats = repeats + 1 WHERE id = ? RETURNING repeats"
            unique = f"{id_}~{spool.execute(bump, (id_,)).fetchall()[0][0]}"
        if unique != id_:
            repeats += 1
            first_repeat = first_repeat or f"{record.location} is stored as '{unique}'"
        dates.inspect(record)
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
        raise InputError(f"No record has the field '{id_field}'. Check `id_field`.")
    dates.decide(control)
    if unnamed:
        control.progress.note(
            f"{plural(unnamed, 'record has', 'records have')} no '{id_field}'. "
            "Such a record's id comes from its content."
        )
    if repeats:
        control.progress.note(
            f"{plural(repeats, 'record repeats', 'records repeat')} an earlier id. "
            f"All are kept: {first_repeat}."
        )
    return total, types


def _id(values: list[Any], record: Record, id_field: str) -> str:
    if values and isinstance(values[0], float) and record.written:  # 2101.10 is not 2101.1.
        values = values_at(json.loads(record.written, parse_float=str), id_field)
    text = str(values[0]).strip().encode(errors="backslashreplace") if values else b""
    if len(values) > 1 or len(text) > _MAX_ID_BYTES:
        raise InputError(
            f"{record.location}: '{id_field}' must be one value of at most {_MAX_ID_BYTES} bytes. "
            "Give `id_field` another field."
        )
    return text.decode()
