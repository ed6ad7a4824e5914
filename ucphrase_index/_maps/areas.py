"""Chooses the values for a map, and puts each in the cluster of its area."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._catalog.areas import area_counts
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Search

_CANDIDATES = 1000  # The commonest values, among which a small area's topics are looked for.
_MIN_AREA_VALUES = 2  # Each area gets this many of its own, if the map has room for them.


class MapValue(NamedTuple):
    key: str
    documents: int
    area: str  # Empty if it has none.


def commonest_values(collection: Collection, facet: str, size: int) -> list[MapValue]:
    """Returns `size` values of `facet`, the commonest first. Small areas get theirs too."""
    search = Search(collection.target, 0, max(size, _CANDIDATES), facet_field=facet)
    counts = dict(collection.store.search(collection.selection, search).facets)
    areas = _areas_of(collection, facet, list(counts))
    members: dict[str, list[str]] = {}
    for key in counts:
        members.setdefault(areas.get(key, ""), []).append(key)
    reserved = [
        keys[place]
        for place in range(_MIN_AREA_VALUES)
        for area, keys in members.items()
        if area and place < len(keys)
    ]
    chosen = set(list(dict.fromkeys([*reserved, *counts]))[:size])
    return [MapValue(key, n, areas.get(key, "")) for key, n in counts.items() if key in chosen]


def _areas_of(collection: Collection, facet: str, keys: Sequence[str]) -> dict[str, str]:
    """A topic's area is in the vocabulary. Any other value's is the one with most of its uses."""
    if facet == "areas":
        return {key: key for key in keys}
    if facet == "topics":
        return {key: entry.get("area") or "" for key, entry in collection.entries(keys).items()}
    path, best = f"{collection.target}.{facet}", dict[str, tuple[int, str]]()
    # The smallest area comes first, and so wins a tie: it is the more specific.
    for area, _ in reversed(area_counts(collection, collection.selection)):
        within = collection.filtered(collection.selection, [("areas", area)])
        for key, count in collection.store.counts.of(within, path, keys).items():
            if count > best.get(key, (0, ""))[0]:
                best[key] = count, area
    return {key: area for key, (_, area) in best.items()}


def area_clusters(values: Sequence[MapValue], sizes: Mapping[str, int]) -> tuple[Ints, list[str]]:
    """Returns each value's cluster number, and each cluster's area in the order of `sizes`.

    Values with no area share a last cluster, whose area is empty.
    """
    of_values = [value.area if value.area in sizes else "" for value in values]
    areas = [area for area in (*sizes, "") if area in of_values]
    return np.array([areas.index(area) for area in of_values]), areas
