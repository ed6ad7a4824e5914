"""Weighs each candidate as a topic: is this something that documents are about?

The constants were chosen on the collections that docs/benchmarks.md lists.
"""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics.coherence import coherence, leading_words
from ucphrase_index._topics.profile import UsesFile
from ucphrase_index._topics.topics import Claims, claims_of
from ucphrase_index._topics.usage import USUAL_REPEAT

BAR = 0.45  # The logarithm of the least weight that a topic has.
_MOST_ALLOWED, _REACH, _MOSTLY_STRONG = 0.5, 0.88, (0.6, 0.9)
_SELDOM, _EVERYDAY_WORD, _EVERYDAY_PHRASE = 0.003, 0.03, 0.08  # As shares of general passages.
_UNSEEN = 0.0003  # Stands in for a general share of zero.
_FAR_COMMONER = (1, 2)  # From ten to a hundred times.
_TITLES_ALONE = (20, 30)  # Tokens in a document: surely a title, and surely more.
_BODY = 40  # Tokens. A shorter document cannot show what it dwells on.
_PRIOR_DOCUMENTS = 4
_HELD_TOKENS = 1_000_000
# What each sign adds to the logarithm of a weight.
_ABOUTNESS, _COHERENCE, _EVERYDAY, _REPEATED = 1.2, 0.2, -0.2, 0.2
_PHRASE, _NAME, _ACRONYM, _COMMON = 0.4, 0.2, 0.2, -0.04


class Signs(NamedTuple):
    """Each has an entry for each candidate."""

    is_eligible: Bools  # A whole noun or phrase, in enough documents.
    is_phrase: Bools
    has_acronym: Bools
    share: Floats  # Of the collection's documents.
    name: Floats
    general_share: Floats  # These two are from `usage`.
    general_repeat: Floats
    credits: Ints
    inner: Ints  # Each row is a candidate, and one that is inside it.


class Standing(NamedTuple):
    log_weight: Floats
    strong_documents: Floats  # Those that have it in a title, or repeat it.
    titles_tell: bool  # A use in a title stands out from the others, as it does not in a catalogue.
    has_bodies: bool  # The documents are more than titles.


def weigh(found: UsesFile, signs: Signs) -> Standing:
    sums, parts, documents = np.zeros((3, len(signs.credits))), [], 0
    for hashes, uses in found:
        claims, documents = claims_of(uses, signs.credits), documents + len(hashes)
        sums += _sums(claims, len(signs.credits))
        is_held = hashes < _HELD_TOKENS / max(1, found.tokens) * 2.0**64
        parts.append(_held(claims, hashes, is_held, signs))
    held, (strong, judged, points) = _in_order(parts), sums
    usual = (points[signs.is_eligible].sum() + 3) / (judged[signs.is_eligible].sum() + 10)
    aboutness = (points / usual + _PRIOR_DOCUMENTS) / (judged + _PRIOR_DOCUMENTS)
    size, outer, inner = len(signs.credits), *signs.inner.T
    own = np.append(np.arange(size) * size + signs.credits, outer * size + signs.credits[inner])
    alike = coherence(held.document, held.term, held.words, held.weights, np.sort(own), size)
    log_weight = (
        _ABOUTNESS * np.log(aboutness)
        + _COHERENCE * np.log((alike - 0.6).clip(0.1, 4))
        + _EVERYDAY * np.log1p(100 * signs.general_share)
        + _REPEATED * np.log(signs.general_repeat.clip(min=0.02) / USUAL_REPEAT)
        + _PHRASE * signs.is_phrase
        + _NAME * signs.name
        + _ACRONYM * signs.has_acronym
        + _COMMON * np.log(100 * signs.share.clip(min=1e-4))
    ).round(4)
    length = found.tokens / max(1, documents)
    titles_tell = held.is_strong.sum() < np.mean(_MOSTLY_STRONG) * len(held.is_strong)
    log_weight += _allowance(log_weight, held, signs, length)
    return Standing(log_weight, strong, titles_tell, length > _TITLES_ALONE[0])


