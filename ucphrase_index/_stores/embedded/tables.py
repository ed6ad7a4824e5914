"""Derived tables, such as a vocabulary, in the embedded store."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.embedded.database import Database, placeholders

_TABLE = "(SELECT id FROM tables WHERE name = ?)"
_DRAFT = " draft "  # Joins a table's name and a draft's timestamp. No table's name has a space.


class EmbeddedTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._size = lru_cache(16)(self._count)

    def check(self, name: str) -> None:
        """Does nothing: tables and indices have separate namespaces here, so no name clashes."""

    @contextmanager
    def rebuilding(self, name: str, kind: str, size: int) -> Iterator[str]:
        """A draft is a separate table. A draft that finishes removes the older drafts."""
        draft = f"{name}{_DRAFT}{time.time_ns():020}"
        with self._database.write() as db:
            db.execute("INSERT INTO tables (name) VALUES (?)", (draft,))
        try:
            yield draft
            with self._database.write() as db:
                if db.execute(f"SELECT {_TABLE}", (draft,)).fetchone()[0] is not None:
                    _drop(db, name, draft)
                    db.execute("UPDATE tables SET name = ? WHERE name = ?", (name, draft))
        except BaseException:
            with suppress(StoreError):
                self.drop(draft)
            raise

    def fill(self, draft: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self.upsert(draft, list(rows))

    def upsert(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        values = [(row["phrase"], row["rank"], row["doc_count"], jsonio.dumps(row)) for row in rows]
        with self._database.write() as db:
            if (id_ := db.execute(f"SELECT {_TABLE}", (name,)).fetchone()[0]) is not None:
                db.executemany(f"REPLACE INTO entries VALUES ({id_}, ?, ?, ?, ?)", values)

    def get(self, name: str, phrases: Sequence[str]) -> list[dict[str, Any]]:
        select = f"SELECT body FROM entries WHERE table_id = {_TABLE} AND phrase IN "
        return [
            jsonio.loads(body)
            for part in batches(phrases, 500)
            for (body,) in self._database.read(select + placeholders(part), name, *part)
        ]

    def rows(
        self, name: str, min_docs: int = 1, by_quality: bool = False
    ) -> Iterator[dict[str, Any]]:
        # No SQL index holds this order, so the phrases are sorted once and then read in batches.
        if by_quality:
            ordered = f"""SELECT phrase FROM entries WHERE table_id = {_TABLE} AND documents >= ?
                ORDER BY json_extract(CAST(body AS TEXT), '$.quality') DESC,
                    documents DESC, phrase"""
            for part in batches((p for (p,) in self._database.read(ordered, name, min_docs)), 500):
                found = {row["phrase"]: row for row in self.get(name, part)}
                yield from (found[phrase] for phrase in part if phrase in found)
            return
        select = f"""
            SELECT rank, phrase, body FROM entries
            WHERE table_id = {_TABLE} AND documents >= ? AND (rank, phrase) > (?, ?)
            ORDER BY rank, phrase LIMIT 1000"""
        last = (0, "")
        while rows := self._database.read(select, name, min_docs, *last):
            yield from (jsonio.loads(body) for *_, body in rows)
            last = rows[-1][:2]

    def starting_with(self, name: str, prefix: str, size: int) -> list[dict[str, Any]]:
        select = f"""SELECT body FROM entries WHERE table_id = {_TABLE} AND phrase BETWEEN ? AND ?
            ORDER BY documents DESC, phrase LIMIT ?"""
        rows = self._database.read(select, name, prefix, prefix + "\U0010ffff", size)
        return [jsonio.loads(body) for (body,) in rows]

    def size(self, name: str) -> int | None:
        return self._size(name, self._database.version())

    def _count(self, name: str, _version: object) -> int | None:
        count = (
            "SELECT (SELECT count(*) FROM entries WHERE table_id = id) FROM tables WHERE name = ?"
        )
        rows = self._database.read(count, name)
        return rows[0][0] if rows else None

    def drop(self, name: str) -> None:
        with self._database.write() as db:
            _drop(db, name, f"{name}{_DRAFT}~")


def _drop(db: sqlite3.Connection, name: str, before: str) -> None:
    """Deletes the table, and those of its drafts whose names sort before `before`."""
    chosen = "FROM tables WHERE name = ? OR name > ? AND name < ?"
    names = name, name + _DRAFT, before
    db.execute(f"DELETE FROM entries WHERE table_id IN (SELECT id {chosen})", names)
    db.execute(f"DELETE {chosen}", names)
