"""Chooses each document's headings, by what a model has learnt or else by a formula."""

from collections.abc import Sequence

import numpy as np

from ucphrase_index._base.arrays import Floats, sigmoid
from ucphrase_index._subjects.features import Document, Signs, read_signs
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Heading, Thesaurus
from ucphrase_index._subjects.trust import Trust

MAX_SUBJECTS = 10
FORMULA = {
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
_USUAL = -3.6
_LEAST, _LEAST_FOR_FIRST = 0.2, 0.08  # Chances of being right.


def choose_subjects(
    thesaurus: Thesaurus, trust: Trust | None, stems: Stems, documents: Sequence[Document]
) -> list[list[Heading]]:
    row = stems.of_documents([document.tokens for document in documents])
    if not trust:
        signs = read_signs(thesaurus, stems, documents, row, np.zeros(0, np.int64))
        return best(thesaurus, signs, _by_formula(signs), len(documents))
    suggested = trust.suggest(thesaurus, row)
    signs = read_signs(thesaurus, stems, documents, row, suggested.pairs[suggested.is_leading])
    chances = sigmoid(trust.logits(trust.inputs(thesaurus, signs, suggested)))
    return best(thesaurus, signs, chances, len(documents))


def _by_formula(signs: Signs) -> Floats:
    """Only sure matches count. Of a word's several senses, the document must show which it has."""
    values = signs.values
    logits = _USUAL + sum(weight * values[name] for name, weight in FORMULA.items())
    is_doubtful = values["qualifier_unseen"] * values["is_ambiguous"]
    return np.asarray(sigmoid(np.asarray(logits)) * values["is_sure"] * (1 - is_doubtful))


def best(thesaurus: Thesaurus, signs: Signs, chances: Floats, size: int) -> list[list[Heading]]:
    owner, number = np.divmod(signs.pairs, len(thesaurus))
    chances = chances.round(4)
    chosen: list[dict[str, Heading]] = [{} for _ in range(size)]
    for row in np.lexsort((number, -chances))[: (chances >= _LEAST_FOR_FIRST).sum()].tolist():
        own = chosen[owner[row]]
        if len(own) < (MAX_SUBJECTS if chances[row] >= _LEAST else 1):
            heading = thesaurus.heading(number[row])
            own.setdefault(heading.label, heading)
    return [list(own.values()) for own in chosen]
