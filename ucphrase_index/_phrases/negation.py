"""Keeps what a text says is missing, such as the wire of "sem fio", from being a subject alone."""

from dataclasses import replace

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import Scores


def without_denied_nouns(words: Words, folded: list[str], scores: Scores) -> Scores:
    if not (negations := words.table.lexicon.analyser.negations):
        return scores
    is_without = np.fromiter(map(negations.__contains__, folded), bool, len(folded))
    is_denied = np.roll(is_without, 1) & ~words.opens
    return replace(scores, noun=np.where(is_denied, -np.inf, scores.noun))
