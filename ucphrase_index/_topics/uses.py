"""Sums the matches of terms into counts of how each document uses each term."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._phrases import tokens
from ucphrase_index._topics.matching import TermMatches


class Uses(NamedTuple):
    """A row for each document and term, in that order."""

    document: Ints
    term: Ints
    everywhere: Ints  # All uses. The other counts leave out text that is set aside.
    prose: Ints
    in_title: Ints
    alone: Ints  # Uses as a whole marked span, or as a word outside any span.
    as_head: Ints  # Uses that stand alone or end a marked span.
    as_measure: Ints  # Straight after a number.
    as_label: Ints  # Before a number, as in "Fig. 3".
    as_noun: Ints
    as_name: Ints
    first: Ints  # The rows of the first and last token of the use that best shows its spelling.
    last: Ints
    length: Ints  # Of the document's prose, in tokens.


def uses_of(matches: TermMatches, rows: NDArray[Any], owner: Ints) -> Uses:
    flags = rows["flags"]
    opening, closing = flags[matches.first], flags[matches.last]
    is_prose = opening & tokens.SET_ASIDE == 0
    pairs = owner[matches.first].astype(np.int64) << 20 | matches.term
    # A title's capitals, and those that open a sentence, make a poor label.
    is_recased = opening & (tokens.TITLE | tokens.OPENS) != 0
    order = np.argsort(pairs << 2 | 2 * ~is_prose | is_recased, kind="stable")
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    firsts = order[starts]

    group = np.empty(len(order), np.intp)
    group[order] = np.repeat(np.arange(len(starts)), sizes := np.diff(starts, append=len(order)))

    def total(chosen: Bools | bool) -> Ints:
        return np.bincount(group.compress(chosen & is_prose), minlength=len(starts)).astype("i4")

    is_number = np.append(flags & tokens.NUMBER != 0, [False, False])
    is_mark = np.append(rows["hash"] == 0, False)
    ends_unit = closing & tokens.ENDS_UNIT != 0
    document = owner[matches.first[firsts]]
    lengths = np.bincount(owner, flags & tokens.SET_ASIDE == 0).astype(np.int32)
    return Uses(
        document,
        matches.term[firsts],
        sizes.astype(np.int32),
        total(True),
        total(opening & tokens.TITLE != 0),
        total(ends_unit & (opening & tokens.BEGINS_UNIT != 0)),
        total(ends_unit),
        total((flags[matches.first - 1] & tokens.NUMBER != 0) & (opening & tokens.OPENS == 0)),
        total(
            is_number[matches.last + 1] | is_mark[matches.last + 1] & is_number[matches.last + 2]
        ),
        total(closing & tokens.NOUN != 0),
        total(opening & tokens.NAME != 0),
        matches.first[firsts],
        matches.last[firsts],
        lengths[document],
    )
