"""Weighs each candidate as a topic: is this something that documents are about?

The constants were chosen on the collections that docs/benchmarks.md lists.
"""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics.coherence import coherence, leading_words
from ucphrase_index._topics.profile import UsesFile
from ucphrase_index._topics.topics import TopicMentions, topic_mentions
from ucphrase_index._topics.usage import USUAL_REPEAT

MIN_LOG_WEIGHT = 0.45  # The logarithm of the least weight that a topic has.
_MAX_BONUS = 0.5  # The most that `_bonus` lowers the threshold by, except for titles.
_TARGET_COVERAGE = 0.88  # The share of documents that should get a topic.
# A strong use is one in a title, or a repeated one. As their share of all uses rises through this
# range, being strong says less, and `_bonus` grows.
_STRONG_SHARE_RANGE = (0.6, 0.9)
# These three are shares of general text's passages.
_RARE_GENERAL_SHARE = 0.003
_EVERYDAY_WORD_SHARE = 0.03
_EVERYDAY_PHRASE_SHARE = 0.08
_GENERAL_SHARE_SMOOTHING = 0.0003  # Avoids dividing by a general share of zero.
_KEYNESS_RANGE = (1, 2)  # In log10: 10 to 100 times as common as in general text.
_TITLE_LENGTH_RANGE = (20, 30)  # Mean tokens per document: from only a title to clearly more.
_MIN_BODY_TOKENS = 40  # A shorter document is too short to repeat its subject.
_PRIOR_DOCUMENTS = 4  # Imaginary average documents, which smooth a rare term's aboutness.
_SUBSAMPLE_TOKENS = 1_000_000  # The size of the subsample that is kept in memory.
# Each feature's coefficient in the logarithm of a term's weight.
_ABOUTNESS_WEIGHT = 1.2
_COHERENCE_WEIGHT = 0.2
_GENERAL_SHARE_WEIGHT = -0.2
_GENERAL_REPEAT_WEIGHT = 0.2
_PHRASE_WEIGHT = 0.4
_NAME_WEIGHT = 0.2
_ACRONYM_WEIGHT = 0.2
_SHARE_WEIGHT = -0.04


class TermFeatures(NamedTuple):
    """The inputs of `weigh`. Each array but `inner` has an entry for each candidate."""

    is_eligible: Bools  # A whole noun or phrase, in enough documents.
    is_phrase: Bools
    has_acronym: Bools
    share: Floats  # The share of the collection's documents that use the candidate.
    name: Floats  # The share of the candidate's uses that have a capital.
    general_share: Floats  # These two are from `usage`.
    general_repeat: Floats
    credits: Ints  # The candidate that this candidate's uses count towards.
    inner: Ints  # Each row pairs a candidate with a shorter candidate inside it.


class TermScores(NamedTuple):
    log_weight: Floats
    strong_documents: Floats  # How many documents have the candidate in a title, or repeat it.
    titles_stand_out: bool  # False if nearly every use is strong, as in a catalogue.
    has_bodies: bool  # The documents are more than titles.


def weigh(found: UsesFile, features: TermFeatures) -> TermScores:
    sums, parts, documents = np.zeros((3, len(features.credits))), [], 0
    for hashes, uses in found:
        mentions, documents = topic_mentions(uses, features.credits), documents + len(hashes)
        sums += _sums(mentions, len(features.credits))
        is_sampled = hashes < _SUBSAMPLE_TOKENS / max(1, found.tokens) * 2.0**64
        parts.append(_subsample(mentions, hashes, is_sampled, features))
    subsample, (strong, judged, points) = _in_order(parts), sums
    usual = (points[features.is_eligible].sum() + 3) / (judged[features.is_eligible].sum() + 10)
    aboutness = (points / usual + _PRIOR_DOCUMENTS) / (judged + _PRIOR_DOCUMENTS)
    size, outer, inner = len(features.credits), *features.inner.T
    term_words = np.append(
        np.arange(size) * size + features.credits, outer * size + features.credits[inner]
    )
    alike = coherence(
        subsample.document,
        subsample.term,
        subsample.words,
        subsample.weights,
        np.sort(term_words),
        size,
    )
    log_weight = (
        _ABOUTNESS_WEIGHT * np.log(aboutness)
        + _COHERENCE_WEIGHT * np.log((alike - 0.6).clip(0.1, 4))
        + _GENERAL_SHARE_WEIGHT * np.log1p(100 * features.general_share)
        + _GENERAL_REPEAT_WEIGHT * np.log(features.general_repeat.clip(min=0.02) / USUAL_REPEAT)
        + _PHRASE_WEIGHT * features.is_phrase
        + _NAME_WEIGHT * features.name
        + _ACRONYM_WEIGHT * features.has_acronym
        + _SHARE_WEIGHT * np.log(100 * features.share.clip(min=1e-4))
    ).round(4)
    length = found.tokens / max(1, documents)
    titles_stand_out = subsample.is_strong.sum() < np.mean(_STRONG_SHARE_RANGE) * len(
        subsample.is_strong
    )
    log_weight += _bonus(log_weight, subsample, features, length)
    return TermScores(log_weight, strong, titles_stand_out, length > _TITLE_LENGTH_RANGE[0])


