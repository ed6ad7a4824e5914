"""What a dictionary says of a word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from scripts.multilingual.sources import Sentence, frequency
from ucphrase_index._analysis.endings import Inflected
from ucphrase_index._analysis.folding import fold_lightly

_MOSTLY_PLURAL, _WELL_KNOWN = 5, 1.5e-6


class Entry(NamedTuple):
    """A word is an adjective only if that is its likelier reading."""

    noun: Inflected | None = None
    adjective: Inflected | None = None


Entries = dict[str, Entry]


def is_own_noun(plural: str, singular: str, language: str) -> bool:
    """Whether it is well known, and far commoner than its singular, as "lunettes" is."""
    least = max(_WELL_KNOWN, _MOSTLY_PLURAL * frequency(singular, language))
    return frequency(plural, language) > least


def noun_entry(language: str, kind: str, singular: str, plural: str, is_plural: bool) -> Inflected:
    """`is_plural` if the word as it is written can be nothing else."""
    singular, plural = fold_lightly(singular), fold_lightly(plural)
    is_own = is_own_noun(plural, singular, language)
    if not singular or (is_plural and is_own and kind in "mfn"):
        return Inflected("p", (plural, plural))
    return Inflected(kind, (singular, plural if is_plural else ""))


def usual(sentences: Iterable[Sentence], read: Callable[[Any], Any]) -> dict[str, Any]:
    """What `read` most often says of each word's tokens."""
    seen: dict[str, Counter[Any]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.tokens:
            if (own := read(token)) is not None:
                seen[fold_lightly(token.form)][own] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in seen.items()}
