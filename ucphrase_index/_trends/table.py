"""Keeps the trends table in step with an index."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import Trend
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import state_key, trends_table
from ucphrase_index._stores.base import Store, replace_table
from ucphrase_index._trends.report import DIRECTIONS, NoComparisonError, find_trends

TABLE_ROWS = 50  # The table has up to 50 emerging phrases, and as many fading ones.
# The version of the rows' format. Version 1 stored a sentence with each example, and version 2
# had no `change`.
_FORMAT = 3
_MAX_AUTO_REFRESH_DOCS = 2_000_000  # A larger index has its trends found only on request.


def refresh_trends(collection: Collection) -> None:
    """Rewrites the table for the latest period. With nothing earlier, the table is empty."""
    if collection.store.count(collection.selection) > _MAX_AUTO_REFRESH_DOCS:
        raise StoreError(
            f"Counting every phrase of over {_MAX_AUTO_REFRESH_DOCS:,} documents is heavy, so it "
            f"is left to you. On the command line, run: ucphrase-index trends {collection.index}"
        )
    try:
        trends = find_trends(collection, TrendOptions(top=TABLE_ROWS), DIRECTIONS).trends
    except NoComparisonError:
        trends = []
    publish(collection, trends)


def keep_trends(store: Store, index: str, fingerprint: bytes, progress: Progress) -> None:
    """Refreshes the trends table, unless it was built from the index at this `fingerprint`.

    The fingerprint is stored apart from the vocabulary's, because a run may be killed after
    writing the vocabulary and before writing the trends.
    """
    key, collection = state_key("trends", index), Collection.open(store, index)
    exists = store.tables.size(trends_table(index)) is not None
    has_date_field = collection.settings and collection.settings.date_field
    is_dated = bool(has_date_field and store.count(collection.selection))
    fingerprint = b"%d %b" % (_FORMAT, fingerprint)
    if (exists and store.state.read(key) == fingerprint) or not (exists or is_dated):
        return
    if is_dated:
        progress.begin("Finding trends", None)
        try:
            store.state.write(key, b"building")
            refresh_trends(collection)
            store.state.write(key, fingerprint)
            return
        except StoreError as error:  # The documents are enriched, so the job has not failed.
            progress.note(f"The trends index was not refreshed. {error}")
    if exists:
        _drop_erased_rows(collection)


def _drop_erased_rows(collection: Collection) -> None:
    """Removes phrases that have left the vocabulary from a table that cannot be refreshed."""
    tables, name = collection.store.tables, trends_table(collection.index)
    rows = list(tables.rows(name))
    known = collection.entries([k for row in rows for k in (row["phrase"], *row.get("twins", ()))])
    kept = [
        _without_text(row)
        | {"label": known[row["phrase"]]["label"]}
        | {"twins": [twin for twin in row.get("twins", ()) if twin in known]}
        for row in rows
        if row["phrase"] in known
    ]
    if kept != rows:
        replace_table(tables, name, "trends", kept)


def publish(collection: Collection, trends: Sequence[Trend]) -> None:
    """Replaces the flat table that dashboards read."""
    rows = [
        # The phrase is under the same field as in the documents, so a dashboard filter hits both.
        {
            collection.target: {"phrases": trend["phrase"]},
            **_without_text(trend),
            "rank": rank,
            "doc_count": trend["recent_docs"] + trend["earlier_docs"],
        }
        for rank, trend in enumerate(trends, 1)
    ]
    replace_table(collection.store.tables, trends_table(collection.index), "trends", rows)


def _without_text(trend: Mapping[str, Any]) -> dict[str, Any]:
    """Drops the examples' text, since the table's readers may lack access to the documents.

    The twins' labels go too, so that erasing a document need only check their keys.
    """
    examples = [{"index": example["index"], "id": example["id"]} for example in trend["examples"]]
    kept = {name: value for name, value in trend.items() if name not in ("also", "alongside")}
    return kept | {"examples": examples}
