"""The full-text table. Each field of a document has a row, so a search can name fields."""

import sqlite3
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._stores.base import Clause

# The text is cut into words before it is stored, so this tokenizer must leave those whole.
CREATE = """CREATE VIRTUAL TABLE words USING fts5 (body, tokenize = "ascii tokenchars '_.:,'''")"""
BITS = 24  # A rowid is the document's row, and then so many bits for the field's id.
_BETWEEN_VALUES = (
    " \u2063 "  # No query has this word, so no phrase runs from one value into the next.
)


def add(
    db: sqlite3.Connection, row: int, values: Iterable[tuple[str, Any]], ids: Mapping[str, Any]
) -> None:
    """`ids` has each path's field id first."""
    texts: dict[str, list[str]] = {}
    for path, value in values:
        if isinstance(value, str | int) and path in ids:
            texts.setdefault(path, []).append(" ".join(searched_words(str(value))))
    rows = sorted((row << BITS | ids[k][0], _BETWEEN_VALUES.join(own)) for k, own in texts.items())
    db.executemany("INSERT INTO words (rowid, body) VALUES (?, ?)", rows)


def remove(db: sqlite3.Connection, row: int) -> None:
    db.execute("DELETE FROM words WHERE rowid >= ? AND rowid < ?", (row << BITS, row + 1 << BITS))


def expression(clause: Clause) -> str:
    star = "*" * clause.is_prefix
    return " OR ".join(f'"{" ".join(words)}"{star}' for words in product(*clause.words))
