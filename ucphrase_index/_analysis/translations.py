"""Finds the sentences that are in another language than their document, such as a translation."""

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.detection import sentence_probabilities
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Ints

# A sentence is doubtful if it has this small a share of the model's stop words, and this many words
# in lower case, since a list of names has no language.
_MAX_STOP_WORD_SHARE = 0.2
_MIN_PLAIN_WORDS = 3
# A document has a second language if its doubtful sentences together have this many such words, and
# give that language this probability.
_MIN_FOREIGN_WORDS = 6
_MIN_FOREIGN_PROBABILITY = 0.7
# A document with a larger share of foreign words was given to this model on purpose, and is kept.
_MAX_FOREIGN_SHARE = 0.75


def in_other_languages(words: Words, document_of: Ints) -> Bools:
    """Whether each word's sentence is in another language than the model's.

    Once a document has shown a second language, each of its sentences gets the likelier of the two.
    """
    found = np.zeros(len(words), bool)
    if not len(words):
        return found
    edges, language = words.sentences(), words.table.lexicon.language
    owners, strings = (
        document_of[edges[:-1]],
        np.searchsorted(words.bounds, edges[:-1], "right") - 1,
    )

    def count(chosen: Bools) -> Ints:
        return np.asarray(np.add.reduceat(chosen, edges[:-1], dtype=np.int32))

    def text_of(sentence: int) -> str:
        first, after = edges[sentence : sentence + 2]
        text: str = words.prose[strings[sentence]].text
        return text[words.starts[first] : words.ends[after - 1]]

    is_word = words.has(kind.CONTENT | kind.STOP)
    plain = count(is_word & (words.table.flags[words.written] & kind.CAPITAL == 0))
    is_doubtful = count(words.has(kind.STOP)) <= _MAX_STOP_WORD_SHARE * count(is_word)
    is_doubtful &= plain >= _MIN_PLAIN_WORDS
    suspects = np.flatnonzero(np.bincount(owners, plain * is_doubtful) >= _MIN_FOREIGN_WORDS)
    for low, high in np.searchsorted(owners, [suspects, suspects + 1]).T.tolist():
        doubtful = low + np.flatnonzero(is_doubtful[low:high])[:_MIN_FOREIGN_WORDS]
        together = sentence_probabilities(" ".join(map(text_of, doubtful.tolist())))
        other = max(together, key=together.__getitem__, default=language)
        if other == language or together[other] < _MIN_FOREIGN_PROBABILITY:
            continue
        for sentence in range(low, high):
            likely = sentence_probabilities(text_of(sentence))
            is_other = likely.get(other, 0) > likely.get(language, 0)
            found[edges[sentence] : edges[sentence + 1]] = is_other
    shares = np.bincount(document_of, found) / np.bincount(document_of).clip(min=1)
    return np.asarray(found & (shares <= _MAX_FOREIGN_SHARE)[document_of])
