"""What one occurrence adds to a candidate's term frequency under the default ranker."""

import numpy as np

from ucphrase_index._arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.words import Words

TITLE = 2.0
TITLE_WORDS = 40  # A shorter string beside a longer one is taken for a title or a heading.
EARLY = 1.0  # The extra weight of a string's first word...
EARLY_WORDS = 80  # ...which has halved after this many.
NESTED = 0.4
LONG = 0.8  # For each word past the third.
NOUN = 0.25
NOUN_IN_PHRASE = 0.2
NAME = 1.5
HYPHENATED = 1.5
ACRONYM_USE = 0.5


def of_place(words: Words, text_of: Ints, document_of_text: Ints) -> Floats:
    lengths = np.diff(words.bounds)
    longest = np.zeros(len(lengths) and document_of_text[-1] + 1, lengths.dtype)
    np.maximum.at(longest, document_of_text, lengths)
    is_title = (lengths < TITLE_WORDS) & (2 * lengths < longest[document_of_text])
    position = np.arange(len(words)) - words.bounds[text_of]
    early = 1 + EARLY * EARLY_WORDS / (EARLY_WORDS + position)
    return np.where(is_title[text_of], TITLE * (1 + EARLY), early)


def of_span(lengths: Ints, marked: Bools) -> Floats:
    weight: Floats = np.where(marked, 1, NESTED) * LONG ** np.maximum(lengths - 3, 0)
    return weight


def of_noun(words: Words, logits: Floats, first: Ints, after: Ints) -> Floats:
    """Zero for a word that cannot be a keyphrase alone. The spans are the document's phrases."""
    edges = np.bincount(first, minlength=len(words) + 1) - np.bincount(
        after, minlength=len(words) + 1
    )
    in_phrase = np.cumsum(edges)[:-1] > 0
    is_name = words.has(kind.CAPITAL | kind.ACRONYM)
    long_enough = words.ends - words.starts >= np.where(words.has(kind.ACRONYM), 2, 3)
    usable = (logits > 0) & words.has(kind.CONTENT) & long_enough
    weight = (
        NOUN * sigmoid(logits) * np.where(in_phrase, NOUN_IN_PHRASE, np.where(is_name, NAME, 1))
    )
    return np.where(usable, weight, 0.0)
