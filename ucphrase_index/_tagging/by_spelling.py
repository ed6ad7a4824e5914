"""Remembers what a tagger has worked out for each spelling."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import with_room

Compute = Callable[[list[str]], NDArray[Any]]  # Gives a row for each spelling.


def rows_by_spelling(words: Words, compute: Compute) -> NDArray[Any]:
    """A row for each number in the words' table, of which at least those in use are filled.

    The rows are kept with the table, so they go when it does.
    """
    table = words.table
    rows, known = table.derived.get(compute) or (compute(["."]), np.zeros(1, bool))
    rows, known = table.derived[compute] = with_room(rows, len(table)), with_room(known, len(table))
    if len(new := np.unique(words.read[~known[words.read]])):
        rows[new] = compute(list(map(table.spellings.__getitem__, new.tolist())))
        known[new] = True
    return rows
