"""A librarian's rules, by phrase key, and how they change what is found in a text."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ucphrase_index._phrases.spans import Scores
from ucphrase_index._text.words import Words

_KEPT_LOGIT = 6.0
_KEPT_GAIN = 100.0  # For each word: enough to be marked in preference to any rival.


@dataclass(frozen=True)
class Curation:
    block: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()
    merge: Mapping[str, str] = field(default_factory=dict)  # From a variant to the preferred key.
    labels: Mapping[str, str] = field(default_factory=dict)  # Only the vocabulary shows these.

    def to_json(self) -> dict[str, Any]:
        return {
            k: sorted(v) if isinstance(v, frozenset) else dict(sorted(v.items()))
            for k, v in asdict(self).items()
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Curation":
        return cls(frozenset(data["block"]), frozenset(data["keep"]), data["merge"], data["labels"])

    @cached_property
    def shaping(self) -> list[Any]:
        """The part of a recipe: empty if no document would change."""
        parts = [sorted(self.block), sorted(self.keep), sorted(self.merge.items())]
        return parts if any(parts) else []

    @cached_property
    def wanted(self) -> frozenset[str]:
        """TypedMention wherever they occur, whatever the tagger says."""
        return frozenset((*self.keep, *self.merge, *self.merge.values())) - self.block

    def resolve(self, key: str) -> str | None:
        """What `key` is stored as, if at all."""
        preferred = self.merge.get(key, key)
        return None if preferred in self.block else preferred

    def applied_to(self, scores: Scores, words: Words, folded: list[str]) -> Scores:
        """`scores` with the wanted phrases certain, also those that were no candidates."""
        if not (found := list(self._occurrences(words, folded))):
            return scores
        first, after = np.array(found).T
        width = len(words) + 1
        rest = ~np.isin(scores.first * width + scores.after, first * width + after)
        added = (first, after, np.full(len(first), _KEPT_LOGIT), _KEPT_GAIN * (after - first) ** 2)
        old = (scores.first, scores.after, scores.phrase, scores.whole)
        columns: list[Any] = [
            np.concatenate([a[rest], b.astype(a.dtype)]) for a, b in zip(old, added, strict=True)
        ]
        order = np.lexsort((columns[1], columns[0]))
        first, after, phrase, whole = (column[order] for column in columns)
        return Scores(first, after, phrase, whole, scores.noun)

    @cached_property
    def _reach(self) -> dict[str, int]:
        """By its first letters, the most words that a wanted phrase may be written as."""
        reach: dict[str, int] = {}
        for key in self.wanted:
            if " " in key:
                start = _opening(key)
                reach[start] = max(reach.get(start, 0), 1 + key.count(" ") + key.count("'"))
        return reach

    def _occurrences(self, words: Words, folded: list[str]) -> Iterator[tuple[int, int]]:
        if not self._reach:
            return
        key_of, opens = words.table.lexicon.key, words.opens.tolist()
        for first, word in enumerate(folded):
            for last in range(
                first + 1, min(len(folded), first + self._reach.get(_opening(word), 0))
            ):
                if opens[last]:
                    break
                if key_of(" ".join(folded[first : last + 1])) in self.wanted:
                    yield first, last + 1


def _opening(text: str) -> str:
    """Short enough to be the same in a plural."""
    return text[:3].partition(" ")[0].partition("'")[0]
