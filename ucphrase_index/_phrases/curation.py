"""A user's curation rules, by phrase key, and how they change what is found in a text."""

import fnmatch
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._analysis.folding import AS_WRITTEN
from ucphrase_index._analysis.words import Words
from ucphrase_index._phrases.spans import Scores

# These fields are stored only if they hold a rule.
_OPTIONAL_FIELDS = ("patterns", "boilerplate", "not_boilerplate", "hide", "area_merge")
_KEPT_LOGIT = 6.0  # The logit given to a phrase that curation keeps or merges.
_KEPT_GAIN = 100.0  # Times its length squared, such a phrase's score against overlapping spans.


@dataclass(frozen=True)
class Curation:
    """The rules of a curation file, with their phrases turned into keys."""

    block: frozenset[str] = frozenset()  # Keys that are never stored.
    keep: frozenset[str] = frozenset()  # Keys that are found even if the tagger misses them.
    merge: Mapping[str, str] = field(default_factory=dict)  # From a variant to the preferred key.
    # The label to show for a key. Labels change the vocabulary, but no document.
    labels: Mapping[str, str] = field(default_factory=dict)
    patterns: frozenset[str] = frozenset()  # Keys to block, with wildcards.
    boilerplate: frozenset[str] = frozenset()  # Wordings that are always boilerplate.
    # Wordings that never are. An empty one stands for all.
    not_boilerplate: frozenset[str] = frozenset()
    hide: frozenset[str] = frozenset()  # Keys that are taken out of `topics` or `areas` only.
    area_merge: Mapping[str, str] = field(default_factory=dict)  # From one area's key to another.
    # Each rule's action, phrase and target as typed, so that other languages can make their own
    # keys.
    written: tuple[tuple[str, str, str], ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            k: sorted(v) if isinstance(v, frozenset) else dict(sorted(v.items()))
            for k, v in asdict(self).items()
            if k != "written" and (v or k not in _OPTIONAL_FIELDS)
        } | ({"written": list(map(list, self.written))} if self.written else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Curation":
        values: dict[str, Any] = {
            k: frozenset(v) if isinstance(v, list | tuple) else v
            for k, v in data.items()
            if k != "written"
        }
        return cls(**values, written=tuple(map(tuple, data.get("written", ()))))

    @property
    def changes_phrases(self) -> bool:
        """Whether any rule changes which phrases are found in a text, or their keys."""
        return bool(self.block or self.keep or self.merge or self.patterns)

    def for_learning(self) -> "Curation":
        """Only the rules about boilerplate, which alone may shape what is learnt."""
        return Curation(boilerplate=self.boilerplate, not_boilerplate=self.not_boilerplate)

    def areas(self, learnt: Sequence[str]) -> list[str]:
        """A document's areas, after the rules that merge or hide them."""
        merged = dict.fromkeys(self.area_merge.get(key, key) for key in learnt)
        return [key for key in merged if key not in self.hide]

    def is_broken_by(self, enrichment: Mapping[str, Any]) -> bool:
        """Whether a stored enrichment has a value that a rule removes."""
        if enrichment.get("language") in segmenting.LANGUAGES:
            return False  # Its keys are stored without the spaces that the rules have.
        topics, areas = enrichment.get("topics") or [], enrichment.get("areas") or []
        keys = chain(enrichment.get("phrases") or (), topics, *enrichment.get("types", {}).values())
        is_allowed = all(map(self.resolve, keys)) if self.patterns else self.block.isdisjoint(keys)
        return not (is_allowed and self.hide.isdisjoint(topics) and self.areas(areas) == areas)

    @cached_property
    def wanted(self) -> frozenset[str]:
        """The keys that are found wherever they occur, whatever the tagger says."""
        return frozenset((*self.keep, *self.merge, *self.merge.values())) - self.block

    def resolve(self, key: str) -> str | None:
        """The key under which `key` is stored, or None if it is blocked."""
        preferred = self.merge.get(key, key)
        if self.patterns and preferred not in self.wanted and self._pattern.match(preferred):
            return None
        return None if preferred in self.block else preferred

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, sorted(self.patterns))))

    def overruling(self, learnt: Boilerplate) -> Boilerplate:
        """The `learnt` boilerplate, with the user's wordings added and exemptions removed."""

        def kept(wordings: Mapping[str, tuple[str, float]]) -> dict[str, tuple[str, float]]:
            return {
                wording: example_and_share
                for wording, example_and_share in wordings.items()
                if not any(
                    not exempt or f" {exempt} " in f" {wording} " for exempt in self.not_boilerplate
                )
            }

        added = {wording: (wording, 0.0) for wording in sorted(self.boilerplate)}
        return Boilerplate(added | kept(learnt.sentences), kept(learnt.endings))

    def applied_to(self, scores: Scores, words: Words, folded: list[str]) -> Scores:
        """Give each occurrence of a wanted phrase a high score, adding its span if need be."""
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
    def _max_words_by_prefix(self) -> dict[str, int]:
        """By its first letters, the most words that a wanted phrase can have in a text."""
        max_words: dict[str, int] = {}
        for key in self.wanted:
            if " " in key:
                start = _prefix(key)
                max_words[start] = max(max_words.get(start, 0), 1 + key.count(" ") + key.count("'"))
        return max_words

    def _occurrences(self, words: Words, folded: list[str]) -> Iterator[tuple[int, int]]:
        """The word ranges whose key is that of a wanted phrase."""
        if not self._max_words_by_prefix:
            return
        key_of, opens = words.table.lexicon.key, words.opens.tolist()
        for first, word in enumerate(folded):
            for last in range(
                first + 1, min(len(folded), first + self._max_words_by_prefix.get(_prefix(word), 0))
            ):
                if opens[last]:
                    break
                written = " ".join(folded[first : last + 1])
                if {key_of(written), key_of(written.replace(AS_WRITTEN, ""))} & self.wanted:
                    yield first, last + 1


def _prefix(text: str) -> str:
    """The first letters of the first word: few enough to be the same in singular and plural."""
    return text[:3].partition(" ")[0].partition("'")[0]
