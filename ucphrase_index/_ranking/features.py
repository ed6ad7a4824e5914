"""What a document shows of each candidate: the numbers that a learnt ranker reads."""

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

_NOUN = -1.0  # The least logit of a word that may be a keyphrase alone.


class Layout(NamedTuple):
    """Where each word stands."""

    document_of: Ints
    in_title: Bools
    place_weight: Floats


class Curated(NamedTuple):
    wanted: Bools  # For each word: it is a noun whatever the tagger says.
    merged: Ints  # For each mention, a hash of the key that it is merged under, or zero.


class Signs(NamedTuple):
    """A row for each candidate of a batch."""

    document: Ints
    hashes: Ints
    words: Ints  # [place, candidate]: rows of `word_hashes`. The last word fills the rest.
    lengths: Ints
    word_hashes: Ints
    values: dict[str, Floats]


def read_signs(
    words: Words,
    hashes: Ints,
    layout: Layout,
    mentions: Mentions,
    noun: Floats,
    curated: Curated,
    defined: Sequence[Definition],
) -> tuple[Groups, Signs]:
    """The uses are the mentions, and then the nouns. `hashes` is by spelling."""
    document_of, size, wanted = layout.document_of, len(words), curated.wanted
    # A doubtful phrase that meets no marked one stands alone too, and its words do not.
    taken = np.append(0, np.cumsum(_covered(mentions, mentions.marked, size)))
    is_outer = mentions.marked | (taken[mentions.after] == taken[mentions.first])
    in_phrase = _covered(mentions, is_outer, size)
    is_last = np.bincount(mentions.after[is_outer] - 1, minlength=size) > 0
    # A character of Chinese or Japanese says as much as two letters or more.
    letters = (words.ends - words.starts) * (1 + words.table.lexicon.is_unspaced)
    is_noun = (noun > _NOUN) & words.has(kind.CONTENT) & (letters + words.has(kind.ACRONYM) > 2)
    nouns = np.flatnonzero(is_noun | wanted)
    first, after = np.append(mentions.first, nouns), np.append(mentions.after, nouns + 1)
    groups = group_uses(words, hashes, document_of, first, after, curated.merged)
    candidate, start, end = groups.candidate, first[groups.leader], after[groups.leader]
    document, lengths, count = document_of[start], end - start, np.bincount(candidate)

    def total(values: Floats | Bools) -> Floats:
        return np.asarray(np.bincount(candidate, values, len(start)), float)

    is_word = np.arange(len(first)) >= len(mentions.first)
    alone = np.append(is_outer, ~in_phrase[nouns] | wanted[nouns])
    sureness = np.append(mentions.probability, np.maximum(sigmoid(noun[nouns]), wanted[nouns]))
    sizes = np.bincount(document_of)
    opening = (np.cumsum(sizes) - sizes)[document]
    latest = np.zeros(len(start), first.dtype)
    latest[candidate] = first
    sentence = np.cumsum(words.opens)
    # Each candidate's words, and how often its document uses them, in its title and anywhere.
    places = np.minimum(start + np.arange(MAX_WORDS)[:, None], end - 1)
    content = np.flatnonzero(words.has(kind.CONTENT | kind.NUMBER))
    word_hashes, kinds = _distinct(hashes, words.written)
    _, own = np.unique(
        document_of[content] * len(word_hashes) + kinds[content], return_inverse=True
    )
    uses, titled = np.zeros((2, size), np.float32)
    uses[content] = np.log(np.bincount(own))[own]
    titled[content] = (np.bincount(own, layout.in_title[content]) > 0)[own]
    usual = np.bincount(document_of, uses) / np.bincount(
        document_of[content], None, len(sizes)
    ).clip(1)
    # Only a merged phrase can have more uses than its words.
    word_uses = np.maximum(uses[places], np.log(count, dtype=np.float32))
    flags = np.bitwise_or.reduce(words.flags[places])
    follows, precedes = words.flags[first - 1], words.flags[after % size]
    is_long, is_short = np.zeros((2, size), bool)
    is_long[[d.first for d in defined]], is_short[[d.acronym for d in defined]] = True, True
    weighted = total(
        layout.place_weight[first] * np.sqrt(sureness) * np.where(alone, 1, weights.NESTED)
    )
    is_plain = kind.CONTENT | kind.STOP | kind.NUMBER
    values: dict[str, Any] = {
        "is_word": lengths == 1,
        "is_pair": lengths == 2,
        "is_long": np.maximum(lengths - 3, 0),
        "weighted": np.log(weighted),
        "uses": np.log(count),
        "alone": np.log1p(total(alone)),
        "ever_alone": total(alone) > 0,
        "as_head": total(is_word & is_last[first]) / count,
        "sureness": total(sureness) / count,
        "in_title": total(layout.in_title[first]) > 0,
        "alone_in_title": total(layout.in_title[first] & alone) > 0,
        "has_title": (np.bincount(document_of, layout.in_title) > 0)[document],
        "place": np.log(start - opening + 5),
        "sentence": np.minimum(sentence[start] - sentence[opening], 4),
        "spread": (latest - start) / sizes[document],
        "size": np.log(sizes[document]),
        "word_uses": mean_over_words(word_uses, lengths) - usual[document],
        "least_word_uses": word_uses.min(0),
        "last_word_uses": word_uses[-1],
        "title_words": mean_over_words(titled[places], lengths),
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
        "after_sign": total((follows & is_plain == 0) & ~words.opens[first]) / count,
        "before_sign": total((precedes & is_plain == 0) | words.opens[after % size]) / count,
        "before_number": total((precedes & kind.NUMBER != 0) & ~words.opens[after % size]) / count,
        "before_linker": total((precedes & kind.LINKER != 0) & ~words.opens[after % size]) / count,
    }
    # A few products let the network's direct layer state a rule for words alone.
    is_single = values["is_word"]
    stands = values["ever_alone"] | values["acronym"] | values["hyphenated"]
    values |= {
        "is_triple": lengths > 2,
        "word_inside": is_single & ~stands,
        "word_capital": is_single * values["capital"],
        "word_hyphenated": is_single & values["hyphenated"],
        "phrase_word_uses": ~is_single * values["word_uses"],
    }
    return groups, Signs(document, groups.hashes, kinds[places], lengths, word_hashes, values)


def mean_over_words(values: Floats, lengths: Ints) -> Floats:
    """`values` is `[place, candidate]`, with the last word's in the places past the end."""
    counted = np.minimum(lengths, MAX_WORDS)
    mean: Floats = (values.sum(0) - (MAX_WORDS - counted) * values[-1]) / counted
    return mean


def _covered(mentions: Mentions, chosen: Bools, size: int) -> Bools:
    """The words that lie in one of the chosen mentions."""
    opened, closed = (np.bincount(at[chosen], minlength=size + 1) for at in mentions[:2])
    return np.asarray(np.cumsum(opened - closed)[:-1] > 0)


def _distinct(hashes: Ints, written: Ints) -> tuple[Ints, Ints]:
    """The hashes that the words have, sorted, and each word's row among them."""
    used = np.flatnonzero(np.bincount(written))
    distinct, rows = np.unique(hashes[used], return_inverse=True)
    by_spelling = np.zeros(len(hashes), np.int64)
    by_spelling[used] = rows
    return distinct, by_spelling[written]
