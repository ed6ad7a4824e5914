"""Sums the documents' evidence, in columns, so that any number of tallies can be added up."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, pairwise, repeat
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases.evidence import read_entry

# The columns of `Tally.sums`. Logits are in hundredths, which add up alike in any order, and
# `TAGGED` counts the occurrences that have one.
DOCUMENTS, SET_ASIDE, OCCURRENCES, TAGGED, LOGITS, AS_TOPIC = COLUMNS = range(6)
UNDATED = 99_999_999
_AS_TOPIC = "topic"  # Stands in for an entry of `evidence`, none of which is a bare word.


class Use(NamedTuple):
    """What the vocabulary needs of one document."""

    phrases: Sequence[str]
    evidence: str
    date: str | None = None
    facets: Mapping[str, Sequence[str]] | None = None  # Each type's keys, by its slug.
    topics: Sequence[str] = ()


class Tally(NamedTuple):
    """A row for each spelling of each phrase."""

    phrases: list[str]
    # Its label unless that is the phrase, its acronym, and its types' slugs. They are joined by
    # a separator of `evidence`, which no word holds.
    spellings: list[str]
    sums: Ints
    first_seen: Ints  # As 20261231.

    @classmethod
    def of(cls, uses: Sequence[Use]) -> "Tally":
        phrases: list[str] = []
        entries: list[str] = []
        ends = [0]
        for use in uses:
            own = use.evidence.split("|")[: len(use.phrases)]
            if use.facets:
                own = _with_types(use.phrases, own, use.facets)
            phrases += use.phrases[: len(own)]
            phrases += use.topics
            entries += own
            entries += repeat(_AS_TOPIC, len(use.topics))
            ends.append(len(entries))
        # Most entries recur to the letter, so each is read once.
        distinct, entry = _numbered(entries)
        read = list(map(_read, distinct))
        spellings, spelling = _numbered([own for own, _ in read])
        sums = np.array([own for _, own in read], np.int64).reshape(-1, len(COLUMNS))
        days = [int(use.date.replace("-", "")) if use.date else UNDATED for use in uses]
        first_seen = np.repeat(np.array(days, np.int32), np.diff(ends))
        first_seen[sums[entry, AS_TOPIC] > 0] = UNDATED
        return _summed(_numbered(phrases), (spellings, spelling[entry]), sums[entry], first_seen)

    @classmethod
    def total(cls, tallies: Sequence["Tally"]) -> "Tally":
        phrases, spellings, sums, first_seen = zip(*tallies, strict=True)
        texts = (_numbered(list(chain.from_iterable(own))) for own in (phrases, spellings))
        return _summed(next(texts), next(texts), np.concatenate(sums), np.concatenate(first_seen))

    def select(self, rows: Ints) -> "Tally":
        texts = (list(map(own.__getitem__, rows.tolist())) for own in self[:2])
        return Tally(next(texts), next(texts), self.sums[rows], self.first_seen[rows])

    def sorted(self) -> "Tally":
        order = sorted(range(len(self.phrases)), key=self.phrases.__getitem__)
        return self.select(np.array(order, np.intp))

    def cut(self, cuts: Sequence[str]) -> Iterator["Tally"]:
        """The phrases before the first of the sorted `cuts`, those before the second, and so on."""
        part = np.fromiter(map(partial(bisect_right, cuts), self.phrases), np.intp)
        order = np.argsort(part, kind="stable")
        edges = np.searchsorted(part[order], range(len(cuts) + 2))
        return (self.select(order[low:high]) for low, high in pairwise(edges))


def _with_types(
    phrases: Sequence[str], entries: Sequence[str], facets: Mapping[str, Sequence[str]]
) -> list[str]:
    types: dict[str, str] = {}
    for slug, keys in facets.items():
        for key in keys:
            types[key] = f"{types.get(key, '|')} {slug}"
    return list(map(str.__add__, entries, map(types.get, phrases, repeat(""))))


def _read(typed_entry: str) -> tuple[str, tuple[int, ...]]:
    """Its spelling, and what it adds to the sums."""
    if typed_entry == _AS_TOPIC:
        return ";;", (0, 0, 0, 0, 0, 1)
    entry, _, types = typed_entry.partition("|")
    uses, logit, label, acronym = read_entry(entry)
    tagged = (0, 0) if logit is None else (uses, uses * round(100 * logit))
    return f"{label};{acronym};{types}", (1, uses < 0, abs(uses) or 1, *tagged, 0)


def _numbered(texts: list[str]) -> tuple[list[str], Ints]:
    """The distinct texts, and each one's position among them."""
    firsts: dict[str, int] = {}
    first = np.fromiter(map(firsts.setdefault, texts, count()), np.intp, len(texts))
    return list(firsts), (np.cumsum(first == np.arange(len(first))) - 1)[first]


def _summed(
    phrases: tuple[list[str], Ints], spellings: tuple[list[str], Ints], sums: Ints, first_seen: Ints
) -> Tally:
    pairs = phrases[1] * len(spellings[0]) + spellings[1]
    order = np.argsort(pairs)
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    texts = (
        list(map(own.__getitem__, at[order[starts]].tolist())) for own, at in (phrases, spellings)
    )
    added, first = (
        np.add.reduceat(sums[order], starts),
        np.minimum.reduceat(first_seen[order], starts),
    )
    return Tally(next(texts), next(texts), added, first)
