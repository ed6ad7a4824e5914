"""The `Store` implementation on one SQLite file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base import jsonio
from ucphrase_index._base.dates import first_date
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import (
    UNGUARDED,
    Document,
    Found,
    Guard,
    IndexInfo,
    Outcome,
    Pages,
    Ref,
    Search,
    Selection,
    View,
    enrichment_mapping,
)
from ucphrase_index._stores.embedded import postings, queries
from ucphrase_index._stores.embedded.counts import EmbeddedCounts
from ucphrase_index._stores.embedded.database import Database, placeholders
from ucphrase_index._stores.embedded.full_text import BITS
from ucphrase_index._stores.embedded.ordering import ordered_rows
from ucphrase_index._stores.embedded.queries import Condition
from ucphrase_index._stores.embedded.state import EmbeddedState
from ucphrase_index._stores.embedded.tables import EmbeddedTables
from ucphrase_index._stores.embedded.writing import Writer

_NAME = "(SELECT name FROM indices WHERE id = d.index_id)"
_COLUMNS = f"d.row, {_NAME}, d.id, d.seq, d.source"
_PAGE_DOCUMENTS = 500
_PAGE_BYTES = 4_000_000


class EmbeddedStore:
    strain = 0

    def __init__(self, path: Path) -> None:
        self.options = StoreOptions(db=path.absolute())
        self.database = Database(path)
        self.tables = EmbeddedTables(self.database)
        self.counts = EmbeddedCounts(self.database)
        self.state = EmbeddedState(self.database)

    def close(self) -> None:
        self.database.close()

    def describe(self, index: str) -> list[IndexInfo]:
        indices = self.database.read("SELECT id, name, owner FROM indices ORDER BY name")
        patterns = index.split(",")
        if not {p for p in patterns if "*" not in p} <= {name for _, name, _ in indices}:
            return []
        fields = "SELECT path, type FROM fields WHERE index_id = ?"
        return [
            IndexInfo(
                name,
                dict(self.database.read(fields, id_)),
                owner=owner and jsonio.loads(owner),
                uuid=str(id_),
            )
            for id_, name, owner in indices
            if any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
        ]

    def check_access(
        self, indices: Sequence[IndexInfo], to_create: Sequence[str], probe: bool
    ) -> None:
        if probe:
            with self.database.write() as db:
                db.execute("DELETE FROM state WHERE 0")

    def create(
        self,
        index: str,
        owner: Mapping[str, Any] | None = None,
        lax_date: str | None = None,
        other_dates: bool = True,
    ) -> None:
        with self.database.write() as db:
            values = (index, jsonio.dumps(owner) if owner else None)
            db.execute("INSERT OR IGNORE INTO indices (name, owner) VALUES (?, ?)", values)

    def drop(self, index: str) -> None:
        in_index = "index_id = (SELECT id FROM indices WHERE name = ?)"
        with self.database.write() as db:
            for table, column in (("terms", "row"), ("words", f"rowid >> {BITS}")):
                rows = f"(SELECT row FROM documents WHERE {in_index})"
                db.execute(f"DELETE FROM {table} WHERE {column} IN {rows}", (index,))
            for table in ("documents", "fields"):
                db.execute(f"DELETE FROM {table} WHERE {in_index}", (index,))
            db.execute("DELETE FROM indices WHERE name = ?", (index,))

    def prepare(
        self, info: IndexInfo, target: str, nested_spans: bool, types: Iterable[str] = ()
    ) -> None:
        with self.database.write() as db:
            Writer(db).map_fields(info.name, target, enrichment_mapping(nested_spans, types))

    def count(self, selection: Selection) -> int:
        return self.counts.documents(queries.selected(selection))

    def scan(self, selection: Selection, view: View, readers: int = 1) -> Pages:
        if selection.since:
            raise UsageError(
                "The embedded store tracks changes itself. Leave out `modified_field`."
            )
        for page in self._pages(queries.selected(selection), view):
            if sampled := selection.sample_of(page):
                yield sampled

    def checkpoint(self, indices: Sequence[IndexInfo]) -> dict[str, int]:
        return {str(id_): seq for id_, seq in self.database.read("SELECT id, seq FROM indices")}

    def changes(
        self,
        selection: Selection,
        indices: Sequence[IndexInfo],
        after: Mapping[str, int],
        view: View,
    ) -> Pages:
        newer = "d.row IN (SELECT row FROM documents WHERE index_id = ? AND seq > ?)"
        for info in indices:
            condition = queries.selected(selection).also(
                newer, int(info.uuid), after.get(info.uuid, -1)
            )
            yield from self._pages(condition, view)

    def fetch(self, refs: Sequence[Ref], view: View) -> list[Document | None]:
        select = f"""SELECT {_COLUMNS} FROM documents d
            WHERE d.index_id = (SELECT id FROM indices WHERE name = ?) AND d.id = ?"""
        found = (self.database.read(select, ref.index_name, ref.id) for ref in refs)
        return [_document(rows[0], view) if rows else None for rows in found]

    def put(self, records: Sequence[tuple[Ref, bytes]]) -> list[Outcome]:
        with self.database.write() as db, Writer(db) as writer:
            return [writer.put(ref, source) for ref, source in records]

    def update(
        self, target: str, values: Sequence[tuple[Ref, bytes]], guard: Guard = UNGUARDED
    ) -> list[Outcome]:
        with self.database.write() as db, Writer(db, guard.indices) as writer:
            return [writer.set_field(ref, target, value) for ref, value in values]

    def unset(self, target: str, refs: Sequence[Ref], guard: Guard = UNGUARDED) -> list[Outcome]:
        with self.database.write() as db, Writer(db, guard.indices) as writer:
            return [writer.set_field(ref, target, None) for ref in refs]

    def release(self, index: str) -> None:
        """Empties the write-ahead log, which may hold erased text. Writes leave no guards here."""
        self.refresh(index)
        self.database.read("PRAGMA wal_checkpoint(TRUNCATE)")

    def delete(self, refs: Sequence[Ref]) -> list[Outcome]:
        with self.database.write() as db, Writer(db) as writer:
            return [writer.delete(ref) for ref in refs]

    def refresh(self, index: str) -> None:
        """Posts every index's newly enriched documents. Any other write is searchable at once."""
        if self.database.read("SELECT * FROM unposted LIMIT 1"):
            with self.database.write() as db:
                postings.post(db)

    def search(self, selection: Selection, search: Search) -> Found:
        condition, ordered = (
            queries.selected(selection),
            ordered_rows(selection, search),
        )
        page = self.database.read(
            f"{ordered.sql} LIMIT ? OFFSET ?", *ordered.values, search.size, search.offset
        )
        select = f"SELECT {_COLUMNS} FROM documents d WHERE d.row = ?"
        hits = [
            _document(found, View(search.paths))
            for row, _ in page
            for found in self.database.read(select, row)
        ]
        total = 0 if search.paths else self.counts.documents(condition)

        def facet(name: str) -> list[tuple[str, int]]:
            path, size = f"{search.target}.{name}", search.facets
            return self.counts.top_terms(selection, condition, total, path, size) if size else []

        types = {name: facet(f"types.{name}") for name in search.type_facets}
        return Found(total, hits, facet(search.facet_field), types, [score for _, score in page])

    bm25_factor = 2.2

    def allows_patterns(self, selection: Selection, field: str) -> bool:
        return True

    def _pages(self, condition: Condition, view: View) -> Iterator[list[Document]]:
        columns = f"d.row, {_NAME}, d.id, d.seq" if view.is_listing else "d.row, length(d.source)"
        select = f"""SELECT {columns} FROM documents d
            WHERE {condition.sql} AND d.row > ? ORDER BY d.row LIMIT {10 * _PAGE_DOCUMENTS}"""
        last = 0
        while sizes := self.database.read(select, *condition.values, last):
            last = sizes[-1][0]
            if view.is_listing:
                yield [Document(Ref(index, id_, None, seq, 1), {}) for _, index, id_, seq in sizes]
                continue
            for page in batches(sizes, _PAGE_DOCUMENTS, _PAGE_BYTES, lambda row: int(row[1])):
                rows = [row for row, _ in page]
                wanted = f"SELECT {_COLUMNS} FROM documents d WHERE d.row IN {placeholders(rows)}"
                yield [_document(row, view) for row in self.database.read(wanted, *rows)]


def _document(row: Sequence[Any], view: View) -> Document:
    _, index, id_, seq, data = row
    source = jsonio.loads(data) if view.paths else jsonio.loads_exact(data)
    date = first_date(values_at(source, view.date_field)) if view.date_field else None
    return Document(Ref(index, id_, None, seq, 1), source, date)
