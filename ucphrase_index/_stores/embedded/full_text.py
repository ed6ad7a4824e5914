"""The full-text table. Each field of a document has a row, so a search can name fields."""

import sqlite3
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._stores.base import Clause

# Text is split into words before it is stored, so this tokenizer must not split them further.
CREATE = """CREATE VIRTUAL TABLE words USING fts5 (body, tokenize = "ascii tokenchars '_.:,'''")"""
# A rowid holds the document's row in its high bits, and the field's id in this many low bits.
BITS = 24
# Joins a field's values. No query has this word, so no phrase matches across two values.
_VALUE_SEPARATOR = " \u2063 "


def add(
    db: sqlite3.Connection, row: int, values: Iterable[tuple[str, Any]], ids: Mapping[str, Any]
) -> None:
    """Indexes a document's (path, value) pairs. `ids[path][0]` is the id of a path's field."""
    texts: dict[str, list[str]] = {}
    for path, value in values:
        if isinstance(value, str | int) and path in ids:
            texts.setdefault(path, []).append(" ".join(searched_words(str(value))))
    rows = sorted(
        (row << BITS | ids[path][0], _VALUE_SEPARATOR.join(parts)) for path, parts in texts.items()
    )
    db.executemany("INSERT INTO words (rowid, body) VALUES (?, ?)", rows)


def remove(db: sqlite3.Connection, row: int) -> None:
    db.execute("DELETE FROM words WHERE rowid >= ? AND rowid < ?", (row << BITS, row + 1 << BITS))


def expression(clause: Clause) -> str:
    """Returns the clause as an FTS5 query."""
    star = "*" if clause.is_prefix else ""
    return " OR ".join(f'"{" ".join(words)}"{star}' for words in product(*clause.words))
