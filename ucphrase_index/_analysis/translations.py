"""Finds the sentences that are in another language than their document, such as a translation."""

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.detection import is_in_another_language
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Ints

# Only a sentence of this many lower-case words is tested, since a list of names has no language.
_MIN_PLAIN_WORDS = 6
# A sentence with a larger share of the model's stop words is taken to be in the model's language.
_MAX_STOP_WORD_SHARE = 0.2
# A document with a larger share of such words was given to this model on purpose, and is kept.
_MAX_FOREIGN_SHARE = 0.6


def in_other_languages(words: Words, document_of: Ints) -> Bools:
    """Whether each word's sentence is in another language than the model's."""
    if not len(words):
        return np.zeros(0, bool)
    edges = words.sentences()

    def count(chosen: Bools) -> Ints:
        return np.asarray(np.add.reduceat(chosen, edges[:-1], dtype=np.int32))

    is_word = words.has(kind.CONTENT | kind.STOP)
    is_plain = is_word & (words.table.flags[words.written] & kind.CAPITAL == 0)
    is_doubtful = count(words.has(kind.STOP)) <= _MAX_STOP_WORD_SHARE * count(is_word)
    found, language = np.zeros(len(words), bool), words.table.lexicon.language
    for sentence in np.flatnonzero(is_doubtful & (count(is_plain) >= _MIN_PLAIN_WORDS)).tolist():
        first, after = edges[sentence : sentence + 2]
        prose = words.prose[np.searchsorted(words.bounds, first, "right") - 1]
        text = prose.text[words.starts[first] : words.ends[after - 1]]
        found[first:after] = is_in_another_language(text, language)
    shares = np.bincount(document_of, found) / np.bincount(document_of).clip(min=1)
    return np.asarray(found & (shares <= _MAX_FOREIGN_SHARE)[document_of])
