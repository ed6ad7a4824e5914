"""A batch's keyphrase candidates, as one array for each attribute."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, Texts, grouped, places_in, sums


class Candidates(NamedTuple):
    """One row for each document and key. A document's phrases come before its single nouns."""

    document: Ints
    key: Ints  # A position among the batch's keys.
    weight: Floats  # The score before the collection's statistics are applied.
    uses: Ints  # How often the document uses it.
    logit_sum: Floats  # The sum of the tagger's logits over those uses.
    spelling: Texts
    is_phrase: Bools  # The tagger found it as two or more words.
    is_wanted: Bools  # It is a noun that curation keeps, so it is listed whatever its rank.

    @property
    def pairs(self) -> Ints:
        """Each row's document and key, packed into one integer."""
        return pairs_of(self.document, self.key)

    def select(self, rows: Ints | Bools) -> "Candidates":
        return Candidates._make(column[rows] for column in self)

    def merged(self) -> "Candidates":
        """Sum the rows that share a document and a key. Nouns add nothing to a phrase's `uses`."""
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
    """Pack a document number and a key number into one integer, with the document on top."""
    return np.asarray(document.astype(np.int64) << 32 | key)


def rows_of(known: Ints, wanted: Ints) -> Ints:
    """The position in `known` of each value of `wanted`, or -1 if it is not there."""
    if not len(known):
        return np.full(len(wanted), -1)
    order = np.argsort(known)
    rows = order[places_in(known[order], wanted)]
    return np.where(known[rows] == wanted, rows, -1)
