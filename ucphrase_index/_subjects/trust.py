"""What a model has learnt from cataloguers: the matches they accept, and the words they heed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, runs
from ucphrase_index._ranking.network import Table
from ucphrase_index._subjects.features import Signs
from ucphrase_index._subjects.stems import FACTOR, Row
from ucphrase_index._subjects.thesaurus import Thesaurus

_LAYERS = ("hidden.weight", "hidden.bias", "output.weight", "output.bias", "direct.weight")
_SUGGESTED = 12  # Headings for each document, from its cues alone.


class Cues(NamedTuple):
    """Words and pairs of words that go with a heading. Sorted by cue."""

    cues: Ints
    names: Ints
    shares: Floats  # Of the documents with the cue, those that were given the heading.


class Suggested(NamedTuple):
    pairs: Ints  # Sorted, and numbered as in `Signs`.
    summed: Floats
    strongest: Floats
    is_leading: Bools


@dataclass(frozen=True, eq=False)
class Trust:
    layers: Mapping[str, Floats]
    # By heading: the documents that were given it, those that match it surely, those that match it
    # loosely, and of each of those two kinds the ones that were given it.
    counts: Table
    cues: Cues

    def to_arrays(self) -> dict[str, Any]:
        tables = {f"counts.{k}": v for k, v in self.counts._asdict().items()}
        tables |= {f"cues.{k}": v for k, v in self.cues._asdict().items()}
        return {name: np.ascontiguousarray(own) for name, own in {**self.layers, **tables}.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Trust":
        counts = Table(*(arrays[f"counts.{name}"] for name in Table._fields))
        cues = Cues(*(arrays[f"cues.{name}"] for name in Cues._fields))
        return cls({name: arrays[name] for name in _LAYERS}, counts, cues)

    def suggest(self, thesaurus: Thesaurus, row: Row) -> Suggested:
        document, own = cues_of(row)
        lows, highs = (np.searchsorted(self.cues.cues, own, side) for side in ("left", "right"))
        sizes = highs - lows
        entries = runs(lows, sizes)
        headings = thesaurus.numbers(self.cues.names[entries])
        pairs = (np.repeat(document, sizes) * len(thesaurus) + headings)[headings >= 0]
        shares = self.cues.shares[entries][headings >= 0].astype(float)
        pairs, rows = np.unique(pairs, return_inverse=True)
        summed, strongest = np.bincount(rows, shares**2, len(pairs)), np.zeros(len(pairs))
        np.maximum.at(strongest, rows, shares)
        owner = pairs // len(thesaurus)
        rank = np.empty(len(pairs), int)
        rank[np.lexsort((-summed, owner))] = np.arange(len(pairs)) - np.searchsorted(owner, owner)
        return Suggested(pairs, summed.astype(float), strongest, rank < _SUGGESTED)

    def inputs(self, thesaurus: Thesaurus, signs: Signs, suggested: Suggested) -> Floats:
        """A row for each pair. The columns' order and meaning are part of the model's format."""
        owner, heading = np.divmod(signs.pairs, len(thesaurus))
        given, sure, loose, sure_hits, loose_hits = self.counts.columns(thesaurus.names[heading])
        is_sure = signs.values["is_sure"] > 0
        is_loose = ~is_sure & (signs.values["early"] > 0)
        summed, strongest = np.zeros((2, len(owner)))
        is_known = np.isin(suggested.pairs, signs.pairs)
        rows = np.searchsorted(signs.pairs, suggested.pairs[is_known])
        summed[rows], strongest[rows] = suggested.summed[is_known], suggested.strongest[is_known]
        best = np.zeros(owner.max(initial=0) + 1)
        np.maximum.at(best, owner, summed)
        learnt = (
            np.log1p(given),
            given == 0,
            is_sure * np.log((sure_hits + 0.5) / (sure - sure_hits + 1.5)),
            is_loose * np.log((loose_hits + 0.2) / (loose - loose_hits + 2)),
            np.log(summed + 0.01),
            summed / (best[owner] + 0.01),
            strongest,
        )
        return np.column_stack([*signs.values.values(), *learnt])

    def logits(self, inputs: Floats) -> Floats:
        weight, bias, output, last, direct = map(self.layers.__getitem__, _LAYERS)
        hidden = np.maximum(np.einsum("rf,hf->rh", inputs, weight) + bias, 0)
        return np.asarray((hidden * output).sum(1) + (inputs * direct).sum(1) + last)


def cues_of(row: Row) -> tuple[Ints, Ints]:
    """Each document's distinct stems and pairs of stems, with the document of each."""
    seconds = np.flatnonzero(row.joined)
    pairs = row.stem[seconds - 1] * np.uint64(FACTOR) + row.stem[seconds]
    owners = np.concatenate([row.document, row.document[seconds]]).astype(np.uint64)
    shift = np.uint64(40)
    both = np.unique(owners << shift | np.concatenate([row.stem, pairs]) >> np.uint64(24))
    return (both >> shift).astype(np.int64), both & (np.uint64(1) << shift) - np.uint64(1)
