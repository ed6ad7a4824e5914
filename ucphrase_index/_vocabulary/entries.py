"""Turns a tally that has all of its phrases' uses into vocabulary entries."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucphrase_index._analysis.folding import fold
from ucphrase_index._base.arrays import Bools, Floats, Ints, runs
from ucphrase_index._vocabulary.tally import (
    AS_TOPIC,
    DOCUMENTS,
    LOGITS,
    OCCURRENCES,
    SET_ASIDE,
    TAGGED,
    UNDATED,
    Tally,
)

Weights = Mapping[str, float]  # Each topic's weight.
SortKeys = NDArray[np.complex128]

_MAX_VARIANTS = 10
# An acronym is the label if it has over this many times the long form's documents.
_ACRONYM_LABEL_RATIO = 2
_MULTIWORD_BOOST = 1.2  # Multiplies the termhood of a term of several words.
_WORD = re.compile(r"[^\s\u2010\u2011/-]+")


class _SpellingCounts(NamedTuple):
    label: str
    acronym: str
    types: str
    occurrences: int
    documents: int


class Totals(NamedTuple):
    """The totals of a sorted range of phrases, with the rows of their spellings."""

    rows: Tally
    # Each array below has one entry for each phrase.
    sizes: Ints  # The phrase's number of rows.
    sums: Ints
    first_seen: Ints
    quality: Floats
    termhood: Floats

    @classmethod
    def of(cls, tally: Tally, min_docs: int, weights: Weights) -> "Totals":
        lines = tally.lines()[0]
        order = sorted(range(len(lines)), key=lines.__getitem__)
        rows = tally.select(np.array(order, np.intp))
        phrases = [lines[n].partition("\t")[0] for n in order]
        starts = np.flatnonzero(np.fromiter(map(ne, phrases, [None, *phrases]), bool))
        sums = np.add.reduceat(rows.sums, starts)
        divisors = sums[:, TAGGED].clip(min=1)
        means, mean = np.unique(sums[:, LOGITS] / divisors / 100, return_inverse=True)
        quality = np.array([round(logit, 3) for logit in means.tolist()])[mean]
        termhood = np.zeros(len(starts))
        for n in np.flatnonzero(sums[:, AS_TOPIC]).tolist():
            as_topics = as_topic(phrases[starts[n]], int(sums[n, AS_TOPIC]), weights)
            termhood[n] = as_topics["termhood"]
        sizes, first = np.diff(starts, append=len(phrases)), rows.first_seen
        totals = cls(rows, sizes, sums, np.minimum.reduceat(first, starts), quality, termhood)
        return totals.select(np.flatnonzero(sums[:, DOCUMENTS] >= min_docs))

    def select(self, chosen: Ints) -> "Totals":
        rows = runs((np.cumsum(self.sizes) - self.sizes)[chosen], self.sizes[chosen])
        return Totals._make([self.rows.select(rows), *(column[chosen] for column in self[1:])])

    def first_days(self, min_docs: int) -> Iterator[tuple[str, str]]:
        """Each phrase that is in `min_docs` documents and has a date, with its earliest."""
        is_chosen = (self.sums[:, DOCUMENTS] >= min_docs) & (self.first_seen != UNDATED)
        days = map(_date, self.first_seen[is_chosen].tolist())
        return zip(self._phrases(is_chosen), days, strict=True)

    def prose_counts(self, min_docs: int) -> Iterator[tuple[str, int]]:
        """Each phrase that is in the prose of `min_docs` documents, with their number."""
        counts = self.sums[:, DOCUMENTS] - self.sums[:, SET_ASIDE]
        is_chosen = counts >= min_docs
        return zip(self._phrases(is_chosen), counts[is_chosen].tolist(), strict=True)

    def _phrases(self, is_chosen: Bools) -> list[str]:
        lines = self.rows.select((np.cumsum(self.sizes) - self.sizes)[is_chosen]).lines()[0]
        return [line.partition("\t")[0] for line in lines]

    def sort_keys(self) -> SortKeys:
        """Returns keys that sort the best first: by termhood, then mean logit, then documents.

        The keys are complex numbers, which NumPy sorts by real and then by imaginary part.
        """
        rest = np.round(self.quality * 1000) * 2.0**36 + self.sums[:, DOCUMENTS]
        return np.asarray(-self.termhood - 1j * rest)

    def entries(
        self,
        ranks: Ints,
        labels: Mapping[str, str],
        types: Mapping[str, str],
        parents: Mapping[str, str],
    ) -> Iterator[dict[str, Any]]:
        """`types` has each type's name by its slug, and `parents` each topic's broader one."""
        lines, spellings = self.rows.lines()
        counts = self.rows.sums[:, [OCCURRENCES, DOCUMENTS]].tolist()
        columns = np.cumsum(self.sizes) - self.sizes, ranks, *self[1:]
        for row, rank, size, sums, day, quality, termhood in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            phrase, parts = lines[row].partition("\t")[0], []
            if size == 1 and not types:  # Most phrases have one spelling.
                label, _, acronym = spellings[row].partition(";")
                variants, acronyms = [label := label or phrase], [acronym] if acronym else []
            else:
                for n in (n for n in range(row, row + size) if counts[n][1]):
                    label, _, acronym = spellings[n].partition(";")
                    slugs = lines[n].partition("\t")[2]
                    parts.append(_SpellingCounts(label or phrase, acronym, slugs, *counts[n]))
                variants = _commonest((part.label, part.occurrences) for part in parts)
                acronyms = _commonest((part.acronym, part.occurrences) for part in parts)
                label = _label(phrase, variants, parts)
            documents, set_aside, occurrences, _, _, topic_count = sums
            entry = {
                "phrase": phrase,
                "label": labels.get(phrase, label),
                "variants": variants,
                "acronyms": acronyms,
                "rank": rank,
                "quality": quality,
                "doc_count": documents,
                "count": occurrences,
                "first_seen": None if day == UNDATED else _date(day),
                "termhood": termhood,
                "topic_count": topic_count,
                "set_aside": set_aside,
            }
            if topic_count:
                main = row + int(self.rows.sums[row : row + size, AS_TOPIC].argmax())
                entry["area"] = lines[main].partition("\t")[2] or None
                entry["broader"] = parents.get(phrase)
            yield entry | _typed(parts, types) if types else entry


class Ranks:
    """Ranks any number of phrases, holding only how many phrases share each sort key."""

    def __init__(self, pages: Iterable[SortKeys]) -> None:
        distinct, counts = np.zeros(0, np.complex128), np.zeros(0, np.int64)
        waiting: list[SortKeys] = []
        for page in chain(pages, [None]):
            waiting += [] if page is None else [page]
            if page is None or sum(map(len, waiting)) > max(200_000, len(distinct)):
                distinct, group = np.unique(
                    np.concatenate([distinct, *waiting]), return_inverse=True
                )
                known, new = group[: len(counts)], group[len(counts) :]
                merged = np.bincount(new, minlength=len(distinct))
                merged[known] += counts
                counts, waiting = merged, []
        self._sort_keys, self._next = distinct, np.cumsum(counts) - counts + 1

    def take(self, page: SortKeys) -> Ints:
        """Returns a page's ranks. Pass the pages in phrase order, which is what breaks ties."""
        group = np.searchsorted(self._sort_keys, page)
        order, ranks = np.argsort(group, kind="stable"), self._next[group]
        ranks[order] += np.arange(len(order)) - np.searchsorted(group[order], group[order])
        np.add.at(self._next, group, 1)
        return ranks


