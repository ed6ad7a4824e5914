"""Caches what a tagger computes for each spelling."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import with_room

Compute = Callable[[list[str]], NDArray[Any]]  # Gives a row for each spelling.


def rows_by_spelling(words: Words, compute: Compute) -> NDArray[Any]:
    """Returns a row for each spelling in the word table. Only the spellings in use are computed.

    The rows are cached on the word table, and are freed with it.
    """
    table = words.table
    rows, known = table.derived.get(compute) or (compute(["."]), np.zeros(1, bool))
    rows, known = table.derived[compute] = with_room(rows, len(table)), with_room(known, len(table))
    if len(new := np.unique(words.read[~known[words.read]])):
        rows[new] = compute(list(map(table.spellings.__getitem__, new.tolist())))
        known[new] = True
    return rows
