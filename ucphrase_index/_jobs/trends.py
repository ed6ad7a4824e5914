"""Keeps the trends table in step with an index."""

from ucphrase_index._jobs.collection import Collection
from ucphrase_index._trends.report import NoComparisonError, Question, find_trends, publish

TABLE_ROWS = 50  # In each direction.


def refresh_trends(collection: Collection) -> None:
    """For the latest period. With nothing to compare it with, the table is empty."""
    try:
        trends = find_trends(collection, Question(top=TABLE_ROWS)).trends
    except NoComparisonError:
        trends = []
    publish(collection, trends)