def _allowance(log_weight: Floats, held: "_Held", signs: Signs, length: float) -> Floats:
    """What is added to a weight's logarithm where the collection's own signs are weak.

    In short texts few terms stand out, so the bar falls until most documents have a topic. Where
    nearly every use is strong, none stands out. An everyday word gains from neither.

    `length` is the documents' mean, in tokens. For titles alone the bar may fall twice as far, and
    a word gains if they use it far more often than general text does.
    """
    best = np.full(len(held.words), -np.inf)
    np.maximum.at(best, held.document[held.is_strong], log_weight[held.term[held.is_strong]])
    if not len(reached := best[best > -np.inf]):
        return np.zeros(len(log_weight))
    for_reach = BAR - np.quantile(reached, 1 - _REACH)
    for_strong = np.interp(held.is_strong.mean(), _MOSTLY_STRONG, (0, _MOST_ALLOWED))
    for_titles = np.interp(length, _TITLES_ALONE, (_MOST_ALLOWED, 0))
    fall = min(max(for_reach, for_strong), _MOST_ALLOWED + for_titles)
    everyday = np.where(signs.is_phrase, _EVERYDAY_PHRASE, _EVERYDAY_WORD)
    rarity = (1 - signs.general_share / everyday).clip(min=0)
    # A word that general text hardly uses has had no chance to be repeated there.
    repeated = np.maximum(signs.general_repeat / USUAL_REPEAT, 1 - signs.general_share / _SELDOM)
    keyness = np.log10(signs.share.clip(min=1e-6) / (signs.general_share + _UNSEEN))
    gain = for_titles * np.interp(keyness, _FAR_COMMONER, (0, 1)) * ~signs.is_phrase
    return np.asarray(fall * rarity * repeated.clip(max=1) + gain)


def _sums(claims: Claims, size: int) -> Floats:
    """For each term: its strong documents, those with a body, and the points from those."""
    has_body, is_strong = claims.length >= _BODY, claims.is_strong
    # A title's word that the body takes up is the surest sign, and one that it drops is weak.
    points = np.where(claims.in_title, np.where(claims.uses > 1, 1.5, 0.5), is_strong) * has_body
    return np.array([np.bincount(claims.term, own, size) for own in (is_strong, has_body, points)])


class _Held(NamedTuple):
    """Some documents' uses of eligible terms, and then each one's hash and leading words."""

    document: Ints
    term: Ints
    is_strong: Bools
    hashes: Ints
    words: Ints
    weights: Floats


def _held(claims: Claims, hashes: Ints, is_held: Bools, signs: Signs) -> _Held:
    document = (np.cumsum(is_held, dtype=np.int32) - 1)[claims.document]
    word = is_held[claims.document] & ~signs.is_phrase[claims.term]
    rarity = -np.log(signs.share[claims.term[word]].clip(1e-6, 1))
    weight = (1 + np.log(claims.uses[word]) + claims.in_title[word]) * rarity
    leading = leading_words(document[word], claims.term[word], weight, int(is_held.sum()))
    kept = is_held[claims.document] & signs.is_eligible[claims.term]
    term = claims.term[kept].astype(np.int32)
    return _Held(document[kept], term, claims.is_strong[kept], hashes[is_held], *leading)


def _in_order(parts: list[_Held]) -> _Held:
    """The parts as one, with the documents numbered by their hashes."""
    starts = np.cumsum([0, *(len(part.hashes) for part in parts)], dtype=np.int32)
    moved = [p._replace(document=p.document + at) for p, at in zip(parts, starts, strict=False)]
    held = _Held(*map(np.concatenate, zip(*moved, strict=True)))
    order = np.argsort(held.hashes)
    document = np.argsort(order).astype(np.int32)[held.document]
    return held._replace(document=document, words=held.words[order], weights=held.weights[order])
