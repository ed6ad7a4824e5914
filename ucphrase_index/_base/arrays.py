"""Type aliases and small helpers for the NumPy arrays that pass between stages."""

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
    """Returns `array`, or a larger zero-padded copy if it has fewer than `rows` rows."""
    if rows <= len(array):
        return array
    grown = np.zeros((max(rows, 2 * len(array)), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def places_in(known: Ints, wanted: Ints) -> Ints:
    """Returns the position of each of `wanted` in the sorted array `known`.

    A value that is missing gets a neighbour's position, so callers must compare the values.
    """
    order = np.argsort(wanted)  # Searching in sorted order is several times as fast.
    places = np.empty(len(wanted), np.intp)
    places[order] = np.searchsorted(known, wanted[order])
    return places.clip(max=len(known) - 1)


def text_array(strings: Sequence[str]) -> Texts:
    return np.fromiter(strings, object, len(strings))


def grouped(values: Ints) -> tuple[Ints, Ints]:
    """Groups equal values, numbering the groups in order of first appearance.

    Returns each group's first position and each value's group: [7, 3, 7] gives [0, 1] and [0, 1,
    0].
    """
    order = np.argsort(values)
    starts_group = np.ones(len(order), bool)
    starts_group[1:] = np.diff(values[order]) != 0
    firsts = np.minimum.reduceat(order, np.flatnonzero(starts_group))
    is_first, group = np.zeros(len(order), bool), np.empty(len(order), np.intp)
    is_first[firsts] = True
    group[order] = (np.cumsum(is_first) - 1)[firsts][np.cumsum(starts_group) - 1]
    return np.flatnonzero(is_first), group


def sums(group: Ints, values: Floats) -> Floats:
    """Returns the sum of `values` for each group number."""
    return np.asarray(np.bincount(group, values), float)


def runs(starts: Ints, sizes: Ints) -> Ints:
    """Concatenates ranges: starts [10, 50] and sizes [2, 3] give [10, 11, 50, 51, 52]."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
