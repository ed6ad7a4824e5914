"""Keeps the trends table in step with an index."""

from ucphrase_index._errors import StoreError
from ucphrase_index._jobs.collection import Collection
from ucphrase_index._trends.report import NoComparisonError, Question, find_trends, publish

TABLE_ROWS = 50  # In each direction.
_MAX_UNASKED = 2_000_000


def refresh_trends(collection: Collection) -> None:
    """For the latest period. With nothing to compare it with, the table is empty."""
    if collection.store.count(collection.selection) > _MAX_UNASKED:
        raise StoreError(
            f"Counting every phrase of over {_MAX_UNASKED:,} documents is heavy, so it is left to "
            f"you: ucphrase-index trends {collection.index}"
        )
    try:
        trends = find_trends(collection, Question(top=TABLE_ROWS)).trends
    except NoComparisonError:
        trends = []
    publish(collection, trends)
