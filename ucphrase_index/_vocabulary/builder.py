"""Keeps an index's vocabulary in step with its documents."""

from collections.abc import Iterator, Mapping
from typing import Any

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.control import Control
from ucphrase_index._base.dates import is_real_date
from ucphrase_index._base.parallel import batches, read_ahead
from ucphrase_index._catalog import preflight, snapshot
from ucphrase_index._catalog.destination import InPlace
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._vocabulary.tally import Tally, as_topic


class _StoppedError(Exception):
    """Abandons a build, so that the old vocabulary stays."""


class VocabularyBuilder:
    def __init__(self, destination: InPlace, control: Control) -> None:
        self._destination, self._control = destination, control
        self._name = destination.settings.vocabulary(destination.index)
        self._labels = destination.settings.labels
        self._tally = Tally(self._labels, destination.settings.type_slugs)
        self.patched: dict[str, int] = {}  # The document counts that `patch` found.
        self._dated = 0
        self._digest = 0  # A sum, so that the documents' order does not matter.

    def add(self, enrichment: Mapping[str, Any], date: str | None) -> None:
        phrases, evidence = enrichment.get("phrases"), enrichment.get("evidence")
        date = date if is_real_date(date) else None
        self._dated += date is not None
        if phrases and isinstance(evidence, str):
            facets = {k: v for k, v in sorted((enrichment.get("types") or {}).items()) if v}
            topics = enrichment.get("topics") or []
            self._tally.add(phrases, evidence, date, facets, topics)
            parts = [phrases, evidence, date, *facets.items(), *topics]
            self._digest += xxhash.xxh3_64_intdigest(jsonio.dumps(parts))

    def add_stored(self) -> None:
        """Add every enrichment that the store holds."""
        self._control.progress.begin("Reading phrases", None)
        for page in self._control.paced(read_ahead([self._destination.enrichments()]), None, len):
            for document in page:
                if isinstance(
                    stored := document.source.get(self._destination.settings.target), dict
                ):
                    self.add(stored, document.date)
            self._control.progress.advance(len(page))

    @property
    def _mark(self) -> str:
        settings = self._destination.settings
        labels = xxhash.xxh3_64_hexdigest(jsonio.dumps(self._labels))
        parts = self._name, settings.min_docs, self._digest, labels, *(settings.type_names or ())
        terms = self._destination.store.state.version(state_key("terms", self._destination.index))
        return " ".join(map(str, parts)) + (f" {terms.hex()}" if terms else "")

    def _weights(self) -> Mapping[str, float] | None:
        """Each topic's weight, or None if the index has no topics."""
        own = self._destination
        if not own.settings.has_topics:
            return None
        learnt = snapshot.read_terms(own.store, own.index, own.settings)
        return learnt.terms.weights if learnt else {}

    @property
    def trends_mark(self) -> bytes:
        """Changes when anything that the trends are made from does."""
        return f"{self._mark} {self._dated} {self._destination.settings.date_field}".encode()

    def publish(self, rate: float | None = None) -> int | None:
        """Replace the vocabulary, unless it was built from the same evidence. Returns its size."""
        store, min_docs = self._destination.store, self._destination.settings.min_docs
        key, mark = state_key("vocabulary", self._destination.index), self._mark
        if store.state.read(key) != mark.encode() or store.tables.size(self._name) is None:
            store.state.write(key, b"building")  # A run that is killed must leave no false mark.
            self._control.progress.begin("Building the vocabulary", None, "phrases")
            try:
                store.tables.replace(self._name, "vocabulary", self._rows(min_docs, rate))
            except _StoppedError:
                return None
            store.state.write(key, mark.encode())
        return store.tables.size(self._name)

    def patch(self) -> int | None:
        """Bring only the phrases that were added up to date, at a cost that follows their number.

        Document counts are exact, and the same documents may be added twice. Occurrences are
        estimated, and a new phrase goes last, until the next `publish`.
        """
        store, settings = self._destination.store, self._destination.settings
        size, name = store.tables.size(self._name), settings.dest or self._destination.index
        if size is None or not self._digest:
            return size
        selection = preflight.select(name, preflight.find_indices(store, name))
        store.state.write(state_key("vocabulary", self._destination.index), b"patched")
        weights = self._weights()
        for entries in batches(self._tally.entries(1, weights), 2000):
            phrases = [entry["phrase"] for entry in entries]
            counts = store.counts.of(selection, f"{settings.target}.phrases", phrases)
            topics = (
                store.counts.of(selection, f"{settings.target}.topics", phrases) if weights else {}
            )
            self.patched |= counts
            known = {entry["phrase"]: entry for entry in store.tables.get(self._name, phrases)}
            rows = []
            for entry in entries:
                old, documents = (
                    known.get(entry["phrase"]),
                    counts.get(entry["phrase"], entry["doc_count"]),
                )
                if old is None and documents < settings.min_docs:
                    continue
                size += old is None
                row = old or {**entry, "rank": size}
                seen = min(filter(None, (row["first_seen"], entry["first_seen"])), default=None)
                count = round(row["count"] * documents / row["doc_count"])
                rows.append(row | {"doc_count": documents, "count": count, "first_seen": seen})
                if weights is not None:
                    rows[-1] |= as_topic(row["phrase"], topics.get(row["phrase"], 0), weights)
            store.tables.upsert(self._name, rows)
        return size

    def _rows(self, min_docs: int, rate: float | None) -> Iterator[dict[str, Any]]:
        for part in self._control.paced(
            batches(self._tally.entries(min_docs, self._weights()), 1000), rate, len
        ):
            yield from part
            self._control.progress.advance(len(part))
        if self._control.stop.is_set():
            raise _StoppedError
