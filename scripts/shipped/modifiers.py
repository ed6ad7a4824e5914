"""Tells the adjectives that name a kind, as in "neural network", from those that only describe.

Writers keep the first sort when they mention the noun again, while "novel method" comes back as
"method". The second sort are also commoner words, and they take "more" and "very".
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from wordfreq import zipf_frequency

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._training.phrases.corpus import TextBatch

_DEGREES = frozenset(
    "more most less least very so too how quite rather fairly relatively extremely particularly "
    "especially".split()
)
# The weights of each sign, and the logit of an adjective that shows none.
KEPT, COMMON, GRADED, HYPHENATED, USUAL = 2.2, 1.6, 0.6, 0.6, 1.2
_USUAL_ZIPF, _USUAL_GRADING, _DOUBT = 4.3, 0.004, 1.5


@dataclass(frozen=True)
class Modifiers:
    kept: Counter[str] = field(default_factory=Counter)  # Documents that repeat it with its noun.
    expected: dict[str, float] = field(default_factory=dict)  # The same, at its fields' usual rate.
    graded: Counter[str] = field(default_factory=Counter)
    uses: Counter[str] = field(default_factory=Counter)

    def logit(self, word: str) -> float:
        """Of being a part of the phrase that it opens."""
        kept = (self.kept[word] + _DOUBT) / (self.expected.get(word, 0) + _DOUBT)
        graded = (self.graded[word] + 0.1) / (self.uses[word] + 20) / _USUAL_GRADING
        signs = KEPT * math.log(kept) - COMMON * commonness(word) - GRADED * math.log1p(graded)
        return USUAL + signs + HYPHENATED * (" " in word)


@cache
def commonness(word: str) -> float:
    """In general text, as powers of ten above a middling word."""
    return float(zipf_frequency(word, "en")) - _USUAL_ZIPF


def count_modifiers(fields: Sequence[Sequence[TextBatch]]) -> Modifiers:
    """Statutes repeat themselves far more than news does, so each field has its own usual rate."""
    counted = Modifiers()
    for corpus in fields:
        chances, kept = Counter[str](), Counter[str]()
        for text_batch in corpus:
            words, documents = text_batch.words, text_batch.document_of.tolist()
            keys = [words.table.singles[number] for number in words.written.tolist()]
            content = words.has(kind.CONTENT)
            joined = np.flatnonzero(content[:-1] & content[1:] & ~words.opens[1:]).tolist()
            singles = Counter(zip(documents, keys, strict=True))
            pairs = Counter((documents[i], keys[i], keys[i + 1]) for i in joined)
            for (document, word, head), count in pairs.items():
                if singles[document, head] > 1:
                    chances[word] += 1
                    kept[word] += count > 1
            counted.uses.update(keys)
            after = zip(words.folded(), keys[1:], strict=False)
            counted.graded.update(key for before, key in after if before in _DEGREES)
        counted.kept.update(kept)
        rate = kept.total() / chances.total()
        for word, count in chances.items():
            counted.expected[word] = counted.expected.get(word, 0) + rate * count
    return counted
