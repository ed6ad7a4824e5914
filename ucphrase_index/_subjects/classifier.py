"""A linear classifier from a document's words to headings, which need not be in its text."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints, places_in, runs
from ucphrase_index._phrases import tokens
from ucphrase_index._subjects.stems import FACTOR, WordColumns
from ucphrase_index._subjects.thesaurus import Thesaurus

_TITLE_USES = 3  # A word in a title counts as this many uses.
_PAIR_WEIGHT = 0.6  # Of a pair of stems, against a single one.
_PART_WEIGHT = 0.7  # Of a long word's beginning or end, which finds the parts of a compound.
_HASH_BITS = np.uint64(40)


class Vectors(NamedTuple):
    """Sparse rows, one for each document, sorted by document."""

    document: Ints
    feature: Ints  # A hash, or after `Classifier.vectors` a position in its `features`.
    value: Floats


class Classifier(NamedTuple):
    """Each feature has weights for a few headings."""

    features: Ints  # The sorted hashes of stems, pairs of stems and parts of words.
    idf: Floats
    bounds: Ints  # Where each feature's entries begin in the next two, and where the last ends.
    headings: Ints  # A position in `names`.
    weights: Floats
    names: Ints  # The hash of each heading, as in `Thesaurus.names`.

    def vectors(self, counted: Vectors) -> Vectors:
        """Turns `term_frequencies` into TF-IDF vectors of unit length."""
        if not len(self.features):
            return Vectors._make(column[:0] for column in counted)
        places = places_in(self.features, counted.feature)
        is_known = self.features[places] == counted.feature
        document, places = counted.document[is_known], places[is_known]
        values = counted.value[is_known] * self.idf[places]
        return Vectors(
            document, places, values / np.sqrt(np.bincount(document, values**2))[document]
        )

    def scores(self, thesaurus: Thesaurus, counted: Vectors) -> tuple[Ints, Floats]:
        """The sorted pairs of a document and a heading that have a score, and those scores."""
        document, features, values = self.vectors(counted)
        numbers, found = thesaurus.numbers(self.names), []
        edges = np.searchsorted(document, np.arange(document.max(initial=-1) + 2)).tolist()
        for number, row in enumerate(map(slice, edges, edges[1:])):
            lows = self.bounds[features[row]]
            sizes = self.bounds[features[row] + 1] - lows
            entries = runs(lows, sizes)
            products = np.repeat(values[row], sizes) * self.weights[entries]
            sums = np.bincount(self.headings[entries], products, len(numbers))
            kept = np.flatnonzero((sums > 0) & (numbers >= 0))
            found.append((number * len(thesaurus) + numbers[kept], sums[kept]))
        pairs, scores = map(
            np.concatenate, zip((np.zeros(0, int), np.zeros(0)), *found, strict=True)
        )
        return np.sort(pairs), scores[np.argsort(pairs)]


def term_frequencies(words: WordColumns) -> Vectors:
    """Each document's features, with the logarithm of how often it has them."""
    seconds, long = np.flatnonzero(words.joined), np.flatnonzero(words.beginning)
    pairs = words.stem[seconds - 1] * np.uint64(FACTOR) + words.stem[seconds]
    hashes = np.concatenate([words.stem, pairs, words.beginning[long], words.ending[long]])
    places = np.concatenate([np.arange(len(words.stem)), seconds, long, long])
    weights = np.repeat(
        [1, _PAIR_WEIGHT, _PART_WEIGHT], [len(words.stem), len(pairs), 2 * len(long)]
    )
    # A document's number and the top bits of a hash are packed together, to be grouped.
    packed = words.document[places].astype(np.uint64) << _HASH_BITS | hashes >> 64 - _HASH_BITS
    both, firsts, group = np.unique(packed, return_index=True, return_inverse=True)
    uses = np.bincount(group, np.where(words.flags[places] & tokens.TITLE, _TITLE_USES, 1))
    document, feature = np.divmod(both, np.uint64(1) << _HASH_BITS)
    return Vectors(document.astype(np.int64), feature, (1 + np.log(uses)) * weights[firsts])
