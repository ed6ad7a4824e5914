"""Sums the documents' evidence into ranked vocabulary entries, spilling to disk as it goes."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._phrases.evidence import read_evidence

_HELD = 50_000
_MAX_VARIANTS = 10


class Tally:
    def __init__(
        self, labels: Mapping[str, str] | None = None, types: Mapping[str, str] | None = None
    ) -> None:
        """`types` has each type's name, by its slug."""
        self._labels, self._types = labels or {}, types or {}
        self._held: dict[tuple[str, str, str, tuple[str, ...]], list[Any]] = {}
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
            # Whole hundredths add up alike in any order.
            logits = count * round(100 * logit)
            names = phrase, label, acronym, types_of.get(phrase, ())
            if known := held.get(names):
                known[0] += 1
                known[1] += count
                known[2] += logits
                if date and (not known[3] or date < known[3]):
                    known[3] = date
            else:
                held[names] = [1, count, logits, date]
        if len(held) > _HELD:
            self._spill()

    def entries(self, min_docs: int = 1) -> Iterator[dict[str, Any]]:
        """Best first, by mean logit. The tally is spent afterwards."""
        self._spill()
        try:
            parts = self._disk.execute("SELECT * FROM parts ORDER BY phrase")
            entries = (_entry(list(rows), self._types) for _, rows in groupby(parts, itemgetter(0)))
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
                entry["rank"], entry["label"] = (
                    rank,
                    self._labels.get(entry["phrase"], entry["label"]),
                )
                yield entry
        finally:
            self._disk.close()

    def _spill(self) -> None:
        rows = ((*names[:3], *sums, " ".join(names[3])) for names, sums in self._held.items())
        self._disk.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._held.clear()


def _entry(rows: list[Any], types: Mapping[str, str]) -> dict[str, Any]:
    if len(rows) == 1:
        phrase, label, acronym, documents, count, logits, first_seen, _ = rows[0]
        variants, acronyms = [label], [acronym] if acronym else []
    else:
        phrase = rows[0][0]
        documents, count, logits = (sum(map(itemgetter(column), rows)) for column in (3, 4, 5))
        first_seen = min(filter(None, map(itemgetter(6), rows)), default=None)
        variants, acronyms = _commonest(rows, 1), _commonest(rows, 2)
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
        **(_typed(rows, types) if types else {}),
    }


def _typed(rows: list[Any], types: Mapping[str, str]) -> dict[str, Any]:
    documents: Counter[str] = Counter()
    for row in rows:
        documents.update({types[slug]: row[3] for slug in row[7].split()})
    ranked = sorted(documents, key=lambda name: (-documents[name], name))
    return {"type": next(iter(ranked), None), "types": {name: documents[name] for name in ranked}}


def _commonest(rows: list[Any], column: int) -> list[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        if row[column]:
            counts[row[column]] += row[4]
    return sorted(counts, key=lambda text: (-counts[text], text.swapcase()))[:_MAX_VARIANTS]
