"""A second opinion on a short text's language, from its letters and how common its words are."""

import gzip
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.folding import fold_lightly
from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Floats, Ints

FILE, LISTED = "common-words.json.gz", 12_000  # For each language that has spaces and a model.
WORD = re.compile(r"[^\W\d_]+")
_UNLISTED = 4 * LISTED  # The rank of any other word.
_TRUST, _FOREIGN_LETTER = 0.45, 0.1
_IN_ALPHABET = 10  # A letter of fewer words is only in loans.


class _List(NamedTuple):
    """One language's words. They are held as hashes, which take a tenth of the memory."""

    hashes: Ints  # In order.
    costs: Floats  # For each hash, and last for any other word.
    alphabet: frozenset[str]

    @classmethod
    def of(cls, words: Sequence[str]) -> "_List":
        """The commonest come first. Any language may borrow the plain Latin letters."""
        order, counts = np.argsort(hashes := _hashes(words)), Counter("".join(words))
        letters = (letter for letter, count in counts.items() if count >= _IN_ALPHABET)
        costs = np.log1p(np.append(order + 1, _UNLISTED))
        return cls(hashes[order], costs, frozenset((*ascii_lowercase, *letters)))

    def cost(self, hashes: Ints) -> float:
        places = self.hashes.searchsorted(hashes)
        places[self.hashes.take(places, mode="clip") != hashes] = -1
        return float(self.costs[places].sum())


def discounts(text: str) -> dict[str, float]:
    """What each listed language's probability is multiplied by. It is one for the best fit."""
    words, lists = WORD.findall(fold_lightly(text)), _lists()
    hashes, letters = _hashes(words), set("".join(words))
    costs = {code: own.cost(hashes) for code, own in lists.items()}
    least = min(costs.values())
    return {
        code: math.exp(_TRUST * (least - cost))
        * _FOREIGN_LETTER ** len(letters - lists[code].alphabet)
        for code, cost in costs.items()
    }


def _hashes(words: Sequence[str]) -> Ints:
    """These differ from one process to another, and never leave it."""
    return np.fromiter(map(hash, words), np.int64, len(words))


@cache
def _lists() -> Mapping[str, _List]:
    packed = (files("ucphrase_index.models") / "usage" / FILE).read_bytes()
    lists = jsonio.loads(gzip.decompress(packed))
    return {code: _List.of(own.split()) for code, own in lists.items()}
