"""Ranks a document's candidates, by their own scores and the collection's frequencies."""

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
RAREST = 8e-4  # Below this share of documents, rarer is not better.
IDF_POWER = 1.5
LETTERS_POWER = 0.4  # Of a key's letters a word: technical words are long.
SHARED = 0.01  # With a learnt ranker, a share of documents counts from about here.
PHRASE_POWER, WORD_POWER = 0.2, 0.1
INSIDE = 0.7  # What is left of a score for each better keyphrase that it is inside...
AROUND = 0.85  # ...and for each that it holds.
_NEARLY = 1e-9  # Costs that are this close may have been sorted either way.


class Ranked(NamedTuple):
    keyphrases: list[dict[str, float]]  # Each document's, best first, with their scores.
    rows: Ints  # Theirs among the candidates.


def candidate_hashes(analysis: Analysis) -> Ints:
    return analysis.hashes()[analysis.candidates.key]


def rank(
    analysis: Analysis,
    ranker: Ranker | str,
    top_k: int,
    background: Statistics,
    corpus: Statistics | None,
) -> Ranked:
    """The squares of a document's scores sum to one at most."""
    own, scores = analysis.candidates, analysis.candidates.weight
    if not isinstance(ranker, Ranker):
        for factor in _by_rarity(analysis, ranker, background, corpus):
            scores = scores * factor[own.key]
    elif corpus:
        scores = scores * _standing(analysis, corpus)[own.key]
    costs = -scores / np.sqrt(np.bincount(own.document, scores**2))[own.document]
    order = np.argsort(own.document + costs / 2)
    least, keys, rows = (c.tolist() for c in (costs[order], analysis.keys[own.key[order]], order))
    chosen = [
        _best(least[part], keys[part], rows[part], top_k, ranker != "tfidf")
        for part in analysis.parts(own.document)
    ]
    taken = np.array([row for best in chosen for _, _, row in best], np.intp)
    return Ranked([{key: round(-cost, 3) for cost, key, _ in best} for best in chosen], taken)


def _by_rarity(
    analysis: Analysis, ranker: str, background: Statistics, corpus: Statistics | None
) -> list[Floats]:
    """What the weight of each key is multiplied by, under a ranker that was not learnt."""
    if ranker == "tfidf":
        known = corpus or background
        frequencies = known.frequencies(analysis.hashes()).clip(min=1)
        return [np.log((1 + known.documents) / (1 + frequencies)) + 1]
    letters = [len(key) / (key.count(" ") + 1) for key in analysis.keys.tolist()]
    idf = _idf(analysis.hashes(), background, corpus)
    return [idf**IDF_POWER, np.power(letters, LETTERS_POWER)]


def _standing(analysis: Analysis, corpus: Statistics) -> Floats:
    """What a collection repeats is likely to be one of its subjects."""
    others = (corpus.frequencies(analysis.hashes()) - 1).clip(min=0)
    share = others / (corpus.documents + BACKGROUND_DOCUMENTS)
    is_phrase = np.fromiter(map(contains, analysis.keys, repeat(" ")), bool, len(share))
    standing: Floats = (1 + share / SHARED) ** np.where(is_phrase, PHRASE_POWER, WORD_POWER)
    return standing


def _idf(hashes: Ints, background: Statistics, corpus: Statistics | None) -> Floats:
    share = background.frequencies(hashes) / max(1, background.documents)
    if corpus:
        # Leave this document out, and lean on the background while the index is small.
        others = (corpus.frequencies(hashes) - 1).clip(min=0)
        share = (others + BACKGROUND_DOCUMENTS * share) / (corpus.documents + BACKGROUND_DOCUMENTS)
    idf: Floats = -np.log(share.clip(max=0.9) + RAREST)
    return idf


def _best(
    costs: list[float], keys: list[str], rows: list[int], top_k: int, spread: bool
) -> list[tuple[float, str, int]]:
    """A cost is a negated score. They come in order, so only the first few are looked at."""
    # Each also has how many chosen keys it has been held against.
    heap: list[tuple[float, str, int, int]] = []
    chosen: list[tuple[float, str, int]] = []
    padded: list[str] = []
    taken, size = 0, len(costs)
    while len(chosen) < top_k and (heap or taken < size):
        while taken < size and (not heap or costs[taken] <= heap[0][0] + _NEARLY):
            heapq.heappush(heap, (costs[taken], keys[taken], 0, rows[taken]))
            taken += 1
        cost, key, checked, row = heapq.heappop(heap)
        own, lowered = f" {key} ", cost
        for other in padded[checked:] if spread else ():
            if own in other:
                lowered *= INSIDE
            elif other in own:
                lowered *= AROUND
        if lowered > cost:
            heapq.heappush(heap, (lowered, key, len(padded), row))
        else:
            chosen.append((cost, key, row))
            padded.append(own)
    return chosen
