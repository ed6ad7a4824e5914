"""What one occurrence adds to a candidate's term frequency under the default ranker."""

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.spans import MAX_WORDS

TITLE = 2.0  # Against the first word of a longer string.
TITLE_WORDS = 40  # A shorter string beside a longer one is taken for a title or a heading.
EARLY = 6.0  # The extra weight of a string's first word...
EARLY_WORDS = 200  # ...which has halved after this many.
NESTED = 0.33  # For a phrase inside a marked span.
TOPIC = 0.5  # The power of how often the document uses the phrase's words.
LONG = 0.7  # For each word past the third.
NOUN = 0.28
NOUN_IN_PHRASE = 0.3
NAME = 1.5
HYPHENATED = 1.5
ACRONYM_USE = 0.8
DEFINED = 1.35  # For a phrase that its author gave an acronym.
WANTED = 0.6  # For a single word that curation keeps or merges.


def titles(words: Words, document_of_text: Ints) -> Bools:
    """Whether each string is taken for a title or a heading."""
    lengths = np.diff(words.bounds)
    longest = np.zeros(len(lengths) and document_of_text[-1] + 1, lengths.dtype)
    np.maximum.at(longest, document_of_text, lengths)
    return (lengths < TITLE_WORDS) & (2 * lengths < longest[document_of_text])


def of_place(words: Words, text_of: Ints, document_of_text: Ints) -> Floats:
    is_title = titles(words, document_of_text)
    position = np.arange(len(words)) - words.bounds[text_of]
    early = 1 + EARLY * EARLY_WORDS / (EARLY_WORDS + position)
    return np.where(is_title[text_of], TITLE * (1 + EARLY), early)


def of_topic(words: Words, document_of: Ints) -> Floats:
    """How often each word's document uses it, against the document's average word."""
    content = words.has(kind.CONTENT)
    pairs = document_of * len(words.table) + words.table.family[words.read]
    _, group, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    uses = np.log(counts[group]) * content
    usual = np.bincount(document_of, uses) / np.bincount(document_of, content).clip(min=1)
    topical: Floats = (uses - usual[document_of]) * content
    return topical


def of_span(
    first: Ints, after: Ints, probability: Floats, marked: Bools, topical: Floats
) -> Floats:
    lengths, total = after - first, np.zeros(len(first))
    for reach in range(MAX_WORDS):
        total += np.where(reach < lengths, topical[np.minimum(first + reach, after - 1)], 0)
    shape = np.where(marked, 1, NESTED) * LONG ** np.maximum(lengths - 3, 0)
    weight: Floats = np.sqrt(probability) * shape * np.exp(TOPIC * total / lengths)
    return weight


def of_noun(words: Words, logits: Floats, first: Ints, after: Ints, document_of: Ints) -> Floats:
    """Zero for a word that cannot be a keyphrase alone. The spans are the document's phrases."""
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
        NOUN * sigmoid(logits) * np.where(in_phrase, NOUN_IN_PHRASE, np.where(is_name, NAME, 1))
    )
    return np.where(usable, weight * np.where(words.has(kind.HYPHENATED), HYPHENATED, 1), 0.0)
