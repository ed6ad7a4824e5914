"""Converts a SQLite file that an earlier release wrote to today's format."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from ucphrase_index._analysis.fields import leaves
from ucphrase_index._base import jsonio
from ucphrase_index._stores.base import is_target
from ucphrase_index._stores.embedded import full_text, postings
from ucphrase_index._stores.embedded.writing import earliest_dates


def migrate(db: sqlite3.Connection, version: int) -> None:
    if version < 3:
        # Format 1 had all of a document's strings in one full-text row. Format 2 left more accents
        # and elided articles on words, and took the day of a time as it was written, not in UTC.
        db.execute("DROP TABLE texts" if version < 2 else "DROP TABLE words")
        db.execute(full_text.CREATE)
        for row, values, field_ids in _documents(db):
            full_text.add(db, row, values, field_ids)
            db.executemany(
                "UPDATE terms SET value = ?1 WHERE row = ?2 AND field_id = ?3 AND value != ?1",
                [(day, row, *field_ids[path]) for path, day in earliest_dates(values).items()],
            )
        db.execute("DROP INDEX terms_by_value")
        for statement in postings.CREATE:
            db.execute(statement)
        db.execute("INSERT INTO unposted SELECT row FROM documents")
        postings.post(db)


def _documents(
    db: sqlite3.Connection,
) -> Iterator[tuple[int, list[tuple[str, Any]], dict[str, tuple[int]]]]:
    """Yields each document's row, its values outside any enrichment, and its index's field ids."""
    fields: dict[int, dict[str, tuple[int]]] = {}
    for index_id, path, id_ in db.execute("SELECT index_id, path, id FROM fields"):
        fields.setdefault(index_id, {})[path] = (id_,)
    for row, index_id, data in db.execute("SELECT row, index_id, source FROM documents ORDER BY 1"):
        field_ids, source = fields.get(index_id, {}), jsonio.loads(data)
        original = {name: value for name, value in source.items() if not is_target(name, field_ids)}
        yield row, list(leaves(original)), field_ids
