"""Links each topic to a broader one: "metastatic breast cancer" to "breast cancer".

A broader topic's words are always among the narrower one's, so a document that gets it has them.
"""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._topics import shapes
from ucphrase_index._topics.lsa import sum_by, term_frequency, unit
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

    The parent is the longest topic inside the child that is its head, or whose other documents
    resemble the child's.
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
    similarity = _similarity(child, parent, sample, terms)
    is_head = np.array([_is_head(tokens[p], tokens[c], spellings.lexicon) for c, p in pairs])
    # A word that heads several topics names a kind: "motor". One that heads only one may be part of
    # an idiom, as in "hate speech".
    is_kind = is_head & (np.bincount(parent, is_head)[parent] > 1)
    least = np.where(is_head, parameters.min_head_similarity, parameters.min_other_similarity)
    length = np.array([len(tokens[inner]) for _, inner in pairs])
    for row in np.lexsort(
        (columns["prior"][parent], is_head, length)
    ):  # The best parent is set last.
        if is_kind[row] or similarity[row] >= least[row]:
            columns["broader"][child[row]] = parent[row]
    return replace(terms, columns=columns)


def _is_head(part: tuple[str, ...], whole: tuple[str, ...], lexicon: Lexicon) -> bool:
    """Whether `whole` is `part` with modifiers, as "iPhone 7" and "case for iPhone" are too."""
    is_start = whole[: len(part)] == part
    if is_start and (not whole[len(part)].isalpha() or whole[len(part)] in lexicon.linkers):
        return True
    return is_start if lexicon.head_first else whole[-len(part) :] == part


def _similarity(child: Ints, parent: Ints, sample: SchemeSample, terms: Terms) -> Floats:
    """The cosine between each child's documents and the other documents of its parent.

    The two terms themselves are taken out of the documents, as is what all documents share.
    """
    space = sample.space
    mentions = sample.mentions.select(terms.columns["weight"][sample.mentions.term] > 0)
    vectors = space.documents - space.documents.mean(0)
    sums = sum_by(mentions.term, vectors[mentions.document], len(terms))
    # How much of each term's own vector is in the sum of its documents.
    shares = term_frequency(mentions) / space.lengths[mentions.document].clip(min=1)
    amounts = np.bincount(mentions.term, shares, len(terms))[:, None]
    # A document that uses the child also uses the parent, so it is in both sums.
    inside = sums[child] - amounts[child] * (space.terms[child] + space.terms[parent])
    outside = sums[parent] - sums[child] - (amounts[parent] - amounts[child]) * space.terms[parent]
    return np.asarray((unit(inside) * unit(outside)).sum(1).round(4))
