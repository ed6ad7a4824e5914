"""Sums the documents' evidence into ranked vocabulary entries, spilling to disk as it goes."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

from ucphrase_index._phrases.evidence import read_entry
from ucphrase_index._text.lexicon import fold

_HELD = 100_000
_MAX_VARIANTS = 10
_PHRASE_TERMHOOD = 1.2  # Against a single word.

_Use = tuple[str, str, str]  # A key, its entry in `evidence`, and its types' slugs.


# A row for each spelling of a phrase, at each spill. Logits are in hundredths, which add up alike
# in any order, and `tagged` counts the occurrences that have one. `spelling` is the label, the
# acronym and the types' slugs. It has the separators of `evidence`, which no word holds.
_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    PRAGMA threads = 2;
    CREATE TABLE parts (
        phrase, spelling, first_seen, documents, set_aside, occurrences, tagged, logits
    );
    CREATE TABLE topics (phrase PRIMARY KEY, termhood) WITHOUT ROWID;
"""
_ADD_PART = "INSERT INTO parts VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?, ?)"  # None is slow to bind.
_RANKED = """
    SELECT * FROM (
        SELECT phrase, quality(sum(logits), sum({divisor})) AS quality, sum(documents) AS documents,
            sum(set_aside), sum(occurrences), min(first_seen),
            group_concat(spelling || ';' || occurrences || ';' || documents, '|')
        FROM parts GROUP BY phrase HAVING sum(documents) >= ?
    ) LEFT JOIN topics USING (phrase)
    ORDER BY termhood DESC, quality DESC, documents DESC, phrase
"""


class _Sums(NamedTuple):
    """A row of `_RANKED`."""

    phrase: str
    quality: float
    documents: int
    set_aside: int
    occurrences: int
    first_seen: str | None
    parts: str
    termhood: float | None


class _Part(NamedTuple):
    label: str
    acronym: str
    types: str
    occurrences: int
    documents: int

    @classmethod
    def read(cls, text: str) -> "_Part":
        label, acronym, types, occurrences, documents = text.split(";")
        return cls(label, acronym, types, int(occurrences), int(documents))


