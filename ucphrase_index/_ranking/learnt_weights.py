"""Spreads a learnt ranker's score for each candidate over the candidate's uses."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases.grouping import Groups
from ucphrase_index._phrases.mentions import Mentions
from ucphrase_index._ranking.features import CandidateFeatures

# A single word stays a candidate if it has this share of its document's best score.
_MIN_WORD_SHARE = 0.02
_MIN_INNER_WORD_SHARE = 0.25  # The share that a word needs if it occurs only inside phrases.


class Weights(NamedTuple):
    """The weight of each mention and each word, and the words from which each gets its key.

    Under a learnt ranker those are the words of its candidate's first use, so variants share a key.
    """

    mentions: Floats  # The weight of each mention.
    keyed_first: Ints  # For each mention, the first word of the span that gives its key.
    keyed_after: Ints  # For each mention, the position after that span.
    words: Floats  # The weight of each word, which is zero if it is no candidate.
    keyed_word: Ints  # For each word, the number of the spelling that gives its key.


def learnt_weights(
    words: Words,
    mentions: Mentions,
    groups: Groups,
    features: CandidateFeatures,
    logits: Floats,
    wanted: Bools,
) -> Weights:
    """Share each candidate's score among its uses. Weak single words get zero, unless `wanted`."""
    scores, best = np.exp(logits.clip(-60, 60)), np.zeros(features.document.max(initial=0) + 1)
    np.maximum.at(best, features.document, scores)
    min_share = (
        np.where(features.values["word_inside"], _MIN_INNER_WORD_SHARE, _MIN_WORD_SHARE)
        * features.values["is_word"]
    )
    is_kept = (scores >= min_share * best[features.document]) | wanted[groups.first[groups.leader]]
    per_use = (is_kept * scores / np.bincount(groups.candidate))[groups.candidate]
    leaders, count = groups.leader[groups.candidate], len(mentions.first)
    first, after, nouns = groups.first[leaders], groups.after[leaders], groups.first[count:]
    of_words, numbers = np.zeros(len(words)), words.read.copy()
    of_words[nouns], numbers[nouns] = per_use[count:], words.read[first[count:]]
    return Weights(per_use[:count], first[:count], after[:count], of_words, numbers)
