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

TABLE_ROWS = 50  # In each direction.
_FORMAT = 2  # Of the rows. In version 1, each example had a sentence of its document.
_MAX_UNASKED = 2_000_000


def refresh_trends(collection: Collection) -> None:
    """For the latest period. With nothing to compare it with, the table is empty."""
    if collection.store.count(collection.selection) > _MAX_UNASKED:
        raise StoreError(
            f"Counting every phrase of over {_MAX_UNASKED:,} documents is heavy, so it is left to "
            f"you. On the command line, run: ucphrase-index trends {collection.index}"
        )
    try:
        trends = find_trends(collection, TrendOptions(top=TABLE_ROWS), DIRECTIONS).trends
    except NoComparisonError:
        trends = []
    publish(collection, trends)


def keep_trends(store: Store, index: str, mark: bytes, progress: Progress) -> None:
    """Refresh them unless they were made from what `mark` stands for.

    The vocabulary's own mark would not do, because a run may be killed between the two.
    """
    key, collection = state_key("trends", index), Collection.open(store, index)
    exists = store.tables.size(trends_table(index)) is not None
    has_date_field = collection.settings and collection.settings.date_field
    is_dated = bool(has_date_field and store.count(collection.selection))
    mark = b"%d %b" % (_FORMAT, mark)
    if (exists and store.state.read(key) == mark) or not (exists or is_dated):
        return
    if is_dated:
        progress.begin("Finding trends", None)
        try:
            store.state.write(key, b"building")
            refresh_trends(collection)
            store.state.write(key, mark)
            return
        except StoreError as error:  # The documents are done, so this is no failure of the job.
            progress.note(f"The trends index was not refreshed. {error}")
    if exists:
        _drop_erased_rows(collection)


def _drop_erased_rows(collection: Collection) -> None:
    """A table that is not refreshed must still not name a phrase that the documents have lost."""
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
    """Replace the flat table that dashboards read."""
    rows = [
        # With the documents' own name for the phrase, a click in a dashboard filters them too.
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
    """Whoever may read the table may not be allowed to read its examples' documents."""
    examples = [{"index": example["index"], "id": example["id"]} for example in trend["examples"]]
    return {**trend, "examples": examples}
