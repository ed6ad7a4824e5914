"""Sums the matches of terms into counts of how each document uses each term."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases import tokens
from ucphrase_index._topics.matching import TermMatches

_TOKENS_PER_CHANCE_REPEAT = 400  # A long document repeats words by chance, so needs more.


class Uses(NamedTuple):
    """A row for each document and term, in that order."""

    document: Ints
    term: Ints
    everywhere: Ints  # All uses. The other counts leave out text that is set aside.
    prose: Ints
    in_title: Ints
    first: Ints  # The rows of the first and last token of the use that best shows its spelling.
    last: Ints
    length: Ints  # Of the document's prose, in tokens.


class TopicMentions(NamedTuple):
    """A row for each document and topic, which sums the uses of all the terms that credit it."""

    document: Ints
    term: Ints
    uses: Ints
    in_title: Bools
    length: Ints

    @property
    def chance(self) -> Floats:
        """The number of uses that chance explains in a document of this length."""
        return np.asarray(1 + np.sqrt(self.length // _TOKENS_PER_CHANCE_REPEAT))

    @property
    def is_prominent(self) -> Bools:
        """Whether the term is in the title, or is repeated more than chance explains."""
        return np.asarray(self.in_title | (self.uses >= self.chance + 1))

    def select(self, rows: Ints | Bools) -> "TopicMentions":
        return TopicMentions._make(column[rows] for column in self)


def uses_of(matches: TermMatches, rows: NDArray[Any], owner: Ints) -> Uses:
    flags = rows["flags"]
    opening = flags[matches.first]
    is_prose = opening & tokens.SET_ASIDE == 0
    pairs = owner[matches.first].astype(np.int64) << 20 | matches.term
    # A title's capitals, and those that open a sentence, make a poor label.
    is_recased = opening & (tokens.TITLE | tokens.OPENS) != 0
    order = np.argsort(pairs << 2 | 2 * ~is_prose | is_recased, kind="stable")
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    firsts = order[starts]

    group = np.empty(len(order), np.intp)
    group[order] = np.repeat(np.arange(len(starts)), sizes := np.diff(starts, append=len(order)))

    def total(chosen: Bools) -> Ints:
        return np.bincount(group.compress(chosen), minlength=len(starts)).astype("i4")

    document = owner[matches.first[firsts]]
    lengths = np.bincount(owner, flags & tokens.SET_ASIDE == 0).astype(np.int32)
    return Uses(
        document,
        matches.term[firsts],
        sizes.astype(np.int32),
        total(is_prose),
        total(is_prose & (opening & tokens.TITLE != 0)),
        matches.first[firsts],
        matches.last[firsts],
        lengths[document],
    )


def topic_mentions(uses: Uses, credits: Ints) -> TopicMentions:
    live = np.flatnonzero(uses.prose)
    pairs = uses.document[live].astype(np.int64) << 32 | credits[uses.term[live]]
    distinct, firsts, group = np.unique(pairs, return_index=True, return_inverse=True)
    return TopicMentions(
        distinct >> 32,
        distinct & 0xFFFFFFFF,
        np.bincount(group, uses.prose[live]),
        np.bincount(group, uses.in_title[live]) > 0,
        uses.length[live[firsts]],
    )
