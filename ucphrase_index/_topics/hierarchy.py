"""Links each topic to a broader one: "metastatic breast cancer" to "breast cancer".

A broader topic's words are always among the narrower one's, so a document that gets it has them.
"""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._topics import shapes
from ucphrase_index._topics.lsa import sum_by, unit
from ucphrase_index._topics.parameters import PARAMETERS, TopicParameters
from ucphrase_index._topics.scheme_sample import SchemeSample
from ucphrase_index._topics.table import Terms


def with_broader_topics(
    terms: Terms,
    sample: SchemeSample,
    spellings: Spellings,
    settled: Set[str] = frozenset(),
    parameters: TopicParameters = PARAMETERS,
) -> Terms:
    """Gives a parent to each topic that lacks one. No link is added between two `settled` keys.

    The parent is the longest topic inside the child whose other documents resemble the child's.
    """
    columns, topics = terms.columns.copy(), np.flatnonzero(terms.columns["weight"])
    tokens = [spellings.tokens(terms.keys[number]) for number in topics.tolist()]
    pairs = [
        (child, parent)
        for child, parent in shapes.inner_terms(tokens)
        if columns["broader"][topics[child]] == topics[child]
        and not columns["is_minor"][topics[parent]]
        and columns["prior"][topics[parent]] >= parameters.min_broader_prior
        and not {terms.keys[topics[child]], terms.keys[topics[parent]]} <= settled
    ]
    if not pairs:
        return terms
    child, parent = topics[np.array(pairs).T]
    mentions, space = sample.mentions, sample.space
    mentions = mentions.select(columns["weight"][mentions.term] > 0)
    # Subtracting the mean leaves out what all of the collection's documents have in common.
    vectors = space.documents - space.documents.mean(0)
    sums = sum_by(mentions.term, vectors[mentions.document], len(terms))
    # A document that uses the child also uses the parent, so it is in both sums.
    similarity = (unit(sums[child]) * unit(sums[parent] - sums[child])).sum(1).round(4)
    head = 0 if spellings.lexicon.head_first else -1
    is_head = [tokens[outer][head] == tokens[inner][head] for outer, inner in pairs]
    length = [len(tokens[inner]) for _, inner in pairs]
    for row in np.lexsort((similarity, is_head, length)):  # The best parent is set last.
        if similarity[row] >= parameters.min_broader_similarity:
            columns["broader"][child[row]] = parent[row]
    return replace(terms, columns=columns)
