"""Soft labels for the spans that hold a function word or a number, and for names."""

from typing import NamedTuple

import numpy as np

from scripts.shipped.annotation import NAME, Annotated
from scripts.shipped.usage import Usage
from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._base.arrays import Floats
from ucphrase_index._phrases.names import capitalised_plurals

PLAUSIBLE = 0.3  # A span that needs more evidence: see `_phrases/linked.py`.
_NAMED = frozenset("ORG GPE LOC FAC PRODUCT EVENT WORK_OF_ART LAW PERSON".split())


class Roles(NamedTuple):
    """How likely each word is to play each part in a noun phrase."""

    noun: Floats
    inner: Floats  # A noun or an adjective.
    leading: Floats  # One that belongs to the phrase that it opens.
    from_left: Floats  # The word before it is of the same phrase.
    to_right: Floats  # It goes on the phrase of the word before. There is one entry more.


class LinkedSpans:
    def __init__(self, source: Annotated, usage: Usage, roles: Roles) -> None:
        words = source.sample.words
        self._source, self._usage, self._roles, self._words = source, usage, roles, words
        self._folded, self._content = words.folded(), words.has(kind.CONTENT)
        self._own = [words.table.singles[number] for number in words.written.tolist()]
        self._capital = words.has(kind.CAPITAL)
        self._entities = set()
        for first, after, label in source.entities:
            inside = first + np.flatnonzero(self._content[first:after])
            if label in _NAMED and len(inside) and self._capital[inside].all():
                self._entities.add((int(inside[0]), int(inside[-1]) + 1))

    def judge(self, i: int, j: int) -> tuple[float, float]:
        """How likely the words from `i` up to `j` are a whole phrase, and one at all."""
        noun, inner, leading, from_left, to_right = self._roles
        folded, capital = self._folded, self._capital
        joints = [k for k in range(i, j) if not self._content[k]]
        link, left, right = " ".join(folded[k] for k in joints), joints[0], joints[-1] + 1
        is_entity = (i, j) in self._entities and "'s" not in link
        is_entity &= link != "and" or j - i > 3  # Two names in a row are too often taken for one.
        if right - left != len(joints):
            return (0.85, 0.85) if is_entity else (0.0, 0.0)
        alone = (1 - from_left[i]) * (1 - to_right[j])
        sides = inner[i:left].prod() * inner[right : j - 1].prod()
        sides *= (noun[j - 1] if right < j else 1) * (1 if link == "and" else noun[left - 1])
        is_capitalised = capital[[i, left - 1, j - 1]].all()
        named = self._source.tags[[left - 1, j - 1], NAME].mean() * sides * is_capitalised
        if is_entity:
            return 0.92, 0.92
        if link in ("&", "v.", "vs."):
            return named * alone * 0.8, PLAUSIBLE * named
        if link == "and" and self._is_one_body(i, left, j):
            return 0.9 * sides * alone, 0.9 * sides
        if link == "and":
            return 0.0, self._coordination(i, left, right, j) * sides
        is_eponym = link == "'s" and capital[left - 1] and self._own[right] in self._usage.eponyms
        is_kind = folded[left - 1] in self._usage.labels and len(link) < 3 and link[0].isdigit()
        if is_eponym or (is_kind and right < j):
            return 0.92 * sides * leading[i] * alone, 0.92 * sides * leading[i]
        whole = named * alone * {"of": 0.8, "of the": 0.7, "for": 0.4, "on": 0.3}.get(link, 0)
        if link not in ("of", "of the", "'s") and not self._words.flags[left] & kind.NUMBER:
            return whole, whole
        says_little = self._usage.before_of.get(self._own[left - 1], 0) > 0.5
        is_bare = link == "of" and j - i == 3 and self._own[j - 1] == folded[j - 1]
        bare = is_bare * (not says_little) * sides * alone * 0.75
        return whole, max(bare, PLAUSIBLE * sides * leading[i] * (1 - 0.6 * says_little))

    def _is_one_body(self, i: int, left: int, j: int) -> bool:
        """As in "the Parks and Gardens Trust", whose first word is no name when it stands alone."""
        words, folded, inside = self._words, self._folded, np.arange(i, j)
        has_capitals = (self._capital[inside] == self._content[inside]).all()
        is_prose = (words.read[inside] == words.written[inside]).all()
        is_common = self._usage.casing.share(folded[left - 1]) < 0.8
        has_head = j - left > 2 and self._usage.casing.share(folded[j - 1]) < 0.9
        return bool(folded[i - 1] == "the" and has_capitals and is_prose and is_common and has_head)

    def _coordination(self, i: int, left: int, right: int, j: int) -> float:
        """Two words that share a noun, as in "head and neck cancer", or that stand as a pair."""
        roles, heads = self._roles, self._source.heads
        if left - i > 1:
            return 0.0
        opens = 1 - roles.from_left[i]
        if j - right == 1:
            return float(0.7 * PLAUSIBLE * opens * roles.noun[i] * (1 - roles.to_right[j]))
        is_shared = heads[right] == i and right < heads[i]
        is_singular = self._own[i] == self._folded[i]
        return float(PLAUSIBLE * opens * (1.4 if is_shared else 0.8 * is_singular))


def name_labels(source: Annotated, usage: Usage) -> Floats:
    """For each capitalised plural: is it a name, and not a common noun with a capital?"""
    words, casing = source.sample.words, usage.casing
    folded, kinds = words.folded(), np.full(len(words), "", object)
    for first, after, label in source.entities:
        kinds[first:after] = label
    names = np.zeros(len(words))
    for n in np.flatnonzero(capitalised_plurals(words)).tolist():
        word, singular = folded[n], words.table.singles[words.written[n]]
        follows = not words.opens[n] and words.flags[n - 1] & kind.CONTENT
        if follows and words.table.flags[words.written[n - 1]] & kind.CAPITAL:
            plural, single = f"{folded[n - 1]} {word}", f"{folded[n - 1]} {singular}"
            others = casing.lower[plural] + casing.lower[single] + casing.capital[single]
            is_common = others > 0.3 * casing.capital[plural]
            # "Graph Networks (GNs)" has a plural acronym.
            following = [words.table.spellings[w] for w in words.written[n + 1 : n + 3]]
            is_common |= following[:1] == ["("] and following[-1].endswith("s")
            is_heading = kinds[n] in ("WORK_OF_ART", "") or words.read[n] != words.written[n]
            is_research = source.sample.source in ("computational linguistics", "ten sciences")
            doubt = 0.25 if is_heading or (is_research and kinds[n] != "PERSON") else 0.95
            names[n] = doubt * (not is_common and kinds[n] != "NORP")
        elif kinds[n] == "PERSON" and words.read[n] == words.written[n]:
            names[n] = 0.9
        elif words.read[n] == words.written[n] and kinds[n] != "NORP":
            is_own = casing.capital[word] > 2 * casing.capital[singular]
            names[n] = is_own * min(0.95, 3 * casing.share(word))
    return names
