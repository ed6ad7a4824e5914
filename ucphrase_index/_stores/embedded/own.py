"""Remembered state and derived tables in the embedded store."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.embedded.database import Database, marks

_TABLE = "(SELECT id FROM tables WHERE name = ?)"


class EmbeddedState:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, key: str) -> bytes | None:
        rows = self._database.read("SELECT value FROM state WHERE key = ?", key)
        return rows[0][0] if rows else None

    def version(self, key: str) -> bytes | None:
        return None if (value := self.read(key)) is None else xxhash.xxh3_64_digest(value)

    def write(self, key: str, value: bytes) -> None:
        with self._database.write() as db:
            db.execute("REPLACE INTO state VALUES (?, ?)", (key, value))

    def delete(self, key: str) -> None:
        with self._database.write() as db:
            db.execute("DELETE FROM state WHERE key = ?", (key,))


class EmbeddedTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._size = lru_cache(16)(self._count)

    def check(self, name: str) -> None:
        """Tables have names of their own here, so none can clash with an index."""

    def replace(self, name: str, kind: str, rows: Iterable[Mapping[str, Any]]) -> None:
        with self._database.write() as db:
            db.execute("INSERT OR IGNORE INTO tables (name) VALUES (?)", (name,))
            db.execute(f"DELETE FROM entries WHERE table_id = {_TABLE}", (name,))
            _insert(db, name, rows)

    def upsert(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        with self._database.write() as db:
            _insert(db, name, rows)

    def get(self, name: str, phrases: Sequence[str]) -> list[dict[str, Any]]:
        select = f"SELECT body FROM entries WHERE table_id = {_TABLE} AND phrase IN "
        return [
            jsonio.loads(body)
            for part in batches(phrases, 500)
            for (body,) in self._database.read(select + marks(part), name, *part)
        ]

    def rows(
        self, name: str, min_docs: int = 1, by_quality: bool = False
    ) -> Iterator[dict[str, Any]]:
        if by_quality:  # No index holds this order, so it is sorted once.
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
            db.execute(f"DELETE FROM entries WHERE table_id = {_TABLE}", (name,))
            db.execute("DELETE FROM tables WHERE name = ?", (name,))


def _insert(db: Any, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
    values = (
        (name, row["phrase"], row["rank"], row["doc_count"], jsonio.dumps(row)) for row in rows
    )
    db.executemany(f"REPLACE INTO entries VALUES ({_TABLE}, ?, ?, ?, ?)", values)
