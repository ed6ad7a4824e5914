"""Helps to detect a short text's language, from its letters and how common its words are."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._analysis.word_lists import read_table
from ucphrase_index._base.arrays import Floats, Ints

TABLE = "common-words"  # A word list for each shipped language that is written with spaces.
WORDS_PER_LANGUAGE = 12_000
_EVERYDAY_WORDS = 5000
WORD = re.compile(r"[^\W\d_]+")
_UNLISTED_RANK = 4 * WORDS_PER_LANGUAGE  # The frequency rank assumed for a word that is not listed.
_UNLISTED_COST = 8.0  # Added for each unlisted word, if another language lists every word.
_COST_WEIGHT = 0.45  # How strongly rare words lower a language's probability.
_FOREIGN_LETTER_FACTOR = 0.1  # Multiplies a language's probability for each letter that it lacks.
_MIN_LETTER_COUNT = 10  # A letter that a list has fewer times than this is only in loanwords.


class _WordList(NamedTuple):
    """One language's common words, held as hashes, which take a tenth of the memory of strings."""

    hashes: Ints  # Sorted.
    costs: Floats  # The log rank of each hash's word, and then that of an unlisted word.
    alphabet: frozenset[str]

    @classmethod
    def of(cls, words: Sequence[str]) -> "_WordList":
        """`words` has the commonest first. Every alphabet is given the letters a to z."""
        order, counts = np.argsort(hashes := _hashes(words)), Counter("".join(words))
        letters = (letter for letter, count in counts.items() if count >= _MIN_LETTER_COUNT)
        costs = np.log1p(np.append(order + 1, _UNLISTED_RANK))
        return cls(hashes[order], costs, frozenset((*ascii_lowercase, *letters)))

    def places(self, hashes: Ints) -> Ints:
        """Each word's position in `costs`, which is -1 for an unlisted word."""
        places = self.hashes.searchsorted(hashes)
        places[self.hashes.take(places, mode="clip") != hashes] = -1
        return places


def discounts(text: str) -> dict[str, float]:
    """A factor for each listed language's probability, which is 1 for a perfect fit."""
    words, lists = WORD.findall(fold_lightly(text)), _lists()
    hashes, letters = _hashes(words), set("".join(words))
    places = {code: word_list.places(hashes) for code, word_list in lists.items()}
    costs = {code: float(lists[code].costs[found].sum()) for code, found in places.items()}
    unlisted = {code: int((found < 0).sum()) for code, found in places.items()}
    if not min(unlisted.values()):
        costs = {code: cost + _UNLISTED_COST * unlisted[code] for code, cost in costs.items()}
    least = min(costs.values())
    return {
        code: math.exp(_COST_WEIGHT * (least - cost))
        * _FOREIGN_LETTER_FACTOR ** len(letters - lists[code].alphabet)
        for code, cost in costs.items()
    }


def listed_share(text: str) -> float:
    """The largest share of a text's longer words that one language's list has."""
    hashes = _hashes([word for word in WORD.findall(fold_lightly(text)) if len(word) > 2])
    listed = max(int((word_list.places(hashes) >= 0).sum()) for word_list in _lists().values())
    return listed / max(1, len(hashes))


def common_words(language: str) -> frozenset[str]:
    """The commonest words of a language, in lower case."""
    return frozenset(read_table(TABLE).get(language, "").split()[:_EVERYDAY_WORDS])


def _hashes(words: Sequence[str]) -> Ints:
    """Python's string hashes. They differ between processes, so they must never be stored."""
    return np.fromiter(map(hash, words), np.int64, len(words))


@cache
def _lists() -> Mapping[str, _WordList]:
    lists = read_table(TABLE)
    return {code: _WordList.of(words.split()) for code, words in lists.items()}
