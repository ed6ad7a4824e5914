"""Spans with an inner function word or number: "state of the union", "type 2 diabetes".

Most such spans are chance, so a tagger only calls them plausible. They become phrases when the
model's lexicon knows them, or their document repeats them.
"""

from collections import Counter

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases.spans import Scores, holds
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.words import Words

_PLAUSIBLE = -2.0
_WORDS_A_REPEAT = 1500  # A long document repeats much by chance, so it needs more repeats.


def plausible(words: Words, scores: Scores) -> Ints:
    """The positions in `scores` of the linked spans that may be phrases."""
    spans = np.flatnonzero(scores.phrase > _PLAUSIBLE)
    if words.table.lexicon.head_first:  # There the tagger was taught these like any other.
        return spans[:0]
    return spans[holds(words, kind.LINKER | kind.NUMBER, scores.first[spans], scores.after[spans])]


def confirmed(words: Words, folded: list[str], scores: Scores, document_of: Ints) -> list[int]:
    """The positions in `scores` of the linked spans that count as phrases."""
    lexicon, spans = words.table.lexicon, plausible(words, scores)
    if not len(spans):
        return []
    first, after = scores.first[spans], scores.after[spans]
    places = zip(document_of[first].tolist(), first.tolist(), after.tolist(), strict=True)
    keys = [(document, lexicon.key(" ".join(folded[i:j]))) for document, i, j in places]
    counts = Counter(keys)
    needed = (2 + np.sqrt(np.bincount(document_of) // _WORDS_A_REPEAT)).tolist()
    return [
        span
        for span, (document, key) in zip(spans.tolist(), keys, strict=True)
        if counts[document, key] >= needed[document] or key in lexicon.linked_phrases
    ]
