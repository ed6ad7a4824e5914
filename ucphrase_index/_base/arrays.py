"""Names for the NumPy arrays that pass between stages."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[np.object_]  # Of strings.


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


def text_array(strings: Sequence[str]) -> Texts:
    return np.fromiter(strings, object, len(strings))


def grouped(values: Ints) -> tuple[Ints, Ints]:
    """Where each distinct value first stands, in that order, and each value's place among those."""
    order = np.argsort(values)
    opens = np.ones(len(order), bool)
    opens[1:] = np.diff(values[order]) != 0
    firsts = np.minimum.reduceat(order, np.flatnonzero(opens))
    is_first, group = np.zeros(len(order), bool), np.empty(len(order), np.intp)
    is_first[firsts] = True
    group[order] = (np.cumsum(is_first) - 1)[firsts][np.cumsum(opens) - 1]
    return np.flatnonzero(is_first), group


def sums(group: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(group, values), float)


def runs(starts: Ints, sizes: Ints) -> Ints:
    """So many numbers from each start, end to end."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
