"""Chooses each document's headings, with a trained model or else with fixed weights."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._base.arrays import Floats, sigmoid
from ucphrase_index._subjects.features import AnalysedDocument, HeadingFeatures, extract_features
from ucphrase_index._subjects.model import SubjectModel
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Heading, Thesaurus

MAX_SUBJECTS = 10
# The logistic model that is used when none was trained. The keys are the names of features.
_DEFAULT_WEIGHTS = {
    "uses": 0.5,
    "free": 0.6,
    "in_title": 0.8,
    "is_phrase": 1.2,
    "is_long": 0.4,
    "alone": 0.3,
    "as_head": 0.2,
    "as_noun": 0.3,
    "letters": 0.3,
    "acronym": 1.0,
    "keyphrase": 1.0,
    "qualifier_seen": 0.8,
    "qualifier_unseen": -0.8,
}
_DEFAULT_INTERCEPT = -3.6
_MIN_PROBABILITY = 0.2
_MIN_FIRST_PROBABILITY = 0.08  # A document's best heading is kept at a lower probability.


def choose_subjects(
    thesaurus: Thesaurus,
    model: SubjectModel | None,
    stems: Stems,
    documents: Sequence[AnalysedDocument],
) -> list[list[Heading]]:
    words = stems.of_documents([document.tokens for document in documents])
    if not model:
        features = extract_features(thesaurus, stems, documents, words, np.zeros(0, np.int64))
        return _top_headings(thesaurus, features, _default_probabilities(features), len(documents))
    suggested = model.suggest(thesaurus, words)
    features = extract_features(
        thesaurus, stems, documents, words, suggested.pairs[suggested.is_leading]
    )
    probabilities = sigmoid(model.logits(model.inputs(thesaurus, features, suggested)))
    return _top_headings(thesaurus, features, probabilities, len(documents))


def _default_probabilities(features: HeadingFeatures) -> Floats:
    """Scores each pair by the default weights. A heading with only loose matches scores 0.

    So does an ambiguous heading, such as "Mercury (Planet)", if the document lacks its qualifier.
    """
    values = features.values
    logits = _DEFAULT_INTERCEPT + sum(
        weight * values[name] for name, weight in _DEFAULT_WEIGHTS.items()
    )
    is_doubtful = values["qualifier_unseen"] * values["is_ambiguous"]
    return np.asarray(sigmoid(np.asarray(logits)) * values["is_sure"] * (1 - is_doubtful))


def _top_headings(
    thesaurus: Thesaurus, features: HeadingFeatures, probabilities: Floats, size: int
) -> list[list[Heading]]:
    document, number = np.divmod(features.pairs, len(thesaurus))
    probabilities = probabilities.round(4)
    chosen: list[dict[str, Heading]] = [{} for _ in range(size)]
    for pair in np.lexsort((number, -probabilities))[
        : (probabilities >= _MIN_FIRST_PROBABILITY).sum()
    ].tolist():
        headings = chosen[document[pair]]
        if len(headings) < (MAX_SUBJECTS if probabilities[pair] >= _MIN_PROBABILITY else 1):
            heading = thesaurus.heading(number[pair])
            headings.setdefault(heading.label, heading)
    return [list(headings.values()) for headings in chosen]