def _bonus(
    log_weight: Floats, subsample: "_Subsample", features: TermFeatures, length: float
) -> Floats:
    """Returns what to add to each log weight in a collection that gives weak evidence.

    In short texts few terms stand out, so the threshold is in effect lowered until most documents
    have a topic. The same is done where nearly every use is strong. Everyday words get no bonus.
    `length` is the mean number of tokens in a document. If documents are only titles, the threshold
    may fall twice as far, and a word gains more if the titles use it far more often than general
    text does.
    """
    best = np.full(len(subsample.words), -np.inf)
    np.maximum.at(
        best,
        subsample.document[subsample.is_strong],
        log_weight[subsample.term[subsample.is_strong]],
    )
    if not len(reached := best[best > -np.inf]):
        return np.zeros(len(log_weight))
    for_reach = MIN_LOG_WEIGHT - np.quantile(reached, 1 - _TARGET_COVERAGE)
    for_strong = np.interp(subsample.is_strong.mean(), _STRONG_SHARE_RANGE, (0, _MAX_BONUS))
    for_titles = np.interp(length, _TITLE_LENGTH_RANGE, (_MAX_BONUS, 0))
    fall = min(max(for_reach, for_strong), _MAX_BONUS + for_titles)
    everyday = np.where(features.is_phrase, _EVERYDAY_PHRASE_SHARE, _EVERYDAY_WORD_SHARE)
    rarity = (1 - features.general_share / everyday).clip(min=0)
    # A word that general text hardly uses has had no chance to be repeated there.
    repeated = np.maximum(
        features.general_repeat / USUAL_REPEAT, 1 - features.general_share / _RARE_GENERAL_SHARE
    )
    keyness = np.log10(
        features.share.clip(min=1e-6) / (features.general_share + _GENERAL_SHARE_SMOOTHING)
    )
    gain = for_titles * np.interp(keyness, _KEYNESS_RANGE, (0, 1)) * ~features.is_phrase
    return np.asarray(fall * rarity * repeated.clip(max=1) + gain)


def _sums(mentions: TopicMentions, size: int) -> Floats:
    """Returns three totals for each term: strong documents, documents with a body, and points."""
    has_body, is_strong = mentions.length >= _MIN_BODY_TOKENS, mentions.is_strong
    # A title's word scores most if the body repeats it, and little if the body does not.
    points = (
        np.where(mentions.in_title, np.where(mentions.uses > 1, 1.5, 0.5), is_strong) * has_body
    )
    return np.array(
        [np.bincount(mentions.term, column, size) for column in (is_strong, has_body, points)]
    )


class _Subsample(NamedTuple):
    """A subsample's uses of eligible terms, and then each document's hash and top words."""

    document: Ints
    term: Ints
    is_strong: Bools
    hashes: Ints
    words: Ints
    weights: Floats


def _subsample(
    mentions: TopicMentions, hashes: Ints, is_sampled: Bools, features: TermFeatures
) -> _Subsample:
    document = (np.cumsum(is_sampled, dtype=np.int32) - 1)[mentions.document]
    word = is_sampled[mentions.document] & ~features.is_phrase[mentions.term]
    rarity = -np.log(features.share[mentions.term[word]].clip(1e-6, 1))
    weight = (1 + np.log(mentions.uses[word]) + mentions.in_title[word]) * rarity
    leading = leading_words(document[word], mentions.term[word], weight, int(is_sampled.sum()))
    kept = is_sampled[mentions.document] & features.is_eligible[mentions.term]
    term = mentions.term[kept].astype(np.int32)
    return _Subsample(document[kept], term, mentions.is_strong[kept], hashes[is_sampled], *leading)


def _in_order(parts: list[_Subsample]) -> _Subsample:
    """Concatenates the parts, and renumbers the documents in the order of their hashes."""
    starts = np.cumsum([0, *(len(part.hashes) for part in parts)], dtype=np.int32)
    moved = [p._replace(document=p.document + at) for p, at in zip(parts, starts, strict=False)]
    subsample = _Subsample(*map(np.concatenate, zip(*moved, strict=True)))
    order = np.argsort(subsample.hashes)
    document = np.argsort(order).astype(np.int32)[subsample.document]
    return subsample._replace(
        document=document, words=subsample.words[order], weights=subsample.weights[order]
    )
