"""Gathers one slice's part of the vocabulary, from documents as they are written or as stored."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.dates import is_real_date
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.slices import ListedDocument, read_slice
from ucphrase_index._execution.spill_file import SpillFile, SpillHandle
from ucphrase_index._trends.periods import MONTH
from ucphrase_index._vocabulary.by_month import DatedPhrases
from ucphrase_index._vocabulary.tally import Tally, Use


class SpilledTally(NamedTuple):
    tally: SpillHandle[Tally]
    rows: int

    @classmethod
    def of(cls, tally: Tally, spill: SpillFile) -> "SpilledTally":
        return cls(spill.put(tally), len(tally.sizes))


class SliceTally(NamedTuple):
    spilled: SpilledTally
    dated_phrases: SpillHandle[DatedPhrases]
    months: Counter[str]  # The number of documents with a plausible date, in each month.
    digest: int  # The sum of a hash of each document's evidence, so that order does not matter.
    characters: int
    texts: Ints  # The hash of each document's text.
    new_texts: int  # The sum of those hashes, for text that had not been enriched before.


class TallyCollector:
    def __init__(self, types: Container[str]) -> None:
        """`types` has the slugs of the index's types."""
        self._types, self._uses, self._months = types, list[Use](), Counter[str]()
        self._digest = self._characters = self._new_texts = 0
        self._texts: list[int] = []

    def add(self, enrichment: Mapping[str, Any], date: str | None, is_new: bool = False) -> None:
        text = xxhash.xxh3_64_intdigest(str(enrichment.get("text_hash")).encode())
        self._texts.append(text)
        self._new_texts += text if is_new else 0
        phrases, evidence = enrichment.get("phrases"), enrichment.get("evidence")
        date = date if is_real_date(date) else None
        if date:
            self._months[date[:MONTH]] += 1
        if phrases and isinstance(evidence, str):
            facets = {k: v for k, v in sorted((enrichment.get("types") or {}).items()) if v}
            topics = enrichment.get("topics") or []
            known = {slug: keys for slug, keys in facets.items() if slug in self._types}
            area = next(iter(enrichment.get("areas") or ()), "")
            self._uses.append(Use(phrases, evidence, date, known, topics, area))
            parts = jsonio.dumps([phrases, evidence, date, *facets.items(), *topics, area])
            self._digest += xxhash.xxh3_64_intdigest(parts)
            self._characters += len(parts)

    def finish(self, spill: SpillFile) -> SliceTally:
        spilled = SpilledTally.of(Tally.of(self._uses), spill)
        sums = self._digest, self._characters, np.array(self._texts, np.uint64), self._new_texts
        return SliceTally(spilled, spill.put(DatedPhrases.of(self._uses)), self._months, *sums)


def gather_stored(
    listed: Sequence[ListedDocument], worker: WorkerContext
) -> tuple[int, SliceTally]:
    """Tallies a slice's stored enrichments. Returns the slice's size and the tally."""
    destination = worker.destination
    collector, view = TallyCollector(destination.settings.type_slugs), destination.vocabulary_view
    for document in read_slice(destination.store, listed, view):
        if isinstance(stored := document.source.get(destination.settings.target), dict):
            collector.add(stored, document.date)
    return len(listed), collector.finish(worker.spill)
