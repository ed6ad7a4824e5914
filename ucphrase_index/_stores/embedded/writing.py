"""Writes documents in one transaction, keeping their full text, terms and field list in step."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, Self

from ucphrase_index._analysis.fields import leaves
from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.dates import first_date
from ucphrase_index._stores.base import IndexInfo, Outcome, Ref, Status, is_target
from ucphrase_index._stores.embedded import full_text, postings

_FACETS = ("areas", "topics", "subjects", "keyphrases", "phrases", "language", "text_hash")
_MAX_DATE_LENGTH = 60  # A string of this length or more is not tried as a date.
_TYPES = {str: "text", dict: "object", bool: "boolean", int: "long", float: "float"}
_ADD_TERMS = """
    INSERT OR IGNORE INTO terms SELECT document.key, field.key, term.value
    FROM json_each(?) document, json_each(document.value) field, json_each(field.value) term
    WHERE term.type = 'text'"""
_REMOVE_OTHER_TERMS = """
    DELETE FROM terms WHERE row = ? AND field_id = ?
    AND value NOT IN (SELECT value FROM json_each(?) WHERE type = 'text')"""


def earliest_dates(values: Iterable[tuple[str, Any]]) -> dict[str, str]:
    """Returns the earliest date at each path that holds a date."""
    short: dict[str, list[Any]] = {}
    for path, value in values:
        if isinstance(value, int) or (isinstance(value, str) and len(value) < _MAX_DATE_LENGTH):
            short.setdefault(path, []).append(value)
    return {path: day for path, candidates in short.items() if (day := first_date(candidates))}


class Writer:
    """A context manager that writes documents, and adds their facet terms on exit."""

    def __init__(self, db: sqlite3.Connection, known: Sequence[IndexInfo] = ()) -> None:
        """If an index in `known` has been deleted and made again, its documents count as gone."""
        self._db = db
        self._ids: dict[str, int] = dict(db.execute("SELECT name, id FROM indices"))
        self._ids |= {info.name: int(info.uuid) for info in known}
        self._fields: dict[str, dict[str, tuple[int, str]]] = {}
        self._new_terms: dict[str, dict[str, Any]] = {}  # By document row, and then by field id.
        # The terms may wait to be posted only if each write gives a document its first enrichment.
        self._may_wait = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        """Adds all new terms in one statement, during which other Python threads can run."""
        if self._new_terms and error_type is None:
            self._db.execute(_ADD_TERMS, (jsonio.dumps(self._new_terms).decode(),))
            rows = [(int(row),) for row in self._new_terms]
            self._db.executemany("INSERT OR IGNORE INTO unposted VALUES (?)", rows)
            if not self._may_wait or postings.is_due(self._db):
                postings.post(self._db)

    def map_fields(self, index: str, path: str, definition: dict[str, Any]) -> None:
        self._map(index, path, definition["type"])
        if definition["type"] == "object":
            for name, inner in definition.get("properties", {}).items():
                self.map_fields(index, f"{path}.{name}", inner)

    def put(self, ref: Ref, data: bytes) -> Outcome:
        row, _, outcome = self._find(ref)
        if ref.seq_no is not None and outcome.status is not Status.DONE:
            return Outcome(Status.CHANGED)
        source, index = jsonio.loads(data), ref.index_name
        if row is None:
            insert = "INSERT INTO documents (index_id, id) VALUES (?, ?)"
            row = self._db.execute(insert, (self._ids[index], ref.id)).lastrowid
        self._store(index, row, data)
        self._db.execute("DELETE FROM terms WHERE row = ?", (row,))
        self._new_terms[str(row)], self._may_wait = {}, False
        for target in [name for name in source if is_target(name, self._mapped(index))]:
            self._new_terms[str(row)] |= self._facets(index, target, source.pop(target))
        values = list(leaves(source))
        for path, value in values:
            self._map(index, path, _TYPES[type(value)])
        # Any field may later be named as the date field, so each field's earliest date is a term.
        for path, day in earliest_dates(values).items():
            self._new_terms[str(row)][str(self._mapped(index)[path][0])] = [day]
        if outcome.status is not Status.GONE:
            full_text.remove(self._db, row)
        full_text.add(self._db, row, values, self._mapped(index))
        return Outcome(Status.DONE, is_new=outcome.status is Status.GONE)

    def set_field(self, ref: Ref, target: str, value: bytes | None) -> Outcome:
        """Sets the field `target` to the JSON `value`, or removes the field if `value` is None."""
        row, data, outcome = self._find(ref)
        if outcome.status is Status.DONE:
            source = jsonio.loads(data)
            new = self._facets(ref.index_name, target, value and jsonio.loads(value))
            if (old := source.get(target)) is not None:
                self._may_wait = False
                for id_ in self._facets(ref.index_name, target, old):
                    kept = jsonio.dumps(new.get(id_, [])).decode()
                    self._db.execute(_REMOVE_OTHER_TERMS, (row, int(id_), kept))
            self._new_terms.setdefault(str(row), {}).update(new)
            if value is None or target in source:
                self._store(ref.index_name, row, splice.with_member(data, target, value))
            else:
                self._store(ref.index_name, row, splice.with_new_member(data, target, value))
        return outcome

    def delete(self, ref: Ref) -> Outcome:
        row, _, outcome = self._find(ref)
        if outcome.status is Status.DONE:
            for table in ("documents", "terms"):
                self._db.execute(f"DELETE FROM {table} WHERE row = ?", (row,))
            full_text.remove(self._db, row)
            self._advance(ref.index_name)
        return outcome

    def _find(self, ref: Ref) -> tuple[Any, Any, Outcome]:
        """Returns the document's row and source, and whether `ref` is its current version."""
        select = "SELECT row, source, seq FROM documents WHERE index_id = ? AND id = ?"
        found = self._db.execute(select, (self._ids.get(ref.index_name), ref.id)).fetchone()
        if found is None:
            return None, None, Outcome(Status.GONE)
        is_current = ref.seq_no in (None, found[2])
        return found[0], found[1], Outcome(Status.DONE if is_current else Status.CHANGED)

    def _advance(self, index: str) -> None:
        self._db.execute("UPDATE indices SET seq = seq + 1 WHERE id = ?", (self._ids[index],))

    def _store(self, index: str, row: Any, data: bytes) -> None:
        self._advance(index)
        self._db.execute(
            """UPDATE documents SET source = ?, seq = (SELECT seq FROM indices WHERE id = index_id)
               WHERE row = ?""",
            (data, row),
        )

    def _facets(self, index: str, target: str, value: Any) -> dict[str, list[Any]]:
        """Returns the values of each mapped facet of an enrichment, by the field's id."""
        if not isinstance(value, dict):
            return {}
        parts, fields = {f"{target}.{k}": value.get(k) for k in _FACETS}, self._mapped(index)
        if isinstance(types := value.get("types"), dict):
            parts |= {f"{target}.types.{name}": keys for name, keys in types.items()}
        return {
            str(fields[path][0]): found if isinstance(found, list) else [found]
            for path, found in parts.items()
            if path in fields
        }

    def _mapped(self, index: str) -> dict[str, tuple[int, str]]:
        if index not in self._fields:
            rows = self._db.execute(
                "SELECT path, id, type FROM fields WHERE index_id = ?", (self._ids[index],)
            )
            self._fields[index] = {path: (id_, kind) for path, id_, kind in rows}
        return self._fields[index]

    def _map(self, index: str, path: str, kind: str) -> None:
        known = self._mapped(index).get(path)
        if known is None or (kind == "text" and known[1] in ("long", "float", "boolean")):
            self._db.execute(
                """INSERT INTO fields (index_id, path, type) VALUES (?, ?, ?)
                   ON CONFLICT (index_id, path) DO UPDATE SET type = excluded.type""",
                (self._ids[index], path, kind),
            )
            del self._fields[index]
