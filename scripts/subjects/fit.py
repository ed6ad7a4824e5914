"""Fits `_subjects/parameters.py`: python -m scripts.subjects.fit DATA.

It prints each collection's F1 under parameters that were fitted on the others, and then the
parameters from all of them.
"""

import argparse
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.subjects.corpora import COLLECTIONS, analysed, catalogue, thesaurus_of
from ucphrase_index._base.arrays import Ints, sigmoid
from ucphrase_index._subjects.choosing import best_pairs, default_logits, is_eligible
from ucphrase_index._subjects.features import HeadingFeatures, extract_features
from ucphrase_index._subjects.parameters import Parameters
from ucphrase_index._subjects.thesaurus import name_hashes
from ucphrase_index._training.subjects.scoring import mean_f1

FEATURES = """uses free free_in_title is_phrase is_long alone as_head as_noun letters keyphrase
    preferred exact lead relative_uses only_loose loose_in_title early common common_word
    often_in_titles common_in_titles is_topic is_filler is_no_noun broader_matched
    sister_matched size""".split()
_PENALTY = 3e-4
_RIVALRIES = (0.6, 0.7, 0.8, 0.9)
_INTERCEPTS = np.arange(-1.5, 0.5, 0.1).round(1).tolist()


class Labelled(NamedTuple):
    features: HeadingFeatures
    given: Ints  # The cataloguers' pairs of a document and a heading.
    heading_count: int

    def f1(self, parameters: Parameters) -> float:
        logits = default_logits(self.features, self.heading_count, parameters)
        chosen = best_pairs(self.features.pairs, logits, self.heading_count)
        return mean_f1(chosen, self.given, self.heading_count)


def labelled(data: Path, name: str) -> Labelled:
    """The two thirds of a collection that the benchmark does not score."""
    rows, documents = catalogue(data, name).records, analysed(data, name)
    kept = [n for n in range(len(rows)) if n % 3 != 2]
    documents, (thesaurus, stems) = [documents[n] for n in kept], thesaurus_of(name)
    words = stems.of_documents([document.tokens for document in documents])
    pairs, values = extract_features(thesaurus, stems, documents, words, np.zeros(0, np.int64))
    chosen = is_eligible(HeadingFeatures(pairs, values))
    given = [
        number * len(thesaurus) + thesaurus.numbers(name_hashes(rows[n]["subjects"]))
        for number, n in enumerate(kept)
    ]
    features = HeadingFeatures(pairs[chosen], {k: column[chosen] for k, column in values.items()})
    return Labelled(features, np.unique(np.concatenate(given)), len(thesaurus))


def fit(collections: Sequence[Labelled]) -> Parameters:
    """A logistic regression in which each collection has the same weight, and its own intercept."""
    sizes = [len(collection.features.pairs) for collection in collections]
    columns = [np.concatenate([c.features.values[name] for c in collections]) for name in FEATURES]
    inputs = np.column_stack([*columns, np.repeat(np.eye(len(sizes)), sizes, axis=0)])
    targets = np.concatenate([np.isin(c.features.pairs, c.given) for c in collections])
    importance = np.repeat(1 / np.array(sizes) / len(sizes), sizes)
    penalty = _PENALTY * np.diag([1] * len(FEATURES) + [0] * len(sizes))
    weights = np.zeros(inputs.shape[1])
    for _ in range(8):  # Newton's method.
        guesses = sigmoid(inputs @ weights)
        slope = inputs.T @ (importance * (guesses - targets)) + penalty @ weights
        curvature = (inputs.T * (importance * guesses * (1 - guesses))) @ inputs + penalty
        weights -= np.linalg.solve(curvature, slope)
    named = dict(zip(FEATURES, weights.round(2).tolist(), strict=False))
    trials = (Parameters(named, *numbers) for numbers in product(_RIVALRIES, _INTERCEPTS))
    return max(trials, key=lambda trial: sum(collection.f1(trial) for collection in collections))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    collections = {name: labelled(parser.parse_args().data, name) for name in COLLECTIONS}
    for name, collection in collections.items():
        others = [other for other in collections.values() if other is not collection]
        print(f"{name}: {collection.f1(fit(others)):.1f}")
    print(fit(list(collections.values())))


if __name__ == "__main__":
    main()