class Tally:
    def __init__(
        self, labels: Mapping[str, str] | None = None, types: Mapping[str, str] | None = None
    ) -> None:
        """`types` has each type's name, by its slug."""
        self._labels, self._types = labels or {}, types or {}
        # Most entries recur to the letter, so they are counted as they are and read later.
        self._held: Counter[_Use] = Counter()
        self._first_seen: dict[str, str] = {}
        self._topics: Counter[str] = Counter()
        # An unnamed database lives in a temporary file that goes when the process does.
        self._disk = sqlite3.connect("", check_same_thread=False)
        self._disk.executescript(_TABLES)
        self._disk.create_function("quality", 2, _quality, deterministic=True)

    def add(
        self,
        phrases: Sequence[str],
        evidence: str,
        date: str | None,
        facets: Mapping[str, Sequence[str]] | None = None,
        topics: Sequence[str] = (),
    ) -> None:
        types_of: dict[str, str] = {}
        for slug, keys in (facets or {}).items():
            for key in keys if slug in self._types else ():
                types_of[key] = f"{types_of.get(key, '')} {slug}"
        types = map(types_of.get, phrases, repeat(""))
        self._held.update(zip(phrases, evidence.split("|"), types, strict=False))
        self._topics.update(topics)
        if date:
            seen = self._first_seen
            seen.update({phrase: date for phrase in phrases if date < seen.get(phrase, "~")})
        if len(self._held) > _HELD:
            self._spill()

    def entries(
        self, min_docs: int = 1, weights: Mapping[str, float] | None = None
    ) -> Iterator[dict[str, Any]]:
        """Best first: by termhood, given the topics' `weights`, and then by mean logit.

        The tally is spent afterwards.
        """
        self._spill()
        try:
            if weights is not None:
                topics = (
                    (phrase, as_topic(phrase, documents, weights)["termhood"])
                    for phrase, documents in self._topics.items()
                )
                self._disk.executemany("INSERT INTO topics VALUES (?, ?)", topics)
            query = _RANKED.format(divisor="occurrences" if weights is None else "tagged")
            for rank, sums in enumerate(map(_Sums._make, self._disk.execute(query, [min_docs])), 1):
                yield self._entry(sums, rank, has_topics=weights is not None)
        finally:
            self._disk.close()

    def _spill(self) -> None:
        sums: dict[tuple[str, str], list[int]] = {}
        read = cache(read_entry)
        for (phrase, entry, types), documents in self._held.items():
            count, logit, label, acronym = read(entry)
            own = sums.setdefault((phrase, f"{label or phrase};{acronym};{types}"), [0, 0, 0, 0, 0])
            own[0] += documents
            own[1] += documents if count < 0 else 0
            own[2] += documents * (abs(count) or 1)
            if logit is not None:
                own[3] += documents * count
                own[4] += documents * count * round(100 * logit)
        seen = self._first_seen
        rows = ((*key, seen.get(key[0], ""), *own) for key, own in sums.items())
        self._disk.executemany(_ADD_PART, rows)
        self._held.clear()
        self._first_seen.clear()

    def _entry(self, sums: _Sums, rank: int, has_topics: bool) -> dict[str, Any]:
        label, acronym, _ = sums.parts.split(";", 2)
        has_several = "|" in sums.parts
        parts = list(map(_Part.read, sums.parts.split("|"))) if has_several or self._types else []
        variants, acronyms = [label], [acronym] if acronym else []
        if has_several:
            variants = _commonest((part.label, part.occurrences) for part in parts)
            acronyms = _commonest((part.acronym, part.occurrences) for part in parts)
            label = variants[0]
            if acronyms and has_topics:
                label = _label(sums.phrase, variants, acronyms)
        entry = {
            "phrase": sums.phrase,
            "label": self._labels.get(sums.phrase, label),
            "variants": variants,
            "acronyms": acronyms,
            "rank": rank,
            "quality": sums.quality,
            "doc_count": sums.documents,
            "count": sums.occurrences,
            "first_seen": sums.first_seen,
        }
        if has_topics:
            entry["termhood"] = sums.termhood or 0.0
            entry["topic_count"] = self._topics.get(sums.phrase, 0)
            entry["set_aside"] = sums.set_aside
        return entry | _typed(parts, self._types) if self._types else entry


def _quality(logits: int, occurrences: int) -> float:
    return round(logits / (occurrences or 1) / 100, 3)


def as_topic(phrase: str, documents: int, weights: Mapping[str, float]) -> dict[str, Any]:
    """An entry's termhood, from the number of `documents` that have it as a topic."""
    weight = weights.get(phrase, 1.0) ** 0.75 * (_PHRASE_TERMHOOD if " " in phrase else 1)
    return {"termhood": round(documents * weight, 2), "topic_count": documents}


def _label(phrase: str, variants: Sequence[str], acronyms: Sequence[str]) -> str:
    """The commonest spelling of the acronym if that is the key, and otherwise of the long form."""
    short = set(map(fold, acronyms))
    return next((v for v in variants if (fold(v) in short) == (phrase in short)), variants[0])


def _typed(parts: list[_Part], types: Mapping[str, str]) -> dict[str, Any]:
    documents: Counter[str] = Counter()
    for part in parts:
        documents.update({types[slug]: part.documents for slug in part.types.split()})
    ranked = sorted(documents, key=lambda name: (-documents[name], name))
    return {"type": next(iter(ranked), None), "types": {name: documents[name] for name in ranked}}


def _commonest(uses: Iterable[tuple[str, int]]) -> list[str]:
    counts: dict[str, int] = {}
    for text, count in uses:
        if text:
            counts[text] = counts.get(text, 0) + count
    return sorted(counts, key=lambda text: (-counts[text], text.swapcase()))[:_MAX_VARIANTS]
