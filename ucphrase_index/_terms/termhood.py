"""Weighs each candidate as a topic: is this something that documents are about?

The constants were chosen on the collections that docs/benchmarks.md lists.
"""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._terms.coherence import coherence, leading_words
from ucphrase_index._terms.matching import Lookup
from ucphrase_index._terms.profile import documents_in, uses_in
from ucphrase_index._terms.sample import SampleFile
from ucphrase_index._terms.topics import claims_of
from ucphrase_index._terms.usage import USUAL_REPEAT

BAR = 0.45  # The logarithm of the least weight that a topic has.
_LOWEST_BAR, _REACH = -0.1, 0.88
_BODY = 40  # Tokens. A shorter document cannot show what it dwells on.
_PRIOR_DOCUMENTS = 4
_HELD_TOKENS = 1_500_000
# What each sign adds to the logarithm of a weight.
_ABOUTNESS, _COHERENCE, _EVERYDAY, _REPEATED = 1.2, 0.2, -0.2, 0.2
_PHRASE, _NAME, _COMMON = 0.4, 0.2, -0.04


class Signs(NamedTuple):
    """Each has an entry for each candidate."""

    is_eligible: Bools  # A whole noun or phrase, in enough documents.
    is_phrase: Bools
    share: Floats  # Of the collection's documents.
    name: Floats
    general_share: Floats  # These two are from `usage`.
    general_repeat: Floats
    credits: Ints
    own_words: list[list[int]]


class Standing(NamedTuple):
    log_weight: Floats
    strong_documents: Floats  # Those that have it in a title, or repeat it.


def weigh(samples: SampleFile, forms: Lookup, signs: Signs) -> Standing:
    strong, aboutness = _aboutness(samples, forms, signs)
    held = _held(samples, forms, signs)
    alike = coherence(held.document, held.term, held.words, held.weights, signs.own_words)
    log_weight = (
        _ABOUTNESS * np.log(aboutness)
        + _COHERENCE * np.log((alike - 0.6).clip(0.1, 4))
        + _EVERYDAY * np.log1p(100 * signs.general_share)
        + _REPEATED * np.log(signs.general_repeat.clip(min=0.02) / USUAL_REPEAT)
        + _PHRASE * signs.is_phrase
        + _NAME * signs.name
        + _COMMON * np.log(100 * signs.share.clip(min=1e-4))
    ).round(4)
    # Titles and short texts give weaker signs. There the bar falls until most have a topic.
    best = np.full(len(held.words), -np.inf)
    np.maximum.at(best, held.document[held.is_strong], log_weight[held.term[held.is_strong]])
    reached = best[best > -np.inf]
    bar = np.quantile(reached, 1 - _REACH).clip(_LOWEST_BAR, BAR) if len(reached) else BAR
    return Standing(log_weight + BAR - bar, strong)


def _aboutness(samples: SampleFile, forms: Lookup, signs: Signs) -> tuple[Floats, Floats]:
    """Each term's strong documents, and how often its use is strong against the usual term's."""
    size = len(signs.credits)
    strong, judged, points = np.zeros((3, size))
    for uses in uses_in(documents_in(samples), forms):
        claims = claims_of(uses, signs.credits)
        has_body = claims.length >= _BODY
        # A title's word that the body takes up is the surest sign, and one that it drops is weak.
        own = np.where(claims.in_title, np.where(claims.uses > 1, 1.5, 0.5), claims.is_strong)
        strong += np.bincount(claims.term, claims.is_strong, size)
        judged += np.bincount(claims.term, has_body, size)
        points += np.bincount(claims.term, own * has_body, size)
    usual = (points[signs.is_eligible].sum() + 3) / (judged[signs.is_eligible].sum() + 10)
    return strong, (points / usual + _PRIOR_DOCUMENTS) / (judged + _PRIOR_DOCUMENTS)


class _Held(NamedTuple):
    """A bounded sample: its uses of eligible terms, and each document's leading words."""

    document: Ints
    term: Ints
    is_strong: Bools
    words: Ints
    weights: Floats


def _held(samples: SampleFile, forms: Lookup, signs: Signs) -> _Held:
    documents = sorted(documents_in(samples, _HELD_TOKENS / max(1, samples.tokens)))
    rarity, parts, start = -np.log(signs.share.clip(1e-6, 1)), [], 0
    for uses in uses_in(documents, forms):
        claims = claims_of(uses, signs.credits)
        word = ~signs.is_phrase[claims.term]
        weight = (1 + np.log(claims.uses) + claims.in_title) * rarity[claims.term]
        size = int(uses.document.max(initial=start - 1)) + 1 - start
        leading = leading_words(
            claims.document[word] - start, claims.term[word], weight[word], size
        )
        kept = signs.is_eligible[claims.term]
        own = claims.document[kept].astype(np.int32), claims.term[kept].astype(np.int32)
        parts.append((*own, claims.is_strong[kept], *leading))
        start += size
    return _Held(*map(np.concatenate, zip(*parts, strict=True)))
