"""The `State` key-value store, in the embedded store."""

from collections.abc import Sequence

import xxhash

from ucphrase_index._stores.embedded.database import Database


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

    def sweep(self, keys: Sequence[str]) -> None:
        """SQLite overwrites old values itself, but keeps deleted words until they are merged."""
        with self._database.write() as db:
            db.execute("INSERT INTO words (words) VALUES ('optimize')")
