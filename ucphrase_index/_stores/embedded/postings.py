"""The inverted index of the facets: the rows of the table `terms` again, sorted by value.

A SQL index would do, but a few hundred new documents change pages all over a large one. So their
terms wait in `terms`, and are posted many at a time, in sorted order.
"""

import sqlite3

CREATE = (
    """CREATE TABLE postings (
        field_id INTEGER, value TEXT, row INTEGER, PRIMARY KEY (field_id, value, row))
        WITHOUT ROWID""",
    "CREATE TABLE unposted (row INTEGER PRIMARY KEY)",
    """CREATE TRIGGER unpost AFTER DELETE ON terms BEGIN
        DELETE FROM postings WHERE field_id = old.field_id AND value = old.value AND row = old.row;
    END""",
)
_MIN_DOCUMENTS_TO_WAIT = 10_000  # In a smaller store, terms are posted with each write.
_MAX_WAITING_SHARE = 0.1  # Of the store's documents.


def has_unposted(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT EXISTS (SELECT * FROM unposted)").fetchone()[0])


def is_due(db: sqlite3.Connection) -> bool:
    """Whether so many documents are waiting that they should be posted now."""
    counts = "SELECT count(*), (SELECT max(row) FROM documents) FROM unposted"
    waiting, documents = db.execute(counts).fetchone()
    return bool(documents < _MIN_DOCUMENTS_TO_WAIT or waiting >= _MAX_WAITING_SHARE * documents)


def post(db: sqlite3.Connection) -> None:
    db.execute(
        """INSERT OR IGNORE INTO postings
           SELECT field_id, value, row FROM terms WHERE row IN unposted ORDER BY 1, 2, 3"""
    )
    db.execute("DELETE FROM unposted")
