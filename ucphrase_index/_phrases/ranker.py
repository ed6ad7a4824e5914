"""Ranks a document's candidates, by their own scores and the collection's frequencies."""

import heapq
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.learnt import Ranker
from ucphrase_index._phrases.statistics import Statistics, hashes_of

BACKGROUND_DOCUMENTS = 50  # The model's statistics count as this many of the index's documents.
RAREST = 8e-4  # Below this share of documents, rarer is not better.
IDF_POWER = 1.5
LETTERS_POWER = 0.4  # Of a key's letters a word: technical words are long.
SHARED = 0.01  # With a learnt ranker, a share of documents counts from about here.
PHRASE_POWER, WORD_POWER = 0.2, 0.1
INSIDE = 0.7  # What is left of a score for each better keyphrase that it is inside...
AROUND = 0.85  # ...and for each that it holds.


def candidate_hashes(analyses: Sequence[Analysis]) -> Ints:
    return hashes_of([key for analysis in analyses for key in analysis.frequencies])


def rank(
    analyses: Sequence[Analysis],
    ranker: Ranker | str,
    top_k: int,
    background: Statistics,
    corpus: Statistics | None,
) -> list[dict[str, float]]:
    """Each document's keyphrases, best first, with scores whose squares sum to one at most."""
    tf = np.fromiter(chain.from_iterable(a.frequencies.values() for a in analyses), float)
    if isinstance(ranker, Ranker):
        scores = tf * _standing(analyses, corpus) if corpus else tf
    elif ranker == "tfidf":
        hashes, known = candidate_hashes(analyses), corpus or background
        frequencies = known.frequencies(hashes).clip(min=1)
        scores = tf * (np.log((1 + known.documents) / (1 + frequencies)) + 1)
    else:
        hashes = candidate_hashes(analyses)
        letters = [len(k) / (k.count(" ") + 1) for a in analyses for k in a.frequencies]
        scores = (
            tf * _idf(hashes, background, corpus) ** IDF_POWER * np.power(letters, LETTERS_POWER)
        )
    sizes = [len(analysis.frequencies) for analysis in analyses]
    owner = np.repeat(np.arange(len(analyses)), sizes)
    costs = (-scores / np.sqrt(np.bincount(owner, scores**2))[owner]).tolist()
    ranked, start = [], 0
    for analysis, size in zip(analyses, sizes, strict=True):
        heap = list(zip(costs[start : start + size], analysis.frequencies, [0] * size, strict=True))
        ranked.append(_best(heap, top_k, ranker != "tfidf"))
        start += size
    return ranked


def _standing(analyses: Sequence[Analysis], corpus: Statistics) -> Floats:
    """What a collection repeats is likely to be one of its subjects."""
    keys = [key for analysis in analyses for key in analysis.frequencies]
    others = (corpus.frequencies(hashes_of(keys)) - 1).clip(min=0)
    share = others / (corpus.documents + BACKGROUND_DOCUMENTS)
    is_phrase = np.fromiter((" " in key for key in keys), bool, len(keys))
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


def _best(heap: list[tuple[float, str, int]], top_k: int, spread: bool) -> dict[str, float]:
    """Entries are the negated score, the key, and how many chosen keys it has been held against."""
    heapq.heapify(heap)
    chosen: dict[str, float] = {}
    padded: list[str] = []
    while heap and len(chosen) < top_k:
        cost, key, checked = heapq.heappop(heap)
        own, lowered = f" {key} ", cost
        for other in padded[checked:] if spread else ():
            if own in other:
                lowered *= INSIDE
            elif other in own:
                lowered *= AROUND
        if lowered > cost:
            heapq.heappush(heap, (lowered, key, len(padded)))
        else:
            chosen[key] = round(-cost, 3)
            padded.append(own)
    return chosen
