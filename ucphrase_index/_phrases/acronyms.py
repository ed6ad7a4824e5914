"""Finds acronym definitions such as "life cycle assessment (LCA)"."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import MAX_WORDS

_MAX_NAME_WORDS = 10  # How far back a long form is looked for.


class Definition(NamedTuple):
    """Word positions: the long form is `first` up to but excluding `after`, then the acronym."""

    first: int
    after: int
    acronym: int


def definitions(words: Words, folded: list[str]) -> Iterator[Definition]:
    """Find each acronym in parentheses whose letters occur, in order, in the words before it.

    A long form whose initials spell the acronym is preferred, and then the shortest.
    """
    is_acronym = words.table.flags[words.written] & kind.ACRONYM != 0
    for acronym in (np.flatnonzero(is_acronym[1:-1] & words.has(kind.OPENING)[:-2]) + 1).tolist():
        letters, after = [c for c in folded[acronym] if c.isalpha()], acronym - 1
        if folded[acronym + 1] not in (")", ";", ",") or not 2 <= len(letters) <= 10:
            continue
        matches = []
        for first in range(after - 1, max(-1, after - _MAX_NAME_WORDS - 1), -1):
            if words.opens[first + 1] or not words.flags[first] & (kind.CONTENT | kind.LINKER):
                break
            long_form = " ".join(folded[first:after])
            if (
                after - first > 1
                and words.flags[first] & kind.CONTENT
                and long_form[0] == letters[0]
            ):
                initials = "".join(part[0] for part in long_form.split())
                has_initials = _spells(letters, initials)
                if has_initials or (after - first <= MAX_WORDS and _spells(letters, long_form)):
                    matches.append((not has_initials, after - first, first))
        # If the long form is too long to be a phrase, a part of it must not take its place.
        if matches and min(matches)[1] <= MAX_WORDS:
            yield Definition(min(matches)[2], after, acronym)


def _spells(letters: list[str], text: str) -> bool:
    """Whether `letters` occur in `text` in order, with anything between them."""
    remaining = iter(text)
    return all(letter in remaining for letter in letters)
