"""What each use adds to its candidate's score, under a model that has a learnt ranker."""

from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases.grouping import Groups
from ucphrase_index._phrases.mentions import Mentions
from ucphrase_index._ranking.features import Signs

# Against its document's best score, the least that a word needs to stay a candidate.
_ALONE, _INSIDE = 0.02, 0.25  # The second is for one that is only ever part of a phrase.


class Weights(NamedTuple):
    """A use is keyed as its candidate's first use is, so that variants share a key."""

    mentions: Floats
    keyed_first: Ints  # For each mention.
    keyed_after: Ints
    words: Floats  # Zero for one that is no candidate.
    keyed_word: Ints  # For each word, a spelling's number.


def learnt_weights(
    words: Words, mentions: Mentions, groups: Groups, signs: Signs, logits: Floats, wanted: Bools
) -> Weights:
    """The `wanted` words stay candidates whatever they score."""
    scores, best = np.exp(logits.clip(-60, 60)), np.zeros(signs.document.max(initial=0) + 1)
    np.maximum.at(best, signs.document, scores)
    least = np.where(signs.values["word_inside"], _INSIDE, _ALONE) * signs.values["is_word"]
    is_kept = (scores >= least * best[signs.document]) | wanted[groups.first[groups.leader]]
    each = (is_kept * scores / np.bincount(groups.candidate))[groups.candidate]
    leaders, count = groups.leader[groups.candidate], len(mentions.first)
    first, after, nouns = groups.first[leaders], groups.after[leaders], groups.first[count:]
    of_words, numbers = np.zeros(len(words)), words.read.copy()
    of_words[nouns], numbers[nouns] = each[count:], words.read[first[count:]]
    return Weights(each[:count], first[:count], after[:count], of_words, numbers)
