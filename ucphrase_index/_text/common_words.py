"""A second opinion on a short text's language, from how common its words are in each."""

import gzip
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from ucphrase_index._base import jsonio
from ucphrase_index._text.lexicon import fold_lightly

FILE, LISTED = "common-words.json.gz", 12_000  # For each language that has spaces and a model.
WORD = re.compile(r"[^\W\d_]+")
_UNLISTED = 4 * LISTED  # The rank of any other word.
_TRUST = 0.45


def discounts(text: str) -> dict[str, float]:
    """What each listed language's probability is multiplied by. The best fitting keeps its own."""
    words = WORD.findall(fold_lightly(text))
    costs = {
        code: sum(math.log(1 + ranks.get(word, _UNLISTED)) for word in words)
        for code, ranks in _ranks().items()
    }
    least = min(costs.values())
    return {code: math.exp(_TRUST * (least - cost)) for code, cost in costs.items()}


@cache
def _ranks() -> Mapping[str, Mapping[str, int]]:
    packed = (files("ucphrase_index.models") / "usage" / FILE).read_bytes()
    numbers = list(range(1, LISTED + 1))
    lists = jsonio.loads(gzip.decompress(packed))
    return {code: dict(zip(own.split(), numbers, strict=True)) for code, own in lists.items()}
