"""The model that scores headings, trained on documents that cataloguers have indexed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, runs
from ucphrase_index._ranking.network import Table
from ucphrase_index._subjects.classifier import Classifier, term_frequencies
from ucphrase_index._subjects.context import link_features
from ucphrase_index._subjects.documents import AnalysedDocument
from ucphrase_index._subjects.features import HeadingFeatures, extract_features
from ucphrase_index._subjects.stems import FACTOR, Stems, WordColumns
from ucphrase_index._subjects.thesaurus import Thesaurus

_LAYERS = ("hidden.weight", "hidden.bias", "output.weight", "output.bias", "direct.weight")
_MAX_SUGGESTED = 12  # The candidate headings that cues alone may add to a document.
_MAX_CLASSIFIED = 25  # Those that the classifier may add.
# The features that come before the learnt inputs. A model of format 4 reads only these two groups.
_FIRST_FEATURES = 21


class Cues(NamedTuple):
    """Cues are stems, or pairs of stems, that predict a heading. The rows are sorted by cue."""

    cues: Ints
    names: Ints  # The heading's hash, as in `Thesaurus.names`.
    shares: Floats  # The share of the documents with the cue that were given the heading.


class Suggested(NamedTuple):
    """The headings that cues suggest, with a row for each pair of a document and a heading."""

    pairs: Ints  # Sorted, and encoded as `HeadingFeatures.pairs` is.
    summed: Floats  # The sum of the squared shares of the pair's cues.
    strongest: Floats  # The highest share among those cues.
    is_leading: Bools  # The heading is among the document's top `_MAX_SUGGESTED`.


@dataclass(frozen=True, eq=False)
class SubjectModel:
    """A small neural network, with the counts from training that some of its inputs need."""

    layers: Mapping[str, Floats]
    # Five document counts for each heading: given the heading, matched surely, matched loosely,
    # matched surely and given it, matched loosely and given it.
    counts: Table
    cues: Cues
    classifier: Classifier | None = None  # From model format 5.

    def to_arrays(self) -> dict[str, Any]:
        tables = {f"counts.{k}": v for k, v in self.counts._asdict().items()}
        tables |= {f"cues.{k}": v for k, v in self.cues._asdict().items()}
        if self.classifier:
            tables |= {f"classifier.{k}": v for k, v in self.classifier._asdict().items()}
        return {
            name: np.ascontiguousarray(array) for name, array in {**self.layers, **tables}.items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "SubjectModel":
        counts = Table(*(arrays[f"counts.{name}"] for name in Table._fields))
        cues = Cues(*(arrays[f"cues.{name}"] for name in Cues._fields))
        parts = [arrays.get(f"classifier.{name}") for name in Classifier._fields]
        classifier = None if parts[0] is None else Classifier._make(parts)
        return cls({name: arrays[name] for name in _LAYERS}, counts, cues, classifier)

    def candidates(
        self,
        thesaurus: Thesaurus,
        stems: Stems,
        documents: Sequence[AnalysedDocument],
        words: WordColumns,
    ) -> tuple[Ints, Floats]:
        """Returns the pairs of a document and a possible heading, and the network's inputs."""
        suggested = self._suggest(thesaurus, words)
        pairs, scores = (
            self.classifier.scores(thesaurus, term_frequencies(words))
            if self.classifier
            else (np.zeros(0, int), np.zeros(0))
        )
        ranks = ranks_in(pairs // len(thesaurus), scores)
        extra = np.append(suggested.pairs[suggested.is_leading], pairs[ranks < _MAX_CLASSIFIED])
        features = extract_features(thesaurus, stems, documents, words, extra)
        columns = list(features.values.values())
        columns[_FIRST_FEATURES:_FIRST_FEATURES] = self._counted(thesaurus, features, suggested)
        if not self.classifier:
            return features.pairs, np.column_stack(columns)[:, : len(self.layers["direct.weight"])]
        classified = _classified(thesaurus, features.pairs, pairs, scores)
        return features.pairs, np.column_stack([*columns, *classified])

    def _suggest(self, thesaurus: Thesaurus, words: WordColumns) -> Suggested:
        document, cues = cues_of(words)
        lows, highs = (np.searchsorted(self.cues.cues, cues, side) for side in ("left", "right"))
        sizes = highs - lows
        entries = runs(lows, sizes)
        headings = thesaurus.numbers(self.cues.names[entries])
        pairs = (np.repeat(document, sizes) * len(thesaurus) + headings)[headings >= 0]
        shares = self.cues.shares[entries][headings >= 0].astype(float)
        pairs, rows = np.unique(pairs, return_inverse=True)
        summed, strongest = np.bincount(rows, shares**2, len(pairs)), np.zeros(len(pairs))
        np.maximum.at(strongest, rows, shares)
        rank = ranks_in(pairs // len(thesaurus), summed.astype(float))
        return Suggested(pairs, summed.astype(float), strongest, rank < _MAX_SUGGESTED)

    def _counted(
        self, thesaurus: Thesaurus, features: HeadingFeatures, suggested: Suggested
    ) -> tuple[Floats, ...]:
        """The inputs that come from the counts and the cues."""
        owner, heading = np.divmod(features.pairs, len(thesaurus))
        given, sure, loose, sure_hits, loose_hits = self.counts.columns(thesaurus.names[heading])
        is_sure = features.values["is_sure"] > 0
        is_loose = ~is_sure & (features.values["early"] > 0)
        summed, strongest = np.zeros((2, len(owner)))
        is_known = np.isin(suggested.pairs, features.pairs)
        rows = np.searchsorted(features.pairs, suggested.pairs[is_known])
        summed[rows], strongest[rows] = suggested.summed[is_known], suggested.strongest[is_known]
        best = np.zeros(owner.max(initial=0) + 1)
        np.maximum.at(best, owner, summed)
        return (
            np.log1p(given),
            given == 0,
            is_sure * np.log((sure_hits + 0.5) / (sure - sure_hits + 1.5)),
            is_loose * np.log((loose_hits + 0.2) / (loose - loose_hits + 2)),
            np.log(summed + 0.01),
            summed / (best[owner] + 0.01),
            strongest,
        )

    def logits(self, inputs: Floats) -> Floats:
        weight, bias, output, last, direct = map(self.layers.__getitem__, _LAYERS)
        hidden = np.maximum(np.einsum("rf,hf->rh", inputs, weight) + bias, 0)
        return np.asarray((hidden * output).sum(1) + (inputs * direct).sum(1) + last)


def ranks_in(documents: Ints, scores: Floats) -> Ints:
    """Each score's rank in its document, from 0 for the highest. `documents` is sorted."""
    ranks = np.empty(len(documents), int)
    ranks[np.lexsort((-scores, documents))] = np.arange(len(ranks)) - np.searchsorted(
        documents, documents
    )
    return ranks


def _classified(thesaurus: Thesaurus, wanted: Ints, pairs: Ints, scores: Floats) -> list[Floats]:
    """The inputs that come from the classifier's `scores` of `pairs`, for each of `wanted`."""
    found, documents = np.zeros(len(wanted)), wanted // len(thesaurus)
    is_wanted = np.isin(pairs, wanted)
    found[np.searchsorted(wanted, pairs[is_wanted])] = scores[is_wanted]
    best = np.zeros(documents.max(initial=0) + 1)
    np.maximum.at(best, documents, found)
    ranks = np.where(found > 0, ranks_in(documents, found), 2 * _MAX_CLASSIFIED)
    links = link_features(thesaurus, wanted, found).values()
    return [found, np.log(found + 0.02), found / (best[documents] + 0.05), np.log1p(ranks), *links]


def cues_of(words: WordColumns) -> tuple[Ints, Ints]:
    """Returns two columns, documents and cues: each document's distinct stems and stem pairs."""
    seconds = np.flatnonzero(words.joined)
    pairs = words.stem[seconds - 1] * np.uint64(FACTOR) + words.stem[seconds]
    owners = np.concatenate([words.document, words.document[seconds]]).astype(np.uint64)
    # A document's number and the top 40 bits of a hash are packed together, to be deduplicated.
    shift = np.uint64(40)
    both = np.unique(owners << shift | np.concatenate([words.stem, pairs]) >> np.uint64(24))
    return (both >> shift).astype(np.int64), both & (np.uint64(1) << shift) - np.uint64(1)
