"""Finds every place where a document's words spell a heading, exactly or loosely."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Ints, places_in, runs
from ucphrase_index._subjects.stems import FACTOR, WordColumns
from ucphrase_index._subjects.thesaurus import ANY_ORDER, MAX_WORDS, Thesaurus

# The offsets of the words that a match takes from the text. (0, 1, 2) is three words in a row, and
# (0, 2) is two words with one skipped between them.
_SHAPES = (
    *(tuple(range(size)) for size in range(1, MAX_WORDS + 1)),
    *((0, 2), (0, 3), (0, 4), (0, 1, 3), (0, 2, 3), (0, 1, 4), (0, 3, 4)),
)
# A spelling that more headings share says nothing about which is meant, and is ignored.
_MAX_HEADINGS_PER_SPELLING = 20


class HeadingMatches(NamedTuple):
    form: Ints  # A row of the thesaurus's `forms`.
    first: Ints  # `first` and `last` are positions in the batch's `WordColumns`.
    last: Ints
    size: Ints  # The number of words matched.
    is_exact: Bools  # The words are equal, plurals and spelling aside, and not only their stems.
    is_in_order: Bools  # Also true for "quality of service" against "service quality".
    has_gap: Bools


def find_matches(thesaurus: Thesaurus, words: WordColumns) -> HeadingMatches:
    found = [
        matches for shape in _SHAPES for matches in _of_shape(thesaurus, words, np.array(shape))
    ]
    nothing = HeadingMatches(*np.zeros((4, 0), np.int64), *np.zeros((3, 0), bool))
    return HeadingMatches(*map(np.concatenate, zip(nothing, *found, strict=True)))


def _of_shape(thesaurus: Thesaurus, words: WordColumns, shape: Ints) -> Iterator[HeadingMatches]:
    reach, bags = int(shape[-1]), thesaurus.bags
    has_gap = reach >= len(shape)
    clause = words.sentence if has_gap else np.cumsum(~words.joined)
    first = np.flatnonzero(clause[reach:] == clause[: max(0, len(clause) - reach)])
    if not len(first) or not len(bags):
        return
    sums = words.stem[first + shape[:, None]].sum(0, dtype=np.uint64)
    lows = places_in(bags, sums)
    known = np.flatnonzero(bags[lows] == sums)
    senses = np.searchsorted(bags, sums[known], "right") - lows[known]
    known, senses = (
        known[senses <= _MAX_HEADINGS_PER_SPELLING],
        senses[senses <= _MAX_HEADINGS_PER_SPELLING],
    )
    first = np.repeat(first[known], senses)
    form = runs(lows[known], senses)
    forms, places = thesaurus.forms[form], first + shape[:, None]
    has_link = words.after_link[places[1:]].any(0)
    is_any_order = forms["flags"] & ANY_ORDER != 0
    turned = np.roll(places, -1, 0)  # "Quality of service" as "service quality".
    is_exact = (_in_order(words.plain[places]) == forms["words"]) | (
        (has_link | is_any_order) & (_in_order(words.plain[turned]) == forms["words"])
    )
    # Across a linking word, stems are not enough: "operation of the system" is no operating system.
    has_stems = ~has_link & (_in_order(words.stem[places]) == forms["stems"])
    yield HeadingMatches(
        form,
        first,
        first + reach,
        np.full(len(first), len(shape)),
        is_exact,
        is_exact | is_any_order | has_stems,
        np.full(len(first), has_gap),
    )


def _in_order(hashes: Ints) -> Ints:
    """Computes `stems.in_order` for each column of `hashes`."""
    state = np.zeros(hashes.shape[1], np.uint64)
    for nth_words in hashes:
        state = state * np.uint64(FACTOR) + nth_words.astype(np.uint64)
    return state
