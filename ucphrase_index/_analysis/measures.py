"""Finds the sizes and quantities in titles and listings: "40 mm", "1/2 in.", "256GB", "25-Pack".

A sentence's grammar shows the tagger where a measure ends. A product's title has none, so there a
measure would run into the words around it.
"""

import re
from functools import cache, lru_cache

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.word_lists import english_lists, read_table
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools

_MAX_STOP_WORD_SHARE = 0.15  # A sentence with no larger share of stop words is a listing.
_MAX_UNIT_WORDS = 3  # As in "cu. ft.", whose first full stop is a word too.
_JOINED = re.compile(r"(?:\d[\d.,/]*+[a-z]{0,2}[-x])*\d[\d.,/]*+(-?)([^\W\d]+)")
_BY = ("x", "\u00d7")


def in_measures(words: Words) -> Bools:
    """Whether each word is part of a measure, in a sentence that is a title or a listing."""
    found, table = np.zeros(len(words), bool), words.table
    places = np.flatnonzero(table.flags[words.written] & kind.FIGURE)
    if not len(places):
        return found
    for place in places[in_listings(words)[places]].tolist():
        if words.flags[place] & kind.CONTENT:
            after = place + _is_joined_measure(table.spellings[words.written[place]].lower())
        else:
            after = _end_of_measure(words, place)
        if place < after < len(words) and _names_a_dimension(words, after):
            after += 1 + bool(words.flags[after] & kind.PERIOD)
        found[place:after] = True
        if after > place > 0 and table.folded[words.written[place - 1]] in _BY:
            found[place - 1] = True
    return found


def _names_a_dimension(words: Words, place: int) -> bool:
    """Whether the word after a measure is a lone capital, like the D for depth in "12 in. D"."""
    place += bool(words.flags[place] & kind.PERIOD)
    return place < len(words) and bool(words.table.flags[words.written[place]] & kind.INITIAL)


def in_listings(words: Words) -> Bools:
    """Whether each word's sentence is in title case, or has hardly a stop word."""
    sentence = np.cumsum(words.opens) - 1
    is_content = words.has(kind.CONTENT)
    is_lowered = (words.read != words.written) & ~words.opens
    is_stop = words.has(kind.STOP) & ~np.roll(words.has(kind.NUMBER), 1)
    content, lowered, stops = (np.bincount(sentence, x) for x in (is_content, is_lowered, is_stop))
    return np.asarray(((lowered > 0) | (stops <= _MAX_STOP_WORD_SHARE * content))[sentence])


@lru_cache(4096)
def _is_joined_measure(word: str) -> bool:
    """True for "256gb", "4x8ft" and "25-pack", but not for "3d", "21st" or "5-fluorouracil"."""
    if not (match := _JOINED.fullmatch(word)):
        return False
    lists, (hyphen, suffix) = english_lists(), match.groups()
    if hyphen:
        return suffix in lists.units or (len(suffix) > 1 and suffix in _general_words())
    is_unit = suffix in lists.units or suffix in lists.number_suffixes
    # One letter after one digit is more often a name, as in "3M" and "5G". W is for watts.
    return (is_unit or suffix in ("in", "w")) and len(word) > 2


@cache
def _general_words() -> frozenset[str]:
    """The English words that several fields use."""
    return frozenset(read_table("en"))


def _end_of_measure(words: Words, number: int) -> int:
    """The position after the units that follow a number, or the number's own if none does."""
    table, units, end = words.table, english_lists().units, number
    stop = min(
        number + _MAX_UNIT_WORDS + 2, words.bounds[words.bounds.searchsorted(number, "right")]
    )
    following = [table.singles[word] for word in words.written[number + 1 : stop].tolist()]
    for offset, (word, after) in enumerate(zip(following, [*following[1:], ""], strict=False)):
        # The stop word "in" is a unit only with its full stop.
        is_stop = words.flags[number + 1 + offset] & kind.STOP
        if after == "." if word == "in" else word in units and not is_stop:
            end = number + offset + 2
        elif word in _BY and not offset:
            return number + 2
        elif word != "." or end == number:
            break
    return end
