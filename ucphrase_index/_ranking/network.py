"""The learnt ranker: a small network over a candidate's signs, and the tables that it looks in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints, places_in
from ucphrase_index._ranking.features import Signs, mean_over_words

LAYERS = ("hidden.weight", "hidden.bias", "output.weight", "direct.weight")
FLOOR = 3e-4  # Stands in for a share of zero.
USUAL_REPEAT = 0.3


class Table(NamedTuple):
    """A row of numbers for each hash, of which only the upper half is kept."""

    hashes: Ints  # Sorted.
    values: Floats

    @classmethod
    def summed(cls, hashes: Ints, values: Floats) -> "Table":
        """`hashes` may repeat."""
        return cls((hashes >> np.uint64(32)).astype(np.uint32), values).plus()

    def plus(self, *others: "Table") -> "Table":
        hashes, values = (np.concatenate(part) for part in zip(self, *others, strict=True))
        distinct, rows = np.unique(hashes, return_inverse=True)
        sums = [np.bincount(rows, column, len(distinct)) for column in values.T]
        return Table(distinct, np.column_stack(sums).astype(np.float32))

    def where(self, kept: Any) -> "Table":
        return Table(self.hashes[kept], self.values[kept])

    def columns(self, hashes: Ints) -> Floats:
        """Zeros for a hash that is not listed."""
        if not len(self.hashes):
            return np.zeros((self.values.shape[1], len(hashes)), np.float32)
        wanted = (hashes >> np.uint64(32)).astype(np.uint32)
        places = places_in(self.hashes, wanted)
        found: Floats = self.values[places].T.astype(np.float32) * (self.hashes[places] == wanted)
        return found


class Keywords(NamedTuple):
    """How many documents had each as a keyword, and how many had it at all."""

    candidates: Table
    words: Table  # A word counts if it is any part of a keyword.

    def plus(self, *others: "Keywords") -> "Keywords":
        return Keywords(*(own.plus(*rest) for own, *rest in zip(self, *others, strict=True)))


class General(NamedTuple):
    """What text of any field is like."""

    candidates: Table  # The share of passages that have each.
    words: Table  # Each one's Zipf frequency, its share of passages, and how often they repeat it.


@dataclass(frozen=True, eq=False)
class Ranker:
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

    def logits(self, signs: Signs) -> Floats:
        return self.logits_of(list(features(signs, self.general, self.keywords).values()))

    def logits_of(self, columns: Sequence[Floats]) -> Floats:
        size = len(columns[0])
        inputs = np.zeros((len(columns), size), np.float32)
        for row, column in zip(inputs, columns, strict=True):
            row[:] = column
        weight, bias, output, direct = map(self.layers.__getitem__, LAYERS)
        # In single precision, a product's rounding would depend on the row's place in its batch.
        sums = np.vstack([weight, direct]).astype(np.float64) @ inputs
        return np.asarray((output @ np.maximum(sums[:-1] + bias[:, None], 0) + sums[-1]).round(3))


_TABLES = ("general.candidates", "general.words", "keywords.candidates", "keywords.words")


def features(signs: Signs, general: General, keywords: Keywords) -> dict[str, Floats]:
    """The network's inputs, in order. Their order and meaning are part of the model's format."""

    def mean(values: Floats) -> Floats:
        return mean_over_words(values, signs.lengths)

    zipf, share, repeat = general.words.columns(signs.word_hashes)
    hits, chances = keywords.words.columns(signs.word_hashes)
    repeat, share = np.where(share > 0, repeat, USUAL_REPEAT), np.log(share + 1e-3)
    keyworded = np.log((hits + 0.3) / (0.075 * chances + 0.3))
    zipf, share, repeat, keyworded = (a[signs.words] for a in (zipf, share, repeat, keyworded))
    (common,) = general.candidates.columns(signs.hashes) + FLOOR
    hits, chances = keywords.candidates.columns(signs.hashes)
    return signs.values | {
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
