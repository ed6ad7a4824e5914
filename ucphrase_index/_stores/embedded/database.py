"""The SQLite file: its schema, its format version, and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._stores.embedded import full_text, postings
from ucphrase_index._stores.embedded.migrations import migrate

FORMAT = 3
_APPLICATION_ID = 0x55435048  # "UCPH"
_SCHEMA = f"""
CREATE TABLE indices (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE NOT NULL, owner BLOB,
    seq INTEGER DEFAULT 0);
CREATE TABLE fields (
    id INTEGER PRIMARY KEY, index_id INTEGER, path TEXT, type TEXT, UNIQUE (index_id, path));
CREATE TABLE documents (
    row INTEGER PRIMARY KEY, index_id INTEGER, id TEXT, seq INTEGER, source BLOB,
    UNIQUE (index_id, id));
CREATE INDEX documents_by_index ON documents (index_id);
CREATE INDEX documents_by_seq ON documents (index_id, seq);
{full_text.CREATE};
CREATE TABLE terms (
    row INTEGER, field_id INTEGER, value TEXT, PRIMARY KEY (row, field_id, value)) WITHOUT ROWID;
CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB);
CREATE TABLE tables (id INTEGER PRIMARY KEY, name TEXT UNIQUE NOT NULL);
CREATE TABLE entries (
    table_id INTEGER, phrase TEXT, rank INTEGER, documents INTEGER, body BLOB,
    UNIQUE (table_id, phrase));
CREATE INDEX entries_by_rank ON entries (table_id, rank, phrase);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT}
"""


class Database:
    """One SQLite connection that threads share under a lock. The first write creates the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._closings = 0  # SQLite's own counters start again with each connection.

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection, self._closings = None, self._closings + 1

    def read(self, statement: str, *values: Any) -> list[Any]:
        if self._connection is None and not self.path.exists():
            return []
        with self._open() as connection:
            return connection.execute(statement, values).fetchall()

    def version(self) -> object:
        """Returns a value that changes with every write, by this connection or another."""
        changes = self.read("SELECT data_version, total_changes() FROM pragma_data_version")
        return self._closings, *changes

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with self._open() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                yield self._connection
            except sqlite3.Error as error:
                raise StoreError(
                    f"Cannot use the embedded store {self.path}: {error}. Check `db`, "
                    "the folder's permissions and the free disk space."
                ) from error

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, 600, isolation_level=None, check_same_thread=False)
        is_empty = "SELECT NOT EXISTS (SELECT * FROM sqlite_master)"
        if connection.execute(is_empty).fetchone()[0]:
            connection.execute("PRAGMA journal_mode = WAL")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if connection.execute(is_empty).fetchone()[0]:
                    for statement in (*_SCHEMA.split(";"), *postings.CREATE):
                        connection.execute(statement)
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's database. Give `db` another file.")
        if _format_of(connection) > FORMAT:
            raise StoreError(f"{self.path} is from a newer release. Upgrade ucphrase-index.")
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000; "
            "PRAGMA wal_autocheckpoint = 16000; PRAGMA secure_delete = ON"
        )
        if _format_of(connection) < FORMAT:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if _format_of(connection) < FORMAT:  # Another process may have migrated first.
                    migrate(connection, _format_of(connection))
                    connection.execute(f"PRAGMA user_version = {FORMAT}")
        if postings.has_unposted(connection):  # A job is running, or was killed.
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                postings.post(connection)
        return connection


def _format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def placeholders(values: Any) -> str:
    """Returns SQL such as "(?, ?, ?)", with one parameter for each value."""
    return f"({', '.join('?' * len(values))})"
