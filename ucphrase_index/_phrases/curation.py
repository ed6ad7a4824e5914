"""A librarian's rules, by phrase key, and how they change what is found in a text."""

import fnmatch
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._analysis.folding import AS_WRITTEN
from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import Scores

_ONLY_IF_USED = ("patterns", "boilerplate", "not_boilerplate")  # The first release has none.
_KEPT_LOGIT = 6.0
_KEPT_GAIN = 100.0  # For each word: enough to be marked in preference to any rival.


@dataclass(frozen=True)
class Curation:
    block: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()
    merge: Mapping[str, str] = field(default_factory=dict)  # From a variant to the preferred key.
    labels: Mapping[str, str] = field(default_factory=dict)  # Only the vocabulary shows these.
    patterns: frozenset[str] = frozenset()  # Keys to block, with wildcards.
    boilerplate: frozenset[str] = frozenset()  # These two hold wordings.
    not_boilerplate: frozenset[str] = frozenset()
    # Each rule's action, phrase and target as they were typed, for other languages to make keys of.
    written: tuple[tuple[str, str, str], ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            k: sorted(v) if isinstance(v, frozenset) else dict(sorted(v.items()))
            for k, v in asdict(self).items()
            if k != "written" and (v or k not in _ONLY_IF_USED)
        } | ({"written": list(map(list, self.written))} if self.written else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Curation":
        values: dict[str, Any] = {
            k: frozenset(v) if isinstance(v, list | tuple) else v
            for k, v in data.items()
            if k != "written"
        }
        return cls(**values, written=tuple(map(tuple, data.get("written", ()))))

    @cached_property
    def shaping(self) -> list[Any]:
        """The part of a recipe: empty if no document would change."""
        parts = [sorted(self.block), sorted(self.keep), sorted(self.merge.items())]
        later = {name: sorted(own) for name in _ONLY_IF_USED if (own := getattr(self, name))}
        return [*parts, later] if later else parts if any(parts) else []

    @cached_property
    def wanted(self) -> frozenset[str]:
        """Found wherever they occur, whatever the tagger says."""
        return frozenset((*self.keep, *self.merge, *self.merge.values())) - self.block

    def resolve(self, key: str) -> str | None:
        """What `key` is stored as, if at all."""
        preferred = self.merge.get(key, key)
        if self.patterns and preferred not in self.wanted and self._pattern.match(preferred):
            return None
        return None if preferred in self.block else preferred

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, sorted(self.patterns))))

    def overruling(self, learnt: Boilerplate) -> Boilerplate:
        """`learnt`, less what holds a wording that is not boilerplate, and with the added ones."""

        def kept(wordings: Mapping[str, tuple[str, float]]) -> dict[str, tuple[str, float]]:
            return {
                wording: about
                for wording, about in wordings.items()
                if not any(not own or f" {own} " in f" {wording} " for own in self.not_boilerplate)
            }

        added = {wording: (wording, 0.0) for wording in sorted(self.boilerplate)}
        return Boilerplate(added | kept(learnt.sentences), kept(learnt.endings))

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
        return replace(scores, first=first, after=after, phrase=phrase, whole=whole)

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
                written = " ".join(folded[first : last + 1])
                if {key_of(written), key_of(written.replace(AS_WRITTEN, ""))} & self.wanted:
                    yield first, last + 1


def _opening(text: str) -> str:
    """Short enough to be the same in a plural."""
    return text[:3].partition(" ")[0].partition("'")[0]
