"""Lays the owner's rules over the learnt terms and areas.

Topics and areas are first chosen as if there were no rules. Only then are values removed, renamed
and added, so a rule cannot move any value that it does not name.
"""

from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._topics.table import Term, Terms
from ucphrase_index._topics.uses import TopicMentions

_cache: WeakKeyDictionary[Terms, "CuratedTerms"] = WeakKeyDictionary()


def curated(learnt: Terms, curation: Curation | None, spellings: Spellings) -> "CuratedTerms":
    """`CuratedTerms` with a cache, as they are needed for every batch."""
    curation, known = curation or Curation(), _cache.get(learnt)
    if known is None or known.curation != curation:
        known = _cache[learnt] = CuratedTerms(learnt, curation, spellings)
    return known


class CuratedTerms:
    """It keeps no reference to the learnt terms, so that the cache lets go of both together."""

    def __init__(self, learnt: Terms, curation: Curation, spellings: Spellings) -> None:
        self.curation, self._learnt_lineages = curation, learnt.lineages
        self._renamed: dict[str, str] = {}  # From a learnt key to the one that documents store.
        self._absorbed: set[str] = set()  # The learnt keys that are merged into another term.
        self._hidden = set(curation.hide)
        # The terms that `phrases` counts, or None if they are the learnt ones.
        self.counted: Terms | None = None
        # The kept and merged phrases that were not learnt as topics. A minor one must be prominent.
        self.added, self._added_keys = Terms(), list[str]()
        if curation.changes_phrases:
            self._apply_phrase_rules(learnt, spellings)
        numbers = learnt.numbers(sorted(curation.hide), spellings).tolist()
        self._hidden |= {self.stored_key(learnt.keys[n]) for n in numbers if n >= 0}

    def stored_key(self, learnt_key: str) -> str:
        return self._renamed.get(learnt_key, learnt_key)

    def is_hidden(self, stored_key: str) -> bool:
        return stored_key in self._hidden

    def broader(self, stored_key: str) -> list[str]:
        """The stored keys of a topic's parent, grandparent and so on, less the hidden ones."""
        line = [stored_key]
        while (parent := self._parents.get(line[-1])) and parent not in line:
            line.append(parent)
        return [key for key in line[1:] if key not in self._hidden]

    def topics(self, learnt: Sequence[list[str]], added: TopicMentions | None) -> list[list[str]]:
        """Applies the rules to each document's `learnt` topics. `added` mentions `self.added`."""
        if not (self._renamed or self._hidden or added):
            return list(learnt)
        topics = [list(map(self.stored_key, keys)) for keys in learnt]
        if added:
            is_enough = added.is_prominent | ~self.added.columns["is_minor"][added.term]
            pairs = zip(added.document[is_enough], added.term[is_enough], strict=True)
            for document, number in pairs:
                topics[document].append(self._added_keys[number])
        return [
            [
                key
                for key in dict.fromkeys(k for topic in keys for k in (topic, *self.broader(topic)))
                if key not in self._hidden
            ]
            for keys in topics
        ]

    @cached_property
    def _parents(self) -> dict[str, str]:
        """Each topic's parent, by stored keys. A merged topic takes its target's place."""
        parents = {}
        for key, lineage in self._learnt_lineages.items():
            if key not in self._absorbed:
                stored = self.stored_key(key)
                others = (other for other in map(self.stored_key, lineage) if other != stored)
                parents[stored] = next(others, "")
        for key in sorted(parents):  # Merging a topic into its grandchild would make a circle.
            line = [key]
            while (parent := parents.get(line[-1])) and parent not in line:
                line.append(parent)
            if parent == key:
                parents[key] = ""
        return parents

    def _apply_phrase_rules(self, learnt: Terms, spellings: Spellings) -> None:
        curation, terms = self.curation, {term.keys[0]: term for term in learnt}
        targets = sorted(curation.wanted - curation.merge.keys())
        named = [*targets, *sorted(curation.merge)]
        variants: dict[str, list[str]] = {}  # The keys of each target.
        added: dict[str, Term] = {}
        for key, number in zip(named, learnt.numbers(named, spellings).tolist(), strict=True):
            target = curation.merge.get(key, key)
            term = terms.pop(learnt.keys[number], None) if number >= 0 else None
            if term:
                self._renamed[term.keys[0]] = target
                self._absorbed |= {term.keys[0]} if key != target else set()
            elif number >= 0 and self._renamed[learnt.keys[number]] == target:
                variants[target].append(key)
                continue
            elif number >= 0:  # Two rules name variants of one term, and so divide it.
                other = variants[self._renamed[learnt.keys[number]]]
                other[1:] = [
                    k for k in other[1:] if spellings.signature(k) != spellings.signature(key)
                ]
            keys = list(dict.fromkeys([key, *(term.keys if term else ())]))
            variants.setdefault(target, [target]).extend(keys)
            is_kept = key in curation.keep
            if not (term and term.weight) or (is_kept and term.is_minor):
                added[key] = Term(keys, is_minor=not is_kept and " " not in key)
        for key, term in list(terms.items()):
            if not all(map(curation.resolve, term.keys)):
                self._hidden.add(key)
                del terms[key]
        self._hidden |= curation.block
        wanted = [Term(keys) for key, keys in variants.items() if key not in curation.block]
        self.counted = Terms().with_terms([*terms.values(), *wanted], spellings)
        self.added = Terms().with_terms(list(added.values()), spellings)
        self._added_keys = [curation.merge.get(key, key) for key in self.added.keys]
