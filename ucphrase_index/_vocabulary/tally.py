"""Sums the documents' evidence into ranked vocabulary entries, spilling to disk as it goes."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio
from ucphrase_index._phrases.evidence import read_entry
from ucphrase_index._text.lexicon import fold

_HELD = 100_000
_MAX_VARIANTS = 10
_PHRASE_TERMHOOD = 1.2  # Against a single word.

_Use = tuple[str, str, str]  # A key, its entry in `evidence`, and its types' slugs.


class _Part(NamedTuple):
    """A row of the table `parts`: the sums for one spelling of a phrase."""

    phrase: str
    label: str
    acronym: str
    documents: int
    set_aside: int
    occurrences: int
    tagged: int  # The occurrences that have a logit.
    logits: int  # In hundredths, which add up alike in any order.
    first_seen: str | None
    types: str  # Their slugs, joined by spaces.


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
        self._disk.executescript(
            f"""
            PRAGMA journal_mode = OFF;
            PRAGMA temp_store = FILE;
            CREATE TABLE parts ({", ".join(_Part._fields)});
            CREATE TABLE entries (termhood, quality, documents, phrase, body);
            """
        )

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
            parts = map(_Part._make, self._disk.execute("SELECT * FROM parts ORDER BY phrase"))
            entries = (
                self._entry(list(own), weights) for _, own in groupby(parts, attrgetter("phrase"))
            )
            self._disk.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?, ?)",
                (
                    (
                        e.get("termhood", 0),
                        e["quality"],
                        e["doc_count"],
                        e["phrase"],
                        jsonio.dumps(e),
                    )
                    for e in entries
                    if e["doc_count"] >= min_docs
                ),
            )
            order = "termhood DESC, quality DESC, documents DESC, phrase"
            ranked = self._disk.execute(f"SELECT body FROM entries ORDER BY {order}")
            for rank, (body,) in enumerate(ranked, 1):
                entry = jsonio.loads(body)
                entry["rank"] = rank
                entry["label"] = self._labels.get(entry["phrase"], entry["label"])
                yield entry
        finally:
            self._disk.close()

    def _spill(self) -> None:
        sums: dict[tuple[str, str, str, str], list[int]] = {}
        for (phrase, entry, types), documents in self._held.items():
            count, logit, label, acronym = read_entry(entry)
            own = sums.setdefault((phrase, label or phrase, acronym, types), [0, 0, 0, 0, 0])
            own[0] += documents
            own[1] += 0 if count else documents
            own[2] += documents * (count or 1)
            if logit is not None:
                own[3] += documents * count
                own[4] += documents * count * round(100 * logit)
        rows = (
            (phrase, label, acronym, *own, self._first_seen.get(phrase), types)
            for (phrase, label, acronym, types), own in sums.items()
        )
        self._disk.executemany(f"INSERT INTO parts VALUES ({', '.join('?' * 10)})", rows)
        self._held.clear()
        self._first_seen.clear()

    def _entry(self, parts: list[_Part], weights: Mapping[str, float] | None) -> dict[str, Any]:
        """One phrase's entry, with a rank of zero."""
        phrase, label, acronym, documents, aside, count, tagged, logits, first_seen, _ = parts[0]
        variants, acronyms = [label], [acronym] if acronym else []
        if len(parts) > 1:
            documents, aside, count, tagged, logits = map(sum, [*zip(*parts, strict=True)][3:8])
            first_seen = min((part.first_seen for part in parts if part.first_seen), default=None)
            variants = _commonest((part.label, part.occurrences) for part in parts)
            acronyms = _commonest((part.acronym, part.occurrences) for part in parts)
            label = variants[0]
            if acronyms and weights is not None:
                label = _label(phrase, variants, acronyms)
        return {
            "phrase": phrase,
            "label": label,
            "variants": variants,
            "acronyms": acronyms,
            "rank": 0,
            **(
                {}
                if weights is None
                else {**as_topic(phrase, self._topics.get(phrase, 0), weights), "set_aside": aside}
            ),
            "quality": round(logits / ((count if weights is None else tagged) or 1) / 100, 3),
            "doc_count": documents,
            "count": count,
            "first_seen": first_seen,
            **(_typed(parts, self._types) if self._types else {}),
        }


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
    counts: Counter[str] = Counter()
    for text, count in uses:
        if text:
            counts[text] += count
    return sorted(counts, key=lambda text: (-counts[text], text.swapcase()))[:_MAX_VARIANTS]
