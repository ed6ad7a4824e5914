"""Measures whether documents are about each candidate, or only mention it."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._topics.coherence import coherence, leading_words
from ucphrase_index._topics.profile import UsesFile
from ucphrase_index._topics.uses import TopicMentions, topic_mentions
from ucphrase_index._topics.word_classes import WordClasses

_MIN_BODY_TOKENS = 40  # A shorter document is too short to repeat its subject.
_PRIOR_DOCUMENTS = 4  # Imaginary average documents, which smooth a rare term's aboutness.
_SUBSAMPLE_TOKENS = 1_000_000  # The size of the subsample that is kept in memory.


class Subsample(NamedTuple):
    """A subsample's mentions of the measured terms, and then each document's hash and top words."""

    document: Ints
    term: Ints
    is_prominent: Bools
    hashes: Ints
    words: Ints
    weights: Floats


class Prominence(NamedTuple):
    """The arrays have an entry for each candidate."""

    documents: Floats  # How many documents have the candidate in a title, or repeat it.
    aboutness: Floats  # How often its documents do so, where the average term has 1.
    coherence: Floats  # How alike its documents are, where any two documents have 1.
    subsample: Subsample
    mean_tokens: float  # Of a document.


def measure_prominence(
    found: UsesFile, classes: WordClasses, is_measured: Bools, is_phrase: Bools, share: Floats
) -> Prominence:
    size, credits = len(share), classes.credits
    sums, parts, documents = np.zeros((3, size)), [], 0
    for hashes, uses in found:
        mentions, documents = topic_mentions(uses, credits), documents + len(hashes)
        sums += _sums(mentions, size)
        is_sampled = hashes < _SUBSAMPLE_TOKENS / max(1, found.tokens) * 2.0**64
        parts.append(_subsample(mentions, hashes, is_sampled, is_measured, is_phrase, share))
    subsample, (prominent, judged, points) = _in_order(parts), sums
    usual = (points[is_measured].sum() + 3) / (judged[is_measured].sum() + 10)
    aboutness = (points / usual + _PRIOR_DOCUMENTS) / (judged + _PRIOR_DOCUMENTS)
    outer, inner = classes.inner.T
    term_words = np.append(np.arange(size) * size + credits, outer * size + credits[inner])
    document, term, _, _, words, weights = subsample
    alike = coherence(document, term, words, weights, np.sort(term_words), size)
    return Prominence(prominent, aboutness, alike, subsample, found.tokens / max(1, documents))


def _sums(mentions: TopicMentions, size: int) -> Floats:
    """Returns three totals for each term: prominent mentions, mentions with a body, and points."""
    has_body, is_prominent = mentions.length >= _MIN_BODY_TOKENS, mentions.is_prominent
    # A title's word scores most if the body repeats it, and little if the body does not.
    points = np.where(mentions.in_title, np.where(mentions.uses > 1, 1.5, 0.5), is_prominent)
    columns = is_prominent, has_body, points * has_body
    return np.array([np.bincount(mentions.term, column, size) for column in columns])


def _subsample(
    mentions: TopicMentions,
    hashes: Ints,
    is_sampled: Bools,
    is_measured: Bools,
    is_phrase: Bools,
    share: Floats,
) -> Subsample:
    document = (np.cumsum(is_sampled, dtype=np.int32) - 1)[mentions.document]
    word = is_sampled[mentions.document] & ~is_phrase[mentions.term]
    rarity = -np.log(share[mentions.term[word]].clip(1e-6, 1))
    weight = (1 + np.log(mentions.uses[word]) + mentions.in_title[word]) * rarity
    leading = leading_words(document[word], mentions.term[word], weight, int(is_sampled.sum()))
    kept = is_sampled[mentions.document] & is_measured[mentions.term]
    term, is_prominent = mentions.term[kept].astype(np.int32), mentions.is_prominent[kept]
    return Subsample(document[kept], term, is_prominent, hashes[is_sampled], *leading)


def _in_order(parts: list[Subsample]) -> Subsample:
    """Concatenates the parts, and renumbers the documents in the order of their hashes."""
    starts = np.cumsum([0, *(len(part.hashes) for part in parts)], dtype=np.int32)
    moved = [p._replace(document=p.document + at) for p, at in zip(parts, starts, strict=False)]
    subsample = Subsample(*map(np.concatenate, zip(*moved, strict=True)))
    order = np.argsort(subsample.hashes)
    document = np.argsort(order).astype(np.int32)[subsample.document]
    return subsample._replace(
        document=document, words=subsample.words[order], weights=subsample.weights[order]
    )
