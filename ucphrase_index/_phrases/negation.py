"""Keeps a negated noun, such as "fio" (wire) in "sem fio" (wireless), from being a keyphrase."""

from dataclasses import replace

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import Scores


def without_denied_nouns(words: Words, folded: list[str], scores: Scores) -> Scores:
    """Give the lowest noun score to each word that follows the language's word for "without"."""
    if not (negations := words.table.lexicon.analyser.negations):
        return scores
    is_without = np.fromiter(map(negations.__contains__, folded), bool, len(folded))
    is_denied = np.roll(is_without, 1) & ~words.opens
    return replace(scores, noun=np.where(is_denied, -np.inf, scores.noun))
