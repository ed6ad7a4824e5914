"""Keeps a phrase from beginning in the middle of a compound that is written without its hyphen."""

from dataclasses import replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import Scores


def with_whole_compounds(words: Words, folded: list[str], scores: Scores) -> Scores:
    """Writers also spell "open-source", so "open source work" takes the place of "source work"."""
    if not (compounds := words.table.lexicon.analyser.unhyphenated_compounds):
        return scores
    spans = np.flatnonzero(scores.whole > 0)
    starts = scores.first[spans]
    # A noun before the phrase is the tagger's own choice of where it begins.
    is_modified = words.has(kind.CONTENT)[starts - 1] & (scores.noun[starts - 1] < 0)
    spans = spans[is_modified & ~words.opens[starts]]
    phrase, whole = scores.phrase.copy(), scores.whole.copy()
    for span, first in zip(spans.tolist(), scores.first[spans].tolist(), strict=True):
        if f"{folded[first - 1]}-{folded[first]}" in compounds:
            for longer in scores.between(first - 1, scores.after[span]):
                for own in (phrase, whole):
                    own[longer], own[span] = max(own[longer], own[span]), -1
    return replace(scores, phrase=phrase, whole=whole)
