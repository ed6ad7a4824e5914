"""Keeps a phrase from beginning in the middle of a compound that is written without its hyphen."""

from dataclasses import replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import Scores


def with_whole_compounds(words: Words, folded: list[str], scores: Scores) -> Scores:
    """Extend "source work" to "open source work", if the lexicon has the compound "open-source"."""
    if not (compounds := words.table.lexicon.analyser.unhyphenated_compounds):
        return scores
    spans = np.flatnonzero(scores.whole > 0)
    starts = scores.first[spans]
    # Extend only over a modifier. If the word before is a noun, trust the tagger's boundary.
    is_modified = words.has(kind.CONTENT)[starts - 1] & (scores.noun[starts - 1] < 0)
    spans = spans[is_modified & ~words.opens[starts]]
    phrase, whole = scores.phrase.copy(), scores.whole.copy()
    for span, first in zip(spans.tolist(), scores.first[spans].tolist(), strict=True):
        if f"{folded[first - 1]}-{folded[first]}" in compounds:
            for longer in scores.between(first - 1, scores.after[span]):
                for logits in (phrase, whole):
                    logits[longer], logits[span] = max(logits[longer], logits[span]), -1
    return replace(scores, phrase=phrase, whole=whole)
