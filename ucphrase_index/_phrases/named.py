"""Finds the linked spans that one mention shows to be names: of bodies, eponyms and models."""

from collections import Counter
from itertools import pairwise

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.word_lists import english_lists
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._phrases.spans import MAX_WORDS, Scores

# A possessive whose noun is not known to name eponyms is one if it scores above this as a whole.
_MIN_EPONYM_LOGIT = -2.0
_MAX_MODEL_DIGITS = 3  # A longer number is more likely a year.


def named_spans(words: Words, folded: list[str], scores: Scores, document_of: Ints) -> list[int]:
    """The positions in `scores` of the spans that are names."""
    if not words.table.lexicon.analyser.uses_english_lists:
        return []
    return [
        *_organisation_names(words, folded, scores),
        *_eponyms(words, folded, scores, document_of),
        *_model_names(words, folded, scores),
    ]


def _eponyms(words: Words, folded: list[str], scores: Scores, document_of: Ints) -> list[int]:
    """Find "Ohm's law" and "Fisher's exact test", but not "Obama's speech".

    An unlisted eponym's document must not mention its owner otherwise, as news of a person does.
    """
    table, lists = words.table, english_lists()
    if not (marks := [table[mark] for mark in ("'s", "\u2019s") if mark in table]):
        return []
    owners = np.flatnonzero(np.isin(words.written[1:], marks))
    owners = owners[table.flags[words.written[owners]] & kind.TITLE != 0]
    names = document_of.astype(np.int64) * len(table) + table.family[words.written]
    mentions = Counter(names[np.isin(names, names[owners])].tolist())
    possible = [
        (span, int(names[owner]), table.lexicon.key(" ".join(folded[owner:after])))
        for owner in owners.tolist()
        for after in (owner + 3, owner + 4)
        for span in scores.between(owner, after).tolist()
        if words.flags[after - 2] & kind.CONTENT or after == owner + 3
    ]
    uses = Counter((name, key) for _, name, key in possible)
    return [
        span
        for span, name, key in possible
        if key in lists.eponyms
        or (
            uses[name, key] == mentions[name]
            and scores.noun[scores.after[span] - 1] > 0
            and (
                key.rpartition(" ")[2] in lists.eponym_heads
                or scores.whole[span] > _MIN_EPONYM_LOGIT
            )
        )
    ]


def _model_names(words: Words, folded: list[str], scores: Scores) -> list[int]:
    """Find "iPhone 15 Pro Max" and "Boeing 737 Max": a name, a number and capitalised words.

    In a heading, every word has a capital. There the name must have an inner one, as "iPhone" does,
    and the tagger chooses where the phrase ends.
    """
    flags, found = words.table.flags[words.written], []
    is_capital = (flags & kind.CAPITAL != 0) & words.has(kind.CONTENT)
    is_number = words.has(kind.NUMBER) & (words.ends - words.starts <= _MAX_MODEL_DIGITS)
    follows_word = words.has(kind.CONTENT)[:-1] & ~words.opens[1:]
    for first in np.flatnonzero(is_number[1:] & follows_word).tolist():
        spelling = words.table.spellings[words.written[first]]
        has_inner_capital = any(a.islower() and b.isupper() for a, b in pairwise(spelling))
        is_name = (
            words.flags[first] & kind.CAPITAL and folded[first] not in english_lists().numbered
        )
        if not (has_inner_capital or is_name) or not folded[first + 1].isdigit():
            continue
        after = min(_past_capitals(words, is_capital, first + 2), first + MAX_WORDS)
        if (words.read[first:after] != words.written[first:after]).any():
            ends = range(first + 2, after + 1) if has_inner_capital else ()
            spans = [span for end in ends for span in scores.between(first, end).tolist()]
            found += sorted(spans, key=scores.whole.__getitem__)[-1:]
        elif has_inner_capital or (after > first + 2 and not _is_number(words, after)):
            found += scores.between(first, after).tolist()
    return found


def is_model_name(words: Words, scores: Scores, span: int) -> bool:
    """Whether a span is a capitalised name whose second word is a number, and which goes on."""
    first, after = scores.first[span], scores.after[span]
    has_capital = words.table.flags[words.written[after - 1]] & kind.CAPITAL
    return bool(has_capital) and _is_number(words, first + 1)


def _is_number(words: Words, place: int) -> bool:
    """Whether a number stands at `place`, as the second does in the score "Leeds 2 Derby 1"."""
    return place < len(words) and bool(words.flags[place] & kind.NUMBER)


def _organisation_names(words: Words, folded: list[str], scores: Scores) -> list[int]:
    """Find names such as "the Parks and Gardens Trust" and "the Ministry of Trade and Industry".

    "The Vatican and White House" and "the King of Spain and Ana Holt" are two names each, since the
    word before "and" is a known name itself.
    """
    prepositions = words.table.lexicon.analyser.name_prepositions
    is_capital, found = words.has(kind.TITLE) & words.has(kind.CONTENT), []
    between = np.flatnonzero(words.has(kind.LINKER)[1:-1] & is_capital[:-2] & is_capital[2:]) + 1
    for joint in (place for place in between.tolist() if folded[place] == "and"):
        first, after = joint - 1, _past_capitals(words, is_capital, joint + 1)
        while first > 0 and (is_capital[first - 1] or folded[first - 1] in prepositions):
            first -= 1
        is_divided = not prepositions.isdisjoint(folded[first:joint])
        is_one = is_divided or (joint - first == 1 and after - joint > 2)
        is_one &= first > 0 and folded[first - 1] == "the" and not words.opens[first]
        if is_one and not words.flags[joint - 1] & kind.KNOWN_NAME:
            found += scores.between(first, after).tolist()
    return found + _named_with_of(words, folded, scores, is_capital)


def _named_with_of(words: Words, folded: list[str], scores: Scores, is_capital: Bools) -> list[int]:
    """Find names such as "the Order of the Bath", which only their capitals show to be phrases."""
    found = []
    for first in np.flatnonzero(is_capital[:-2] & words.has(kind.LINKER)[1:-1]).tolist():
        if first and folded[first - 1 : first + 3] == ["the", folded[first], "of", "the"]:
            after = _past_capitals(words, is_capital, first + 3)
            found += scores.between(first, after).tolist()
    return found


def _past_capitals(words: Words, is_capital: Bools, place: int) -> int:
    """Where the run of capitalised words from `place` ends, within its sentence."""
    while place < len(words) and is_capital[place] and not words.opens[place]:
        place += 1
    return place
