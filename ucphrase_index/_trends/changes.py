"""The one figure of change that every page shows for a phrase, a subject heading or an area."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import TrendOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._trends import measures
from ucphrase_index._trends.comparison import Comparison, periods_of
from ucphrase_index._trends.examples import ASSIGNED_FIELDS
from ucphrase_index._trends.periods import Range, latest


class Change(NamedTuple):
    """A value's share of documents in the period `recent`, against all earlier dates."""

    recent: Range
    recent_docs: int
    earlier_docs: int
    ratio: float
    direction: Literal["up", "down", "unclear"]

    @property
    def is_clear(self) -> bool:
        return self.direction != "unclear"

    @property
    def wording(self) -> str:
        """Such as "up 40%", "new" or "no clear change"."""
        if not self.is_clear:
            return "no clear change"
        return worded(self.recent_docs, self.earlier_docs, self.ratio)


def worded(recent_docs: int, earlier_docs: int, ratio: float) -> str:
    """Words a clear change. A ratio to no documents at all would be an invented figure."""
    if not earlier_docs or not recent_docs:
        return "gone" if earlier_docs else "new"
    if ratio < 1:
        return f"down {min(1 - ratio, 0.99):.0%}"
    return f"up {ratio - 1:.0%}" if ratio < 2 else f"up {float(f'{ratio:.2g}'):,g}\u00d7"


class LatestChanges:
    """The changes in the latest period, with the figures and verdicts that `trends` gives."""

    def __init__(self, collection: Collection, facet: str = "phrases") -> None:
        """A topic or a keyphrase changes as the documents that mention it do."""
        field = facet if facet in ASSIGNED_FIELDS else "phrases"
        self._path, self._comparison = f"{collection.target}.{field}", _latest(collection)
        found = self._comparison and self._comparison.significant(field, TrendOptions().least_docs)
        self._is_up = {change.phrase: change.is_emerging for change in found or ()}

    def of(self, keys: Sequence[str]) -> dict[str, Change]:
        """Returns each key's change, or nothing if there are not two periods to compare."""
        if not (comparison := self._comparison):
            return {}
        counts, (n, m) = comparison.counts, comparison.sizes
        recent = counts.of(comparison.now, self._path, keys)
        earlier = counts.of(comparison.before, self._path, keys)
        changes = {}
        for key in keys:
            a, b, is_up = recent.get(key, 0), earlier.get(key, 0), self._is_up.get(key)
            ratio = measures.rounded_ratio(a, n, b, m)
            changes[key] = Change(
                comparison.recent,
                a,
                b,
                ratio,
                "unclear" if is_up is None else "up" if is_up else "down",
            )
        return changes


def area_changes(collection: Collection) -> dict[str, Change]:
    """Returns each area's change, by its key. It is empty if the index has no dates to compare."""
    if not collection.has_areas:
        return {}
    sizes = collection.store.counts.frequent(collection.selection, f"{collection.target}.areas", 1)
    return LatestChanges(collection, "areas").of(sorted(sizes))


def _latest(collection: Collection) -> Comparison | None:
    try:
        comparison = Comparison(collection, collection.dated(), latest(periods_of(collection)))
    except StoreError:
        return None
    return comparison if all(comparison.sizes) else None
