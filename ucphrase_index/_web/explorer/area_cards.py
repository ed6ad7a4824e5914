"""The front page's overview: each area's size, its change and its main topics."""

from typing import NamedTuple

from ucphrase_index._catalog.areas import list_areas
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._trends.changes import Change, area_changes
from ucphrase_index._web.explorer.query import SearchQuery

_TOPICS_PER_CARD = 5


class AreaCard(NamedTuple):
    key: str
    label: str
    documents: int
    change: Change | None  # None if the index has no two periods to compare.
    topics: list[tuple[str, str]]  # Each one's key and label.


def area_cards(collection: Collection) -> list[AreaCard]:
    """The largest area comes first."""
    if not collection.has_areas:
        return []
    areas, changes = list_areas(collection), area_changes(collection)
    return [
        AreaCard(
            area["key"],
            area["label"],
            area["count"],
            changes.get(area["key"]),
            list(collection.labels(area["topics"][:_TOPICS_PER_CARD]).items()),
        )
        for area in areas
    ]


def shows_areas(query: SearchQuery) -> bool:
    """Whether a search is the front page, or is for just one area and so is that area's page."""
    is_one_area = [field for field, _ in query.filters] == ["areas"]
    return query == SearchQuery() or (is_one_area and query == SearchQuery(filters=query.filters))
