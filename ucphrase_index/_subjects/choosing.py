"""Chooses each document's headings, with a trained model or else with fixed weights."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._subjects.documents import AnalysedDocument
from ucphrase_index._subjects.features import HeadingFeatures, extract_features
from ucphrase_index._subjects.model import SubjectModel, ranks_in
from ucphrase_index._subjects.parameters import PARAMETERS, Parameters
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Heading, Thesaurus

MAX_SUBJECTS = 10
MIN_PROBABILITY = 0.2
_MIN_FIRST_PROBABILITY = 0.08  # A document's best heading is kept at a lower probability.


def choose_subjects(
    thesaurus: Thesaurus,
    model: SubjectModel | None,
    stems: Stems,
    documents: Sequence[AnalysedDocument],
) -> list[list[Heading]]:
    words = stems.of_documents([document.tokens for document in documents])
    if model:
        pairs, inputs = model.candidates(thesaurus, stems, documents, words)
        logits = model.logits(inputs)
    else:
        features = extract_features(thesaurus, stems, documents, words, np.zeros(0, np.int64))
        pairs, logits = features.pairs, default_logits(features, len(thesaurus), PARAMETERS)
    chosen: list[dict[object, Heading]] = [{} for _ in documents]
    for pair in best_pairs(pairs, logits, len(thesaurus)).tolist():
        heading = thesaurus.heading(pair % len(thesaurus))
        # A list may have both "Microtubule" and "Microtubules". Only cataloguers can want both.
        spelling = () if model else tuple(word for word, _ in stems.of_text(heading.label))
        chosen[pair // len(thesaurus)].setdefault(spelling or heading.label, heading)
    return [list(headings.values()) for headings in chosen]


def is_eligible(features: HeadingFeatures) -> Bools:
    """Whether each pair can be chosen without training.

    Its label's words must stand in order. It cannot be chosen for a verb, or for the collection's
    filler outside a title. An ambiguous heading, such as "Mercury (Planet)", needs its qualifier.
    """
    values = {name: column > 0 for name, column in features.values.items()}
    is_doubtful = values["qualifier_unseen"] & values["is_ambiguous"] | values["is_verb"]
    is_doubtful |= values["is_common_filler"] & ~values["in_title"]
    return np.asarray((values["is_sure"] | values["spread_out"]) & ~is_doubtful)


def default_logits(features: HeadingFeatures, heading_count: int, parameters: Parameters) -> Floats:
    """Scores each pair by fixed weights, and against the best pair of its document."""
    weighted = (weight * features.values[name] for name, weight in parameters.weights.items())
    sums = np.where(is_eligible(features), sum(weighted), -np.inf)
    documents = features.pairs // heading_count
    best = np.zeros(documents.max(initial=0) + 1)
    np.maximum.at(best, documents, sums)
    return np.asarray(parameters.intercept + sums - parameters.rivalry * best[documents])


def best_pairs(pairs: Ints, logits: Floats, heading_count: int) -> Ints:
    """The pairs that are chosen, with each document's best first. `pairs` is sorted."""
    probabilities = sigmoid(logits.clip(-30, 30)).round(4)
    ranks = ranks_in(pairs // heading_count, probabilities)
    is_likely = probabilities >= np.where(ranks, MIN_PROBABILITY, _MIN_FIRST_PROBABILITY)
    chosen = np.flatnonzero(is_likely & (ranks < MAX_SUBJECTS))
    return pairs[chosen[np.argsort(ranks[chosen], kind="stable")]]
