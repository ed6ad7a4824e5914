"""Ranks a document's candidates, by their weights and the collection's document frequencies."""

import heapq
from itertools import repeat
from operator import contains
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._ranking.network import Ranker

BACKGROUND_DOCUMENTS = 50  # The model's statistics count as this many of the index's documents.
IDF_SMOOTHING = 8e-4  # Added to a key's share of documents, so that extreme rarity gains nothing.
IDF_POWER = 1.5  # The exponent on inverse document frequency in the fixed formula.
LETTERS_POWER = 0.4  # The exponent on a key's mean word length, since technical words are long.
# A learnt ranker's score is multiplied by (1 + share of documents / BOOST_SHARE) ** power.
BOOST_SHARE = 0.01
PHRASE_BOOST_POWER = 0.2
WORD_BOOST_POWER = 0.1
CONTAINED_FACTOR = 0.7  # Multiplies a score for each better keyphrase that contains the key.
CONTAINING_FACTOR = 0.85  # Multiplies a score for each better keyphrase that the key contains.
_SORT_TOLERANCE = 1e-9  # Rounding may have sorted costs that are this close in either order.


class Ranked(NamedTuple):
    keyphrases: list[dict[str, float]]  # Each document's, best first, with their scores.
    rows: Ints  # The keyphrases' row numbers among the candidates, in the same order.


def candidate_hashes(analysis: Analysis) -> Ints:
    return analysis.hashes()[analysis.candidates.key]


def rank(
    analysis: Analysis,
    ranker: Ranker | str,
    top_k: int,
    background: Statistics,
    corpus: Statistics | None,
) -> Ranked:
    """Choose each document's `top_k` keyphrases, after scaling its scores to unit length."""
    candidates, scores = analysis.candidates, analysis.candidates.weight
    if not isinstance(ranker, Ranker):
        for factor in _formula_factors(analysis, ranker, background, corpus):
            scores = scores * factor[candidates.key]
    elif corpus:
        scores = scores * _collection_boost(analysis, corpus)[candidates.key]
    costs = -scores / np.sqrt(np.bincount(candidates.document, scores**2))[candidates.document]
    # Costs lie between -1 and 0, so this sorts by document and then by falling score.
    order = np.argsort(candidates.document + costs / 2)
    sorted_costs, keys, rows = (
        c.tolist() for c in (costs[order], analysis.keys[candidates.key[order]], order)
    )
    chosen = [
        _best(sorted_costs[part], keys[part], rows[part], top_k, ranker != "tfidf")
        for part in analysis.parts(candidates.document)
    ]
    taken = np.array([row for best in chosen for _, _, row in best], np.intp)
    return Ranked([{key: round(-cost, 3) for cost, key, _ in best} for best in chosen], taken)


def _formula_factors(
    analysis: Analysis, ranker: str, background: Statistics, corpus: Statistics | None
) -> list[Floats]:
    """The factors for each key's weight under TF-IDF or the fixed formula."""
    if ranker == "tfidf":
        known = corpus or background
        frequencies = known.frequencies(analysis.hashes()).clip(min=1)
        return [np.log((1 + known.documents) / (1 + frequencies)) + 1]
    letters = [len(key) / (key.count(" ") + 1) for key in analysis.keys.tolist()]
    idf = _idf(analysis.hashes(), background, corpus)
    return [idf**IDF_POWER, np.power(letters, LETTERS_POWER)]


def _collection_boost(analysis: Analysis, corpus: Statistics) -> Floats:
    """A factor that favours the keys of many documents, which are the collection's subjects."""
    others = (corpus.frequencies(analysis.hashes()) - 1).clip(min=0)
    share = others / (corpus.documents + BACKGROUND_DOCUMENTS)
    is_phrase = np.fromiter(map(contains, analysis.keys, repeat(" ")), bool, len(share))
    boost: Floats = (1 + share / BOOST_SHARE) ** np.where(
        is_phrase, PHRASE_BOOST_POWER, WORD_BOOST_POWER
    )
    return boost


def _idf(hashes: Ints, background: Statistics, corpus: Statistics | None) -> Floats:
    share = background.frequencies(hashes) / max(1, background.documents)
    if corpus:
        # Leave this document out of the count, and mix in the model's statistics, which dominate
        # while the index is small.
        others = (corpus.frequencies(hashes) - 1).clip(min=0)
        share = (others + BACKGROUND_DOCUMENTS * share) / (corpus.documents + BACKGROUND_DOCUMENTS)
    idf: Floats = -np.log(share.clip(max=0.9) + IDF_SMOOTHING)
    return idf


def _best(
    costs: list[float], keys: list[str], rows: list[int], top_k: int, diversify: bool
) -> list[tuple[float, str, int]]:
    """Choose one document's best candidates, as (cost, key, row).

    A cost is a negated score, and `costs` is sorted. With `diversify`, a key's score is lowered for
    each chosen key that it contains or is part of.
    """
    # Each entry is a cost, a key, how many chosen keys it has been compared with, and a row.
    heap: list[tuple[float, str, int, int]] = []
    chosen: list[tuple[float, str, int]] = []
    padded: list[str] = []
    taken, size = 0, len(costs)
    while len(chosen) < top_k and (heap or taken < size):
        while taken < size and (not heap or costs[taken] <= heap[0][0] + _SORT_TOLERANCE):
            heapq.heappush(heap, (costs[taken], keys[taken], 0, rows[taken]))
            taken += 1
        cost, key, checked, row = heapq.heappop(heap)
        padded_key, lowered = f" {key} ", cost
        for other in padded[checked:] if diversify else ():
            if padded_key in other:
                lowered *= CONTAINED_FACTOR
            elif other in padded_key:
                lowered *= CONTAINING_FACTOR
        if lowered > cost:
            heapq.heappush(heap, (lowered, key, len(padded), row))
        else:
            chosen.append((cost, key, row))
            padded.append(padded_key)
    return chosen
