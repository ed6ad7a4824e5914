"""Finds the names that only look plural, such as AIDS and Bill Gates, so that they stay whole."""

from dataclasses import replace

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.word_lists import english_lists
from ucphrase_index._analysis.words import MAX_ACRONYM_LETTERS, Words
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._phrases.spans import Scores

# If a tagger scores no names, a word gets this logit if the lexicon lists it, or else its negative.
_LISTED_NAME_LOGIT = 2.0
# After another capitalised word, a plural's log odds in general text are scaled, shifted and added
# to the tagger's logit.
_PRIOR_WEIGHT = 1.0
_PRIOR_SHIFT = 1.0
_UNLISTED_LOG_ODDS = 1.0
_HEADING_WEIGHT = 0.2  # The weight of a use in a heading, where the tagger saw no capital.
# A sentence is in title case if this many of its content words, and this share, have capitals.
_MIN_CAPITALS = 6
_MIN_CAPITAL_SHARE = 0.6
_MIN_CAPITAL_SHARE_GERMAN = 0.95  # The share is higher where every noun has a capital.


def capitalised_plurals(words: Words) -> Bools:
    wanted = kind.CAPITAL | kind.PLURAL
    found: Bools = words.table.flags[words.written] & wanted == wanted
    return found


def judged(words: Words) -> Bools:
    """Whether each word is one for which the tagger predicts if it is a name."""
    if words.table.lexicon.analyser.capitalises_nouns:
        return np.asarray(words.table.flags[words.written] & kind.CAPITAL != 0)
    return capitalised_plurals(words)


def without_nouns_capitals(words: Words, logits: Floats | None) -> Words:
    """Where every noun has a capital, as in German, keep the `CAPITAL` flag only on names."""
    if logits is None or not words.table.lexicon.analyser.capitalises_nouns:
        return words
    return replace(words, flags=np.where(logits > 0, words.flags, words.flags & ~kind.CAPITAL))


def with_brands(words: Words, scores: Scores, aside: Bools) -> Scores:
    """A capitalised word that opens a title before a size is a noun: "Husky 3/8 in. Wrench"."""
    firsts = words.bounds[:-1][np.diff(words.bounds) > 1]
    flags = words.table.flags[words.written]
    is_brand = (flags[firsts] & kind.CAPITAL != 0) & (flags[firsts + 1] & kind.FIGURE != 0)
    if not len(brands := firsts[is_brand & aside[firsts + 1] & ~aside[firsts]]):
        return scores
    noun = scores.noun.copy()
    noun[brands] = np.maximum(noun[brands], _LISTED_NAME_LOGIT)
    return replace(scores, noun=noun)


def with_names(words: Words, logits: Floats | None, document_of: Ints) -> Words:
    """Mark the capitalised plurals that are names. `logits` has the tagger's score for each word.

    All of a document's uses of a word after the same capitalised word vote, and share the result.
    """
    if not words.table.lexicon.analyser.keeps_names:
        return words
    if not len(at := np.flatnonzero(is_plural := capitalised_plurals(words))):
        return words
    flags, written = words.flags[at], words.written[at].astype(np.int64)
    votes = (
        np.where(flags & kind.KNOWN_NAME, _LISTED_NAME_LOGIT, -_LISTED_NAME_LOGIT)
        if logits is None
        else logits[at]
    )
    follows = words.has(kind.CONTENT)[at - 1] & ~words.opens[at]
    follows &= words.table.flags[words.written[at - 1]] & kind.CAPITAL != 0
    is_informative = words.read[at] == written
    priors, is_listed = _priors(words, written)
    votes = (votes + priors * (follows & is_informative)) * np.where(
        is_informative, 1, _HEADING_WEIGHT
    )
    votes = np.where(
        _in_title_case(words)[at] & (flags & kind.KNOWN_NAME == 0), -_LISTED_NAME_LOGIT, votes
    )
    family, size = words.table.family, len(words.table) + 1
    before = np.where(follows, family[words.written[at - 1]] + 1, 0)
    pairs = (document_of[at] * size + family[written]) * size + before
    _, group = np.unique(pairs, return_inverse=True)
    # "Graph Networks" is no name in a document that also has "graph network".
    is_asked = np.zeros(size, bool)
    is_asked[family[written]] = True
    plain = np.flatnonzero(is_asked[family[words.written]] & ~is_plural)
    others = (document_of[plain] * size + family[words.written[plain]]) * size
    is_common = np.isin(pairs, others + family[words.written[plain - 1]] + 1, kind="sort")
    is_acronym = (flags & kind.ACRONYM != 0) & (flags & kind.HAS_LOWER == 0)
    is_acronym &= words.ends[at] - words.starts[at] <= MAX_ACRONYM_LETTERS
    return words.with_names(
        at[is_acronym | is_listed | (np.bincount(group, votes)[group] > 0) & ~is_common]
    )


def _priors(words: Words, spellings: Ints) -> tuple[Floats, Bools]:
    """For each plural: what general text adds to its logit, and whether it is always a name."""
    if not words.table.lexicon.analyser.uses_english_lists:
        return np.zeros(len(spellings)), np.zeros(len(spellings), bool)
    lists, folded = english_lists(), [words.table.folded[number] for number in spellings.tolist()]
    odds = np.array([lists.name_odds.get(word, _UNLISTED_LOG_ODDS) for word in folded])
    return _PRIOR_WEIGHT * odds + _PRIOR_SHIFT, np.array([w in lists.plural_names for w in folded])


def _in_title_case(words: Words) -> Bools:
    """Whether each word's sentence is so full of capitals that they do not show names."""
    sentence, content = np.cumsum(words.opens) - 1, words.has(kind.CONTENT)
    capitals = np.bincount(
        sentence, content & (words.table.flags[words.written] & kind.CAPITAL != 0)
    )
    min_share = (
        _MIN_CAPITAL_SHARE_GERMAN
        if words.table.lexicon.analyser.capitalises_nouns
        else _MIN_CAPITAL_SHARE
    )
    least = np.maximum(_MIN_CAPITALS, min_share * np.bincount(sentence, content))
    # A sentence with a full stop and a lower-case content word only has many names.
    is_prose = np.bincount(sentence, words.has(kind.PERIOD)) > 0
    is_prose &= (
        capitals < np.bincount(sentence, content)
    ) & words.table.lexicon.analyser.uses_english_lists
    return np.asarray(((capitals >= least) & ~is_prose)[sentence])
