"""The learnt ranker: a small network over a candidate's features, and its look-up tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints, places_in
from ucphrase_index._ranking.features import CandidateFeatures, mean_over_words

LAYERS = ("hidden.weight", "hidden.bias", "output.weight", "direct.weight")
FLOOR = 3e-4  # Added to a candidate's share of general text, so that its logarithm is finite.
_DEFAULT_REPEAT_RATE = 0.3  # How often a passage is assumed to repeat a word that is not listed.


class Table(NamedTuple):
    """Maps hashes to rows of numbers. Only the upper 32 bits of each hash are stored."""

    hashes: Ints  # Sorted.
    values: Floats

    @classmethod
    def summed(cls, hashes: Ints, values: Floats) -> "Table":
        """Build a table from 64-bit hashes, adding up the rows of any that repeat."""
        return cls((hashes >> np.uint64(32)).astype(np.uint32), values).plus()

    def plus(self, *others: "Table") -> "Table":
        """Merge tables, adding up the rows that have the same hash."""
        hashes, values = (np.concatenate(part) for part in zip(self, *others, strict=True))
        distinct, rows = np.unique(hashes, return_inverse=True)
        sums = [np.bincount(rows, column, len(distinct)) for column in values.T]
        return Table(distinct, np.column_stack(sums).astype(np.float32))

    def where(self, kept: Any) -> "Table":
        return Table(self.hashes[kept], self.values[kept])

    def columns(self, hashes: Ints) -> Floats:
        """Look up hashes, giving an array `[column, hash]`. An unlisted hash gets zeros."""
        if not len(self.hashes):
            return np.zeros((self.values.shape[1], len(hashes)), np.float32)
        wanted = (hashes >> np.uint64(32)).astype(np.uint32)
        places = places_in(self.hashes, wanted)
        found: Floats = self.values[places].T.astype(np.float32) * (self.hashes[places] == wanted)
        return found


class Keywords(NamedTuple):
    """For each phrase and word: how many training documents had it as a keyword, and at all."""

    candidates: Table
    words: Table  # A word counts if it is any part of a keyword.

    def plus(self, *others: "Keywords") -> "Keywords":
        return Keywords(*(table.plus(*rest) for table, *rest in zip(self, *others, strict=True)))


class General(NamedTuple):
    """How common phrases and words are in general text, outside any one field."""

    candidates: Table  # For each phrase, the share of passages that have it.
    # For each word: its Zipf frequency, its share of passages, and how often those repeat it.
    words: Table


@dataclass(frozen=True, eq=False)
class Ranker:
    """A network with one hidden layer and a linear shortcut, which scores candidates."""

    layers: Mapping[str, Floats]
    general: General
    keywords: Keywords

    def to_arrays(self) -> dict[str, Any]:
        tables = zip(_TABLES, (*self.general, *self.keywords), strict=True)
        arrays: dict[str, Any] = {k: np.ascontiguousarray(v) for k, v in self.layers.items()}
        for name, (hashes, values) in tables:
            halved = np.ascontiguousarray(values.clip(max=np.finfo(np.float16).max), np.float16)
            arrays |= {f"{name}.hashes": hashes, f"{name}.values": halved}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Ranker":
        a, b, c, d = (Table(arrays[f"{n}.hashes"], arrays[f"{n}.values"]) for n in _TABLES)
        return cls({name: arrays[name] for name in LAYERS}, General(a, b), Keywords(c, d))

    def logits(self, features: CandidateFeatures) -> Floats:
        return self.logits_of(list(network_inputs(features, self.general, self.keywords).values()))

    def logits_of(self, columns: Sequence[Floats]) -> Floats:
        """Run the network. `columns` has one array for each input, with a value per candidate."""
        size = len(columns[0])
        inputs = np.zeros((len(columns), size), np.float32)
        for row, column in zip(inputs, columns, strict=True):
            row[:] = column
        weight, bias, output, direct = map(self.layers.__getitem__, LAYERS)
        # Multiply in float64. In float32, rounding would depend on a candidate's place in its
        # batch.
        sums = np.vstack([weight, direct]).astype(np.float64) @ inputs
        return np.asarray((output @ np.maximum(sums[:-1] + bias[:, None], 0) + sums[-1]).round(3))


_TABLES = ("general.candidates", "general.words", "keywords.candidates", "keywords.words")


def network_inputs(
    features: CandidateFeatures, general: General, keywords: Keywords
) -> dict[str, Floats]:
    """The document's features and those from the tables. Trained models depend on their order."""

    def mean(values: Floats) -> Floats:
        return mean_over_words(values, features.lengths)

    zipf, share, repeat = general.words.columns(features.word_hashes)
    hits, chances = keywords.words.columns(features.word_hashes)
    repeat, share = np.where(share > 0, repeat, _DEFAULT_REPEAT_RATE), np.log(share + 1e-3)
    keyworded = np.log((hits + 0.3) / (0.075 * chances + 0.3))
    zipf, share, repeat, keyworded = (a[features.words] for a in (zipf, share, repeat, keyworded))
    (common,) = general.candidates.columns(features.hashes) + FLOOR
    hits, chances = keywords.candidates.columns(features.hashes)
    return features.values | {
        "least_zipf": zipf.min(0),
        "zipf": mean(zipf),
        "first_zipf": zipf[0],
        "last_zipf": zipf[-1],
        "most_repeat": repeat.max(0),
        "repeat": mean(repeat),
        "first_repeat": repeat[0],
        "last_repeat": repeat[-1],
        "least_share": share.min(0),
        "first_share": share[0],
        "common": np.log(common),
        "rarity": np.log(-np.log(common.clip(max=0.9) + 8e-4)),
        "keyword_hits": np.log1p(hits),
        "keyword_rate": np.log((hits + 0.2) / (0.04 * chances + 0.2)),
        "keyworded": mean(keyworded),
        "least_keyworded": keyworded.min(0),
        "last_keyworded": keyworded[-1],
    }
