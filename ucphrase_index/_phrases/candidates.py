"""A batch's keyphrase candidates, in columns."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, Texts, grouped, places_in, sums


class Candidates(NamedTuple):
    """A row for each document and key. A document's phrases come first, and then its nouns."""

    document: Ints
    key: Ints  # A position among the batch's keys.
    weight: Floats
    uses: Ints
    logit_sum: Floats
    spelling: Texts
    is_phrase: Bools  # The tagger found it as two or more words.
    is_wanted: Bools  # A noun that counts as a phrase at any rank.

    @property
    def pairs(self) -> Ints:
        return pairs_of(self.document, self.key)

    def select(self, rows: Ints | Bools) -> "Candidates":
        return Candidates._make(column[rows] for column in self)

    def merged(self) -> "Candidates":
        """Rows with one document and key become the first of them. A phrase keeps its own count."""
        firsts, group = grouped(self.pairs)
        is_phrase = self.is_phrase[firsts]
        uses = np.bincount(group, self.uses * (self.is_phrase == is_phrase[group]))
        return self.select(firsts)._replace(
            weight=sums(group, self.weight),
            uses=uses.astype(int),
            logit_sum=sums(group, self.logit_sum),
            is_wanted=np.bincount(group, self.is_wanted) > 0,
        )


def pairs_of(document: Ints, key: Ints) -> Ints:
    """One number for both."""
    return np.asarray(document.astype(np.int64) << 32 | key)


def rows_of(known: Ints, wanted: Ints) -> Ints:
    """Where each of the `wanted` pairs is among the `known` ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    order = np.argsort(known)
    rows = order[places_in(known[order], wanted)]
    return np.where(known[rows] == wanted, rows, -1)
