"""Linked spans, which hold a stop word or a number: "state of the union", "type 2 diabetes".

Most such spans are chance sequences, so a tagger's score only makes one plausible. It becomes a
phrase if the model's lexicon knows it, its document repeats it, or it is written as a name.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._phrases.mentions import Mentions
from ucphrase_index._phrases.named import is_model_name, named_spans
from ucphrase_index._phrases.spans import Scores, holds

_MIN_PLAUSIBLE_LOGIT = -2.0  # A linked span with a lower score is never a phrase.
_MIN_COUNTED_LOGIT = -6.0  # A Romance compound is counted as a possible term from this score.
_MIN_NOUN_LOGIT = -1.5  # The first word of such a compound must score this much as a noun.
# Two uses confirm a span. A document of n times this many words needs √n more, since it repeats
# more by chance.
_LONG_DOCUMENT_WORDS = 1500


def worth_counting(words: Words, scores: Scores) -> Ints:
    """The positions in `scores` of the linked spans that may be terms if many documents use them.

    The threshold is lower in Romance languages, where "sac à dos" often scores low in a title.
    """
    if not words.table.lexicon.analyser.has_prepositional_compounds:
        return plausible(words, scores)
    spans = plausible(words, scores, _MIN_COUNTED_LOGIT)
    first = scores.first[spans]
    # A span after a preposition may be the rest of a longer one, as in "à partir de".
    is_free = words.opens[first] | ~words.has(kind.LINKER)[first - 1]
    is_free &= scores.noun[first] > _MIN_NOUN_LOGIT
    return spans[is_free | (scores.phrase[spans] > _MIN_PLAUSIBLE_LOGIT)]


def plausible(words: Words, scores: Scores, min_logit: float = _MIN_PLAUSIBLE_LOGIT) -> Ints:
    """The positions in `scores` of the linked spans that may be phrases."""
    spans = np.flatnonzero(scores.phrase > min_logit)
    if not words.table.lexicon.analyser.confirms_linked_spans:
        return spans[:0]
    return spans[holds(words, kind.LINKER | kind.NUMBER, scores.first[spans], scores.after[spans])]


def confirmed(words: Words, folded: list[str], scores: Scores, document_of: Ints) -> list[int]:
    """The positions in `scores` of the linked spans that count as phrases."""
    lexicon, spans = words.table.lexicon, plausible(words, scores)
    if not len(spans):
        return named_spans(words, folded, scores, document_of)
    first, after = scores.first[spans], scores.after[spans]
    places = zip(document_of[first].tolist(), first.tolist(), after.tolist(), strict=True)
    keys = [(document, lexicon.key(" ".join(folded[i:j]))) for document, i, j in places]
    counts, drops_pairs = Counter(keys), lexicon.analyser.refines_spans
    needed = (2 + np.sqrt(np.bincount(document_of) // _LONG_DOCUMENT_WORDS)).tolist()
    return [
        span
        for span, (document, key) in zip(spans.tolist(), keys, strict=True)
        if key in lexicon.linked_phrases
        or (counts[document, key] >= needed[document] and not (drops_pairs and is_pair(key)))
    ] + named_spans(words, folded, scores, document_of)


def is_pair(key: str) -> bool:
    """Whether a key is like "precision and recall": often repeated, but two subjects."""
    return key.split()[1:-1] == ["and"]


def preferring_whole(words: Words, folded: list[str], scores: Scores, linked: list[int]) -> Scores:
    """Raise a confirmed phrase above the sum of its parts, so that it is marked.

    That is for one with "and", or a name with a number. Their parts often score well alone.
    """
    spans = [
        n
        for n in linked
        if "and" in folded[scores.first[n] : scores.after[n]] or is_model_name(words, scores, n)
    ]
    if not words.table.lexicon.analyser.refines_spans or not spans:
        return scores
    whole = scores.whole.copy()
    for span in spans:
        first, after = scores.first[span], scores.after[span]
        # A model's name must also beat its maker's with its first word: "Apple iPhone".
        start = first - is_model_name(words, scores, span)
        inside = slice(*np.searchsorted(scores.first, [start, after]))
        parts = scores.whole[inside][scores.after[inside] <= after]
        whole[span] = parts.clip(min=0).sum() + 1
    return replace(scores, whole=whole)


def coordinated(words: Words, folded: list[str], mentions: Mentions) -> Bools:
    """Whether each word is inside a marked phrase that holds a conjunction."""
    inside = np.zeros(len(words), bool)
    if conjunctions := words.table.lexicon.analyser.conjunctions:
        linked = mentions.marked & holds(words, kind.LINKER, mentions.first, mentions.after)
        for first, after in zip(mentions.first[linked], mentions.after[linked], strict=True):
            inside[first:after] = not conjunctions.isdisjoint(folded[first:after])
    return inside


def without_conjuncts(mentions: Mentions, inside: Bools) -> Mentions:
    """Drop mentions inside a coordinated phrase: "neck cancer" in "head and neck cancer"."""
    kept = mentions.marked | ~(inside[mentions.first] & inside[mentions.after - 1])
    return Mentions._make(column[kept] for column in mentions)
