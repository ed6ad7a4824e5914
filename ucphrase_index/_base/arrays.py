"""Names for the NumPy arrays that pass between stages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def sigmoid(logits: Floats) -> Floats:
    result: Floats = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
    return result


def with_room(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """`array`, or a larger copy of it when it has fewer than `rows` rows."""
    if rows <= len(array):
        return array
    grown = np.zeros((max(rows, 2 * len(array)), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def places_in(known: Ints, wanted: Ints) -> Ints:
    """Where each of `wanted` is in the sorted `known`, if it is there at all."""
    order = np.argsort(wanted)  # A search in order is several times as fast.
    places = np.empty(len(wanted), np.intp)
    places[order] = np.searchsorted(known, wanted[order])
    return places.clip(max=len(known) - 1)


def runs(starts: Ints, sizes: Ints) -> Ints:
    """So many numbers from each start, end to end."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
