"""Finds the names that only look plural, such as AIDS and Bill Gates, so that they stay whole."""

from dataclasses import replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import MAX_ACRONYM_LETTERS, Words
from ucphrase_index._base.arrays import Bools, Floats, Ints

_KNOWN = 2.0  # For a tagger that says nothing of names: the logit of one in the lexicon.
_MANY_CAPITALS, _MOSTLY_CAPITALS, _NEARLY_ALL = 6, 0.6, 0.95
_RECASED = 0.2  # The weight of a use in a heading, where the tagger saw no capital.


def capitalised_plurals(words: Words) -> Bools:
    wanted = kind.CAPITAL | kind.PLURAL
    found: Bools = words.table.flags[words.written] & wanted == wanted
    return found


def judged(words: Words) -> Bools:
    """The words of which a tagger is asked whether they are names."""
    if words.table.lexicon.analyser.capitalises_nouns:
        return np.asarray(words.table.flags[words.written] & kind.CAPITAL != 0)
    return capitalised_plurals(words)


def without_nouns_capitals(words: Words, logits: Floats | None) -> Words:
    """Where every noun has a capital, only a name's says anything."""
    if logits is None or not words.table.lexicon.analyser.capitalises_nouns:
        return words
    return replace(words, flags=np.where(logits > 0, words.flags, words.flags & ~kind.CAPITAL))


def with_names(words: Words, logits: Floats | None, document_of: Ints) -> Words:
    """A document's uses of one word, after the same word, are all names or none."""
    if not words.table.lexicon.analyser.keeps_names:
        return words
    if not len(at := np.flatnonzero(is_plural := capitalised_plurals(words))):
        return words
    flags, written = words.flags[at], words.written[at].astype(np.int64)
    own = np.where(flags & kind.KNOWN_NAME, _KNOWN, -_KNOWN) if logits is None else logits[at]
    own = own * np.where(words.read[at] == written, 1, _RECASED)
    own = np.where(_among_capitals(words)[at] & (flags & kind.KNOWN_NAME == 0), -_KNOWN, own)
    family, size = words.table.family, len(words.table) + 1
    follows = words.has(kind.CONTENT)[at - 1] & ~words.opens[at]
    follows &= words.table.flags[words.written[at - 1]] & kind.CAPITAL != 0
    before = np.where(follows, family[words.written[at - 1]] + 1, 0)
    pairs = (document_of[at] * size + family[written]) * size + before
    _, group = np.unique(pairs, return_inverse=True)
    # A document that has "graph network" too is writing of a kind of thing.
    is_asked = np.zeros(size, bool)
    is_asked[family[written]] = True
    plain = np.flatnonzero(is_asked[family[words.written]] & ~is_plural)
    others = (document_of[plain] * size + family[words.written[plain]]) * size
    is_common = np.isin(pairs, others + family[words.written[plain - 1]] + 1, kind="sort")
    is_acronym = (flags & kind.ACRONYM != 0) & (flags & kind.HAS_LOWER == 0)
    is_acronym &= words.ends[at] - words.starts[at] <= MAX_ACRONYM_LETTERS
    return words.with_names(at[is_acronym | (np.bincount(group, own)[group] > 0) & ~is_common])


def _among_capitals(words: Words) -> Bools:
    """The words of a sentence that is like a product's title, where a capital shows no name."""
    sentence, content = np.cumsum(words.opens) - 1, words.has(kind.CONTENT)
    capitals = np.bincount(
        sentence, content & (words.table.flags[words.written] & kind.CAPITAL != 0)
    )
    mostly = _NEARLY_ALL if words.table.lexicon.analyser.capitalises_nouns else _MOSTLY_CAPITALS
    least = np.maximum(_MANY_CAPITALS, mostly * np.bincount(sentence, content))
    return np.asarray((capitals >= least)[sentence])
