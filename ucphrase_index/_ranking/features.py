"""The features that a learnt ranker reads from a candidate's word_group document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Floats, Ints, sigmoid
from ucphrase_index._phrases.acronyms import Definition
from ucphrase_index._phrases.grouping import Groups, group_uses
from ucphrase_index._phrases.mentions import Mentions
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._ranking import formula_weights as weights

_MIN_NOUN_LOGIT = -1.0  # A word needs a higher noun score to be a candidate by itself.


class WordPositions(NamedTuple):
    """For each word: its document, whether it is in a title, and the weight of its position."""

    document_of: Ints
    in_title: Bools
    place_weight: Floats


class CuratedUses(NamedTuple):
    """How curation changes the candidates."""

    wanted: Bools  # For each word, whether it is a candidate whatever the tagger says.
    merged: Ints  # For each mention, a hash of the key that it is merged under, or zero.


class CandidateFeatures(NamedTuple):
    """The features of a batch's candidates, and the hashes with which to look up more."""

    document: Ints
    hashes: Ints  # The hash of each candidate's words together.
    # The candidates' words as rows of `word_hashes`, in an array `[position, candidate]`. A short
    # candidate is padded with its last word.
    words: Ints
    lengths: Ints  # In words.
    word_hashes: Ints  # The distinct hashes of the batch's words.
    values: dict[str, Floats]  # One array for each feature, in the network's input order.


