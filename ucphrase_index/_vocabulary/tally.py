"""Sums the documents' evidence into ranked vocabulary entries, spilling to disk as it goes."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio
from ucphrase_index._phrases.evidence import read_evidence

_HELD = 50_000
_MAX_VARIANTS = 10


@dataclass(slots=True)
class _Sums:
    documents: int
    occurrences: int
    logits: int  # In hundredths, which add up alike in any order.
    first_seen: str | None


class _Part(NamedTuple):
    """A row of the table `parts`: the sums for one spelling of a phrase."""

    phrase: str
    label: str
    acronym: str
    documents: int
    occurrences: int
    logits: int
    first_seen: str | None
    types: str  # Their slugs, joined by spaces.


class Tally:
    def __init__(
        self, labels: Mapping[str, str] | None = None, types: Mapping[str, str] | None = None
    ) -> None:
        """`types` has each type's name, by its slug."""
        self._labels, self._types = labels or {}, types or {}
        self._held: dict[tuple[str, str, str, tuple[str, ...]], _Sums] = {}
        # An unnamed database lives in a temporary file that goes when the process does.
        self._disk = sqlite3.connect("", check_same_thread=False)
        self._disk.executescript(
            """
            PRAGMA journal_mode = OFF;
            PRAGMA temp_store = FILE;
            CREATE TABLE parts (
                phrase, label, acronym, documents, occurrences, logits, first_seen, types);
            CREATE TABLE entries (quality, documents, phrase, body);
            """
        )

    def add(
        self,
        phrases: Sequence[str],
        evidence: str,
        date: str | None,
        facets: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        held = self._held
        types_of: dict[str, tuple[str, ...]] = {}
        for slug, keys in (facets or {}).items():
            for key in keys if slug in self._types else ():
                types_of[key] = (*types_of.get(key, ()), slug)
        for phrase, count, logit, label, acronym in read_evidence(phrases, evidence):
            logits = count * round(100 * logit)
            names = phrase, label, acronym, types_of.get(phrase, ())
            if sums := held.get(names):
                sums.documents += 1
                sums.occurrences += count
                sums.logits += logits
                if date and (not sums.first_seen or date < sums.first_seen):
                    sums.first_seen = date
            else:
                held[names] = _Sums(1, count, logits, date)
        if len(held) > _HELD:
            self._spill()

    def entries(self, min_docs: int = 1) -> Iterator[dict[str, Any]]:
        """Best first, by mean logit. The tally is spent afterwards."""
        self._spill()
        try:
            parts = map(_Part._make, self._disk.execute("SELECT * FROM parts ORDER BY phrase"))
            entries = (
                _entry(list(own), self._types) for _, own in groupby(parts, attrgetter("phrase"))
            )
            self._disk.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?)",
                (
                    (entry["quality"], entry["doc_count"], entry["phrase"], jsonio.dumps(entry))
                    for entry in entries
                    if entry["doc_count"] >= min_docs
                ),
            )
            ranked = "SELECT body FROM entries ORDER BY quality DESC, documents DESC, phrase"
            for rank, (body,) in enumerate(self._disk.execute(ranked), 1):
                entry = jsonio.loads(body)
                entry["rank"] = rank
                entry["label"] = self._labels.get(entry["phrase"], entry["label"])
                yield entry
        finally:
            self._disk.close()

    def _spill(self) -> None:
        rows = (
            (*names, s.documents, s.occurrences, s.logits, s.first_seen, " ".join(slugs))
            for (*names, slugs), s in self._held.items()
        )
        self._disk.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._held.clear()


def _entry(parts: list[_Part], types: Mapping[str, str]) -> dict[str, Any]:
    """One phrase's entry, with a rank of zero."""
    phrase, label, acronym, documents, count, logits, first_seen, _ = parts[0]
    variants, acronyms = [label], [acronym] if acronym else []
    if len(parts) > 1:
        documents = sum(part.documents for part in parts)
        count = sum(part.occurrences for part in parts)
        logits = sum(part.logits for part in parts)
        first_seen = min((part.first_seen for part in parts if part.first_seen), default=None)
        variants = _commonest((part.label, part.occurrences) for part in parts)
        acronyms = _commonest((part.acronym, part.occurrences) for part in parts)
    return {
        "phrase": phrase,
        "label": variants[0],
        "variants": variants,
        "acronyms": acronyms,
        "rank": 0,
        "quality": round(logits / count / 100, 3),
        "doc_count": documents,
        "count": count,
        "first_seen": first_seen,
        **(_typed(parts, types) if types else {}),
    }


def _typed(parts: list[_Part], types: Mapping[str, str]) -> dict[str, Any]:
    documents: Counter[str] = Counter()
    for part in parts:
        documents.update({types[slug]: part.documents for slug in part.types.split()})
    ranked = sorted(documents, key=lambda name: (-documents[name], name))
    return {"type": next(iter(ranked), None), "types": {name: documents[name] for name in ranked}}


def _commonest(uses: Iterable[tuple[str, int]]) -> list[str]:
    counts: Counter[str] = Counter()
    for text, count in uses:
        if text:
            counts[text] += count
    return sorted(counts, key=lambda text: (-counts[text], text.swapcase()))[:_MAX_VARIANTS]
