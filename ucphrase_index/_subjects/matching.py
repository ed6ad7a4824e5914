"""Finds every place where a document's words spell a heading, exactly or loosely."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Ints, places_in, runs
from ucphrase_index._subjects.stems import FACTOR, Row
from ucphrase_index._subjects.thesaurus import ANY_ORDER, MAX_WORDS, Thesaurus

# Which words of a stretch are taken. The later shapes leave some out.
_SHAPES = (
    *(tuple(range(size)) for size in range(1, MAX_WORDS + 1)),
    *((0, 2), (0, 3), (0, 4), (0, 1, 3), (0, 2, 3), (0, 1, 4), (0, 3, 4)),
)
_MOST_SENSES = 20  # Of one spelling. A word that names more headings tells none of them apart.


class Matches(NamedTuple):
    form: Ints  # A row of the thesaurus's `forms`.
    first: Ints  # These two are places in the `Row`.
    last: Ints
    size: Ints  # In words.
    is_exact: Bools  # But for plurals and spelling. The others share only their stems.
    is_in_order: Bools  # Or in one that means the same, as "quality of service" is.
    has_gap: Bools


def find_matches(thesaurus: Thesaurus, row: Row) -> Matches:
    found = [own for shape in _SHAPES for own in _of_shape(thesaurus, row, np.array(shape))]
    nothing = Matches(*np.zeros((4, 0), np.int64), *np.zeros((3, 0), bool))
    return Matches(*map(np.concatenate, zip(nothing, *found, strict=True)))


def _of_shape(thesaurus: Thesaurus, row: Row, shape: Ints) -> Iterator[Matches]:
    reach, bags = int(shape[-1]), thesaurus.bags
    has_gap = reach >= len(shape)
    clause = row.sentence if has_gap else np.cumsum(~row.joined)
    first = np.flatnonzero(clause[reach:] == clause[: max(0, len(clause) - reach)])
    if not len(first) or not len(bags):
        return
    sums = row.stem[first + shape[:, None]].sum(0, dtype=np.uint64)
    lows = places_in(bags, sums)
    known = np.flatnonzero(bags[lows] == sums)
    senses = np.searchsorted(bags, sums[known], "right") - lows[known]
    known, senses = known[senses <= _MOST_SENSES], senses[senses <= _MOST_SENSES]
    first = np.repeat(first[known], senses)
    form = runs(lows[known], senses)
    forms, places = thesaurus.forms[form], first + shape[:, None]
    is_turned = row.after_link[places[1:]].any(0) | (forms["flags"] & ANY_ORDER != 0)
    turned = np.roll(places, -1, 0)  # "Quality of service" as "service quality".
    is_exact = (_in_order(row.plain[places]) == forms["words"]) | (
        is_turned & (_in_order(row.plain[turned]) == forms["words"])
    )
    yield Matches(
        form,
        first,
        first + reach,
        np.full(len(first), len(shape)),
        is_exact,
        is_turned | (_in_order(row.stem[places]) == forms["stems"]),
        np.full(len(first), has_gap),
    )


def _in_order(hashes: Ints) -> Ints:
    """As `stems.in_order`, for each column."""
    state = np.zeros(hashes.shape[1], np.uint64)
    for own in hashes:
        state = state * np.uint64(FACTOR) + own.astype(np.uint64)
    return state
