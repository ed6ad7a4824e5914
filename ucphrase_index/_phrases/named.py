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
    """Find a name with a number: "iPhone 15 Pro Max", "Boeing 737 Max" and "Windows 11".

    In a heading, every word has a capital. There the name must have an inner one, as "iPhone" does,
    and the tagger chooses where the phrase ends.
    """
    flags, found = words.table.flags[words.written], []
    is_capital = (flags & kind.CAPITAL != 0) & words.has(kind.CONTENT)
    is_number = words.has(kind.NUMBER) & (words.ends - words.starts <= _MAX_MODEL_DIGITS)
    follows_word = words.has(kind.CONTENT)[:-1] & ~words.opens[1:]
    for first in np.flatnonzero(is_number[1:] & follows_word).tolist():
        if not folded[first + 1].isdigit() or folded[first] in english_lists().numbered:
            continue
        after = min(_past_capitals(words, is_capital, first + 2), first + MAX_WORDS)
        if first and not words.opens[first] and _has_inner_capital(words, first - 1):
            first -= bool(is_capital[first])  # As in "iPad Air 5".
        is_brand = _has_inner_capital(words, first)
        if (words.read[first:after] != words.written[first:after]).any():
            ends = range(first + 2, after + 1) if is_brand else ()
            spans = [span for end in ends for span in scores.between(first, end).tolist()]
            spans = [span for span in spans if is_number[first : scores.after[span]].any()]
            found += sorted(spans, key=scores.whole.__getitem__)[-1:]
        elif is_brand or _is_named_in_prose(words, first, after):
            after += (
                after > first + 2 and after < len(words) and _ends_name(words, is_number, after)
            )
            found += scores.between(first, after).tolist()
    return found


def _has_inner_capital(words: Words, place: int) -> bool:
    spelling = words.table.spellings[words.written[place]]
    return any(one.islower() and other.isupper() for one, other in pairwise(spelling))


def _is_named_in_prose(words: Words, first: int, after: int) -> bool:
    """Whether capitals follow a word and its number, or the word is a known name and the two end
    their phrase. In "in London 5 people died" they do not.
    """
    if after > first + 2:
        return bool(words.flags[first] & kind.CAPITAL)
    is_last = after == len(words) or words.flags[after] & (kind.TERMINAL | kind.STOP)
    return bool(is_last and words.flags[first] & kind.KNOWN_NAME)


def _ends_name(words: Words, is_number: Bools, place: int) -> bool:
    """Whether a second number stands at `place`, as in "Boeing 737 MAX 8"."""
    return bool(
        is_number[place] and words.flags[place - 1] & kind.ACRONYM and not words.opens[place]
    )


def is_model_name(words: Words, scores: Scores, span: int) -> bool:
    """Whether a span has a number, and its first word has a capital anywhere."""
    first, after = scores.first[span], scores.after[span]
    has_capital = not words.table.spellings[words.written[first]].islower()
    return has_capital and bool((words.flags[first:after] & kind.NUMBER).any())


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
