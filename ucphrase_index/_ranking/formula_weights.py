"""A fixed formula for what each use adds to a candidate's term frequency.

It ranks for models that have no learnt ranker. Learnt rankers read parts of it as features.
"""

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.spans import MAX_WORDS

TITLE_FACTOR = 2.0  # A title's word weighs this many times the first word of the body.
TITLE_WORDS = 40  # A string of fewer words is a title if another is over twice as long.
EARLY_BONUS = 6.0  # The extra weight of a string's first word.
EARLY_HALVING_WORDS = 200  # The extra weight of early words has halved after this many.
NESTED_FACTOR = 0.33  # Multiplies the weight of a phrase that is inside a marked span.
WORD_USES_POWER = 0.5  # The exponent on how often the document uses a phrase's words.
LONG_PHRASE_FACTOR = 0.7  # Multiplies a phrase's weight for each word past the third.
NOUN_WEIGHT = 0.28  # The weight of a single noun, where a phrase has 1.
NOUN_IN_PHRASE_FACTOR = 0.3  # Multiplies the weight of a noun that is inside a phrase.
NAME_FACTOR = 1.5  # Multiplies the weight of a noun with a capital that is outside any phrase.
HYPHENATED_FACTOR = 1.5  # Multiplies the weight of a noun with a hyphen.
ACRONYM_USE_WEIGHT = 0.8  # What each later use of an acronym adds to its long form.
DEFINED_FACTOR = 1.35  # Multiplies the weight of a phrase for which the text defines an acronym.
CURATED_WORD_WEIGHT = 0.6  # The weight of a single word that curation keeps or merges.


def titles(words: Words, document_of_text: Ints) -> Bools:
    """Whether each string is taken for a title or a heading."""
    lengths = np.diff(words.bounds)
    longest = np.zeros(len(lengths) and document_of_text[-1] + 1, lengths.dtype)
    np.maximum.at(longest, document_of_text, lengths)
    return (lengths < TITLE_WORDS) & (2 * lengths < longest[document_of_text])


def of_place(words: Words, text_of: Ints, document_of_text: Ints) -> Floats:
    """The weight of each word's position: highest in a title, and falling through a string."""
    is_title = titles(words, document_of_text)
    position = np.arange(len(words)) - words.bounds[text_of]
    early = 1 + EARLY_BONUS * EARLY_HALVING_WORDS / (EARLY_HALVING_WORDS + position)
    return np.where(is_title[text_of], TITLE_FACTOR * (1 + EARLY_BONUS), early)


def of_topic(words: Words, document_of: Ints) -> Floats:
    """The log of how often each word's document uses it, less the document's mean of that."""
    content = words.has(kind.CONTENT)
    pairs = document_of * len(words.table) + words.table.family[words.read]
    _, group, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    uses = np.log(counts[group]) * content
    mean_uses = np.bincount(document_of, uses) / np.bincount(document_of, content).clip(min=1)
    topical: Floats = (uses - mean_uses[document_of]) * content
    return topical


def of_span(
    first: Ints, after: Ints, probability: Floats, marked: Bools, topical: Floats
) -> Floats:
    """The weight of each mention, from its probability, nesting, length and words' frequency."""
    lengths, total = after - first, np.zeros(len(first))
    for offset in range(MAX_WORDS):
        total += np.where(offset < lengths, topical[np.minimum(first + offset, after - 1)], 0)
    shape = np.where(marked, 1, NESTED_FACTOR) * LONG_PHRASE_FACTOR ** np.maximum(lengths - 3, 0)
    weight: Floats = np.sqrt(probability) * shape * np.exp(WORD_USES_POWER * total / lengths)
    return weight


def of_noun(words: Words, logits: Floats, first: Ints, after: Ints, document_of: Ints) -> Floats:
    """The weight of each word as a keyphrase by itself, or zero if it cannot be one.

    `first` and `after` give the spans of the batch's phrases.
    """
    edges = np.bincount(first, minlength=len(words) + 1) - np.bincount(
        after, minlength=len(words) + 1
    )
    in_phrase = np.cumsum(edges)[:-1] > 0
    is_name = words.has(kind.CAPITAL | kind.ACRONYM)
    long_enough = words.ends - words.starts >= np.where(words.has(kind.ACRONYM), 2, 3)
    usable = (logits > 0) & words.has(kind.CONTENT) & long_enough
    # A word that its document uses only inside phrases is not a subject of its own.
    pairs = document_of * len(words.table) + words.table.family[words.read]
    inner = np.flatnonzero(usable & in_phrase & ~words.has(kind.ACRONYM | kind.HYPHENATED))
    usable[inner] = np.isin(pairs[inner], pairs[usable & ~in_phrase], kind="sort")
    weight = (
        NOUN_WEIGHT
        * sigmoid(logits)
        * np.where(in_phrase, NOUN_IN_PHRASE_FACTOR, np.where(is_name, NAME_FACTOR, 1))
    )
    return np.where(
        usable, weight * np.where(words.has(kind.HYPHENATED), HYPHENATED_FACTOR, 1), 0.0
    )