def ranked_entries(
    totals: Totals, labels: Mapping[str, str], types: Mapping[str, str], parents: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    """Returns the entries, best first. All of the phrases must fit in memory."""
    best_first = totals.select(np.argsort(totals.sort_keys(), kind="stable"))
    return best_first.entries(np.arange(len(totals.sizes)) + 1, labels, types, parents)


def as_topic(phrase: str, documents: int, weights: Mapping[str, float]) -> dict[str, Any]:
    """An entry's termhood, from the number of `documents` that have it as a topic."""
    weight = weights.get(phrase, 1.0) ** 0.75 * (_MULTIWORD_BOOST if " " in phrase else 1)
    return {"termhood": round(documents * weight, 2), "topic_count": documents}


def _date(day: int) -> str:
    return f"{day // 10_000:04}-{day // 100 % 100:02}-{day % 100:02}"


def _label(phrase: str, variants: Sequence[str], parts: Sequence[_SpellingCounts]) -> str:
    """The usual spelling of the long form, unless an acronym is the key and better known."""
    if short := {fold(part.acronym) for part in parts if part.acronym}:
        documents: Counter[bool] = Counter()
        for part in parts:
            documents[fold(part.label) in short] += part.documents
        is_short = phrase in short and documents[True] > _ACRONYM_LABEL_RATIO * documents[False]
        variants = [v for v in variants if (fold(v) in short) == is_short] or variants[:1]
    return _usual_spelling(phrase, variants, parts)


def _usual_spelling(phrase: str, variants: Sequence[str], parts: Sequence[_SpellingCounts]) -> str:
    """The commonest of the variants that break into words as most documents do, or as the key does.

    One document's "hierar-chical" thus loses to "hierarchical", however often it is repeated.
    """
    words = {text: len(_WORD.findall(text)) for text in (phrase, *variants)}
    if len(set(words.values())) == 1:
        return variants[0]
    documents: Counter[int] = Counter()
    for part in parts:
        documents[words[part.label] if part.label in variants else -1] += part.documents
    return max(variants, key=lambda text: (documents[words[text]], words[text] == words[phrase]))


def _typed(parts: list[_SpellingCounts], types: Mapping[str, str]) -> dict[str, Any]:
    documents: Counter[str] = Counter()
    for part in parts:
        for slug in part.types.split():
            documents[types[slug]] += part.documents
    ranked = sorted(documents, key=lambda name: (-documents[name], name))
    return {"type": next(iter(ranked), None), "types": {name: documents[name] for name in ranked}}


def _commonest(uses: Iterable[tuple[str, int]]) -> list[str]:
    counts: dict[str, int] = {}
    for text, count in uses:
        if text:
            counts[text] = counts.get(text, 0) + count
    if len(counts) < 2:
        return list(counts)
    return sorted(counts, key=lambda text: (-counts[text], text.swapcase()))[:_MAX_VARIANTS]