def extract_features(
    words: Words,
    hashes: Ints,
    positions: WordPositions,
    mentions: Mentions,
    noun: Floats,
    curated: CuratedUses,
    defined: Sequence[Definition],
) -> tuple[Groups, CandidateFeatures]:
    """Group the mentions and nouns into candidates, and compute each candidate's features.

    `hashes` has one entry per spelling, and `noun` has each word's logit. In the returned groups,
    the mentions come before the nouns.
    """
    document_of, size, wanted = positions.document_of, len(words), curated.wanted
    # A mention is outermost if it is marked, or overlaps no marked one. Only those mentions, and
    # the nouns outside them, count as standing alone.
    taken = np.append(0, np.cumsum(_covered(mentions, mentions.marked, size)))
    is_outer = mentions.marked | (taken[mentions.after] == taken[mentions.first])
    in_phrase = _covered(mentions, is_outer, size)
    is_last = np.bincount(mentions.after[is_outer] - 1, minlength=size) > 0
    # A single noun needs three letters, or two in an acronym. A CJK character counts as two.
    letters = (words.ends - words.starts) * (1 + words.table.lexicon.is_unspaced)
    is_noun = (
        (noun > _MIN_NOUN_LOGIT) & words.has(kind.CONTENT) & (letters + words.has(kind.ACRONYM) > 2)
    )
    nouns = np.flatnonzero(is_noun | wanted)
    first, after = np.append(mentions.first, nouns), np.append(mentions.after, nouns + 1)
    groups = group_uses(words, hashes, document_of, first, after, curated.merged)
    candidate, start, end = groups.candidate, first[groups.leader], after[groups.leader]
    document, lengths, count = document_of[start], end - start, np.bincount(candidate)

    def total(values: Floats | Bools) -> Floats:
        return np.asarray(np.bincount(candidate, values, len(start)), float)

    is_word = np.arange(len(first)) >= len(mentions.first)
    alone = np.append(is_outer, ~in_phrase[nouns] | wanted[nouns])
    confidence = np.append(mentions.probability, np.maximum(sigmoid(noun[nouns]), wanted[nouns]))
    sizes = np.bincount(document_of)
    opening = (np.cumsum(sizes) - sizes)[document]
    latest = np.zeros(len(start), first.dtype)
    latest[candidate] = first
    sentence = np.cumsum(words.opens)
    # Count how often each word's document uses it, and whether its title does.
    places = np.minimum(start + np.arange(MAX_WORDS)[:, None], end - 1)
    content = np.flatnonzero(words.has(kind.CONTENT | kind.NUMBER))
    word_hashes, word_rows = _distinct(hashes, words.written)
    _, word_group = np.unique(
        document_of[content] * len(word_hashes) + word_rows[content], return_inverse=True
    )
    uses, in_title_words = np.zeros((2, size), np.float32)
    uses[content] = np.log(np.bincount(word_group))[word_group]
    in_title_words[content] = (np.bincount(word_group, positions.in_title[content]) > 0)[word_group]
    mean_uses = np.bincount(document_of, uses) / np.bincount(
        document_of[content], None, len(sizes)
    ).clip(1)
    # Curation's merges can give a phrase more uses than its words have, so take the larger.
    word_uses = np.maximum(uses[places], np.log(count, dtype=np.float32))
    flags = np.bitwise_or.reduce(words.flags[places])
    previous, following = words.flags[first - 1], words.flags[after % size]
    # Mark the first word of each acronym's long form, and the acronym itself.
    is_long, is_short = np.zeros((2, size), bool)
    is_long[[d.first for d in defined]], is_short[[d.acronym for d in defined]] = True, True
    weighted = total(
        positions.place_weight[first]
        * np.sqrt(confidence)
        * np.where(alone, 1, weights.NESTED_FACTOR)
    )
    word_or_number = kind.CONTENT | kind.STOP | kind.NUMBER
    values: dict[str, Any] = {
        "is_word": lengths == 1,
        "is_pair": lengths == 2,
        "is_long": np.maximum(lengths - 3, 0),
        "weighted": np.log(weighted),
        "uses": np.log(count),
        "alone": np.log1p(total(alone)),
        "ever_alone": total(alone) > 0,
        "as_head": total(is_word & is_last[first]) / count,
        "confidence": total(confidence) / count,
        "in_title": total(positions.in_title[first]) > 0,
        "alone_in_title": total(positions.in_title[first] & alone) > 0,
        "has_title": (np.bincount(document_of, positions.in_title) > 0)[document],
        "place": np.log(start - opening + 5),
        "sentence": np.minimum(sentence[start] - sentence[opening], 4),
        "spread": (latest - start) / sizes[document],
        "size": np.log(sizes[document]),
        "word_uses": mean_over_words(word_uses, lengths) - mean_uses[document],
        "least_word_uses": word_uses.min(0),
        "last_word_uses": word_uses[-1],
        "title_words": mean_over_words(in_title_words[places], lengths),
        "letters": np.log((words.ends[end - 1] - words.starts[start] + 1) / lengths),
        "capital": total(words.flags[after - 1] & kind.CAPITAL != 0) / count,
        "first_capital": total(words.flags[first] & kind.CAPITAL != 0) / count,
        "plural": total(words.flags[after - 1] & kind.PLURAL != 0) / count,
        "acronym": flags & kind.ACRONYM != 0,
        "hyphenated": flags & kind.HYPHENATED != 0,
        "linked": flags & kind.LINKER != 0,
        "number": flags & kind.NUMBER != 0,
        "defines": total(is_long[first] & is_short[(after + 1) % size]) > 0,
        "is_defined": total(is_short[first] & is_word) > 0,
        "after_punctuation": total((previous & word_or_number == 0) & ~words.opens[first]) / count,
        "before_punctuation": total((following & word_or_number == 0) | words.opens[after % size])
        / count,
        "before_number": total((following & kind.NUMBER != 0) & ~words.opens[after % size]) / count,
        "before_linker": total((following & kind.LINKER != 0) & ~words.opens[after % size]) / count,
    }
    # These products of features let the network's linear layer treat single words differently.
    is_single = values["is_word"]
    stands = values["ever_alone"] | values["acronym"] | values["hyphenated"]
    values |= {
        "is_triple": lengths > 2,
        "word_inside": is_single & ~stands,
        "word_capital": is_single * values["capital"],
        "word_hyphenated": is_single & values["hyphenated"],
        "phrase_word_uses": ~is_single * values["word_uses"],
    }
    return groups, CandidateFeatures(
        document, groups.hashes, word_rows[places], lengths, word_hashes, values
    )


def mean_over_words(values: Floats, lengths: Ints) -> Floats:
    """The mean over each candidate's words. `values` is padded like `CandidateFeatures.words`."""
    counted = np.minimum(lengths, MAX_WORDS)
    mean: Floats = (values.sum(0) - (MAX_WORDS - counted) * values[-1]) / counted
    return mean


def _covered(mentions: Mentions, chosen: Bools, size: int) -> Bools:
    """Whether each word lies in one of the chosen mentions."""
    opened, closed = (np.bincount(at[chosen], minlength=size + 1) for at in mentions[:2])
    return np.asarray(np.cumsum(opened - closed)[:-1] > 0)


def _distinct(hashes: Ints, written: Ints) -> tuple[Ints, Ints]:
    """The sorted distinct hashes of the words, and each word's row among them."""
    used = np.flatnonzero(np.bincount(written))
    distinct, rows = np.unique(hashes[used], return_inverse=True)
    by_spelling = np.zeros(len(hashes), np.int64)
    by_spelling[used] = rows
    return distinct, by_spelling[written]
