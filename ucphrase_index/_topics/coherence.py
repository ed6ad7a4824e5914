"""Measures how alike a term's documents are: alike for a subject, unlike for a filler word."""

from typing import Any

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.parallel import map_on_threads

_WORDS_PER_DOCUMENT = 16  # A document is represented by its highest-weighted words.
_MAX_DOCUMENTS_PER_TERM = 150
_PRIOR_PAIRS = 20  # Imaginary pairs of average documents, which smooth a rare term's score.
_TERMS_AT_ONCE = 500


def leading_words(document: Ints, word: Ints, weight: Floats, size: int) -> tuple[Ints, Floats]:
    """Returns each of `size` documents' top words, and their weights as a unit vector."""
    order = np.argsort(document * 1000.0 - weight, kind="stable")  # A weight is far below 1000.
    place = np.arange(len(order)) - np.searchsorted(document[order], document[order])
    order, place = order[place < _WORDS_PER_DOCUMENT], place[place < _WORDS_PER_DOCUMENT]
    words, weights = (
        np.zeros((size, _WORDS_PER_DOCUMENT), np.int32),
        np.zeros((size, _WORDS_PER_DOCUMENT), np.float32),
    )
    words[document[order], place], weights[document[order], place] = word[order], weight[order]
    return words, weights / np.linalg.norm(weights, axis=1, keepdims=True).clip(min=1e-6)


def coherence(
    document: Ints, term: Ints, words: Ints, weights: Floats, excluded: Ints, size: int
) -> Floats:
    """Returns the mean cosine between each term's documents, over that between any two.

    There are `size` terms. The words of the term itself are ignored: `excluded` lists them, sorted,
    as `term * size + word`. With few documents, the result tends towards 1.
    """
    documents = len(words)
    usual = _pair_products(words.ravel(), weights.ravel())[1].sum()
    usual = max(1e-6, usual / max(1, documents * (documents - 1)))
    order = np.argsort(term.astype(np.int64) * documents + document)
    document, term = document[order], term[order].astype(np.int64)
    is_taken = np.arange(len(term)) - np.searchsorted(term, term) < _MAX_DOCUMENTS_PER_TERM
    document, term = document[is_taken], term[is_taken]

    def sums_from(start: int) -> Floats:
        part = slice(*np.searchsorted(term, [start, start + _TERMS_AT_ONCE]))
        pairs = term[part, None] * size + words[document[part]]
        distinct, products = _pair_products(pairs.ravel(), weights[document[part]].ravel())
        is_excluded = (
            excluded[np.searchsorted(excluded, distinct).clip(max=len(excluded) - 1)] == distinct
        )
        return np.asarray(np.bincount(distinct // size, products * ~is_excluded, size), float)

    sums = sum(map_on_threads(sums_from, range(0, size, _TERMS_AT_ONCE)), np.zeros(size))
    counts = np.bincount(term, minlength=size)
    alike: Floats = (sums / usual + _PRIOR_PAIRS) / (counts * (counts - 1) + _PRIOR_PAIRS)
    return alike


def _pair_products(groups: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Returns the distinct groups, and for each the sum of the products of all pairs of values."""
    distinct, group = np.unique(groups, return_inverse=True)
    products: Any = np.bincount(group, values) ** 2 - np.bincount(group, values**2)
    return distinct, products
