"""A second opinion on a short text's language, from its letters and how common its words are."""

import gzip
import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from string import ascii_lowercase

from ucphrase_index._base import jsonio
from ucphrase_index._text.lexicon import fold_lightly

FILE, LISTED = "common-words.json.gz", 12_000  # For each language that has spaces and a model.
WORD = re.compile(r"[^\W\d_]+")
_UNLISTED = 4 * LISTED  # The rank of any other word.
_TRUST, _FOREIGN_LETTER = 0.45, 0.1
_IN_ALPHABET = 10  # A letter of fewer words is only in loans.


def discounts(text: str) -> dict[str, float]:
    """What each listed language's probability is multiplied by. It is one for the best fit."""
    words = WORD.findall(fold_lightly(text))
    costs = {
        code: sum(math.log(1 + ranks.get(word, _UNLISTED)) for word in words)
        for code, ranks in _ranks().items()
    }
    least, letters = min(costs.values()), set("".join(words))
    return {
        code: math.exp(_TRUST * (least - cost)) * _FOREIGN_LETTER ** len(letters - _alphabet(code))
        for code, cost in costs.items()
    }


@cache
def _alphabet(code: str) -> frozenset[str]:
    """Any language may borrow the plain Latin letters."""
    counts = Counter("".join(_ranks()[code]))
    return frozenset((*ascii_lowercase, *(own for own, n in counts.items() if n >= _IN_ALPHABET)))


@cache
def _ranks() -> Mapping[str, Mapping[str, int]]:
    packed = (files("ucphrase_index.models") / "usage" / FILE).read_bytes()
    numbers = list(range(1, LISTED + 1))
    lists = jsonio.loads(gzip.decompress(packed))
    return {code: dict(zip(own.split(), numbers, strict=True)) for code, own in lists.items()}
