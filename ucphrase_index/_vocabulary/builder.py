"""Keeps an index's vocabulary in step with its documents."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
import xxhash

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Ints
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.areas import store_area_labels
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.destination import Destination
from ucphrase_index._catalog.settings import BUILDING, MAX_SMALL_INDEX, state_key
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.scheduler import ScheduledTask, Scheduler, StoppedError
from ucphrase_index._execution.slices import ListedDocument, Slicer
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._stores.base import listing_of
from ucphrase_index._vocabulary import merging
from ucphrase_index._vocabulary.by_month import DatedPhrases, count_by_month
from ucphrase_index._vocabulary.entries import Ranks, Totals, as_topic, ranked_entries
from ucphrase_index._vocabulary.gathering import SliceTally, gather_stored


class VocabularyBuilder:
    """Builds the vocabulary on an executor, which must be configured for the same `destination`."""

    def __init__(
        self, destination: Destination, scheduler: Scheduler, rate: float | None = None
    ) -> None:
        """`rate` limits the documents read, and the entries written, in each second."""
        self._destination, self._scheduler = destination, scheduler
        self._control = scheduler.control
        self._name = destination.settings.vocabulary(destination.index)
        self._labels, self._spill = destination.settings.labels, scheduler.executor.spill
        self._seconds_each = 1 / rate if rate else 0
        self._page = min(merging.PAGE_PHRASES, max(1, int(rate or merging.PAGE_PHRASES)))
        self._tallies: merging.Tallies = []
        self.patched: dict[str, int] = {}  # The document counts that `patch` found.
        self.new_texts = 0  # The sum of the hashes of the texts that had not been enriched before.
        self._text_hashes: list[Ints] = [np.zeros(0, np.uint64)]
        self._dated_phrases: list[SpillHandle[DatedPhrases]] = []
        self._months, self._digest = Counter[str](), 0

    def add(self, tally: SliceTally) -> None:
        self._tallies += [tally.spilled] if tally.spilled.rows else []
        self._dated_phrases.append(tally.dated_phrases)
        self._months.update(tally.months)
        self._digest += tally.digest
        self._text_hashes.append(tally.texts)
        self.new_texts += tally.new_texts

    @property
    def text_hashes(self) -> Ints:
        return np.concatenate(self._text_hashes)

    @property
    def texts(self) -> int:
        """The sum of every document's text hash."""
        return sum(sum(hashes.tolist()) for hashes in self._text_hashes)

    def add_stored(self) -> None:
        """Add every enrichment that the store holds."""
        self._control.progress.begin("Reading phrases", None)
        slicer = Slicer()
        tasks = (
            ScheduledTask(partial(gather_stored, listed), len(listed) * self._seconds_each)
            for listed in self._enriched(slicer)
        )
        for documents, tally in self._scheduler.run(tasks):
            slicer.adapt(documents, tally.characters)
            self.add(tally)
            self._control.progress.advance(documents)

    def _enriched(self, slicer: Slicer) -> Iterator[list[ListedDocument]]:
        destination = self._destination
        return slicer.split(
            destination.store.scan(destination.enriched, listing_of(destination.vocabulary_view))
        )

    @cached_property
    def _min_documents(self) -> int:
        destination = self._destination
        documents = destination.store.count(destination.enriched)
        return destination.settings.min_entry_documents(documents)

    @property
    def _fingerprint(self) -> str:
        settings = self._destination.settings
        rules = xxhash.xxh3_64_hexdigest(jsonio.dumps(settings.rules))
        parts: tuple[Any, ...] = self._name, self._min_documents, self._digest, rules
        parts += settings.type_names or ()
        if self._has_monthly_counts:
            parts += (xxhash.xxh3_64_hexdigest(jsonio.dumps(sorted(self._months.items()))),)
        terms = self._destination.store.state.version(state_key("terms", self._destination.index))
        return " ".join(map(str, parts)) + (f" {terms.hex()}" if terms else "")

    @property
    def _has_monthly_counts(self) -> bool:
        return self._months.total() > MAX_SMALL_INDEX

    def _weights(self) -> Mapping[str, float]:
        """Each topic's weight."""
        destination = self._destination
        learnt = snapshot.read_terms(destination.store, destination.index, destination.settings)
        return learnt.weights if learnt else {}

    def _parents(self, collection: Collection) -> dict[str, str]:
        """Each topic's broader topic, after curation."""
        return {
            closed(key): closed(broader[0])
            for lookup in collection.key_lookups
            for key in map(lookup.rules.stored_key, lookup.learnt.terms.lineages)
            if (broader := lookup.rules.broader(key))
        }

    def _collection(self) -> Collection:
        return Collection.open(self._destination.store, self._destination.index)

    @property
    def trends_fingerprint(self) -> bytes:
        """Changes when anything that the trends are made from does."""
        date_field = self._destination.settings.date_field
        return f"{self._fingerprint} {self._months.total()} {date_field}".encode()

    @property
    def is_published(self) -> bool:
        """Whether the stored vocabulary was built from the same evidence as has been added."""
        store, index = self._destination.store, self._destination.index
        return (
            store.state.read(state_key("vocabulary", index)) == self._fingerprint.encode()
            and store.tables.size(self._name) is not None
            and self._has_monthly_counts == bool(store.state.version(state_key("months", index)))
        )

    def publish(self) -> int | None:
        """Replace the vocabulary, unless it was built from the same evidence. Returns its size."""
        store = self._destination.store
        key, fingerprint = state_key("vocabulary", self._destination.index), self._fingerprint
        if not self.is_published:
            # If the run is killed, the old fingerprint must not remain.
            store.state.write(key, BUILDING)
            try:
                self._build()
            except StoppedError:  # The old vocabulary stays.
                return None
            store.state.write(key, fingerprint.encode())
        return store.tables.size(self._name)

    def _build(self) -> None:
        progress = self._control.progress
        progress.begin("Adding up phrases", None)
        pages = self._pages(self._min_documents, self._weights())
        ranks = Ranks(self._spill.get(page.sort_keys) for page in pages)
        size, collection = sum(page.size for page in pages), self._collection()
        fill = partial(_fill, self._spill.put(self._parents(collection)))
        progress.begin("Building the vocabulary", size, "phrases")
        with self._destination.store.tables.rebuilding(self._name, "vocabulary", size) as draft:
            tasks = (
                ScheduledTask(
                    partial(fill, draft, page.totals, ranks.take(self._spill.get(page.sort_keys))),
                    page.size * self._seconds_each,
                )
                for page in pages
            )
            for count in self._scheduler.run(tasks):
                progress.advance(count)
            if self._control.stop.is_set():
                raise StoppedError
        store_area_labels(collection)
        self._store_monthly_counts([page.totals for page in pages])

    def _store_monthly_counts(self, pages: list[SpillHandle[Totals]]) -> None:
        state, key = self._destination.store.state, state_key("months", self._destination.index)
        if not self._has_monthly_counts:
            state.delete(key)
            return
        task = partial(count_by_month, self._dated_phrases, pages, self._months, self._fingerprint)
        state.write(key, self._scheduler.executor.run_beside_spill(task))

    def prose_counts(self, min_docs: int) -> dict[str, int]:
        """Counts each phrase's documents, ignoring boilerplate and code. Omits rarer phrases."""
        with suppress(StoppedError):
            totals = (self._spill.get(page.totals) for page in self._pages(min_docs, {}))
            return dict(pair for page in totals for pair in page.prose_counts(min_docs))
        return {}

    def _pages(self, min_docs: int, weights: Mapping[str, float]) -> list[merging.Page]:
        spilled = self._spill.put(weights)
        return merging.merged(self._scheduler, self._tallies, min_docs, spilled, self._page)

    def patch(self) -> int | None:
        """Updates only the entries of the tallied phrases, at a cost that follows their number.

        Document counts are exact, and the same documents may be added twice. Occurrences are
        estimated, and a new phrase goes last, until the next `publish`.
        """
        store, settings = self._destination.store, self._destination.settings
        size = store.tables.size(self._name)
        if size is None or not self._digest:
            return size
        selection = self._destination.enriched
        key = state_key("vocabulary", self._destination.index)
        store.state.write(key, b"patched")
        weights, parents, pages = self._weights(), self._parents(self._collection()), []
        with suppress(StoppedError):
            pages = self._pages(1, weights)
        for page in pages:
            naming = self._labels, settings.type_slugs, parents
            entries = list(ranked_entries(self._spill.get(page.totals), *naming))
            phrases = [entry["phrase"] for entry in entries]
            counts = store.counts.of(selection, f"{settings.target}.phrases", phrases)
            topics = (
                store.counts.of(selection, f"{settings.target}.topics", phrases) if weights else {}
            )
            self.patched |= counts
            known = {entry["phrase"]: entry for entry in store.tables.get(self._name, phrases)}
            rows = []
            for entry in entries:
                old = known.get(entry["phrase"])
                documents = counts.get(entry["phrase"], entry["doc_count"])
                if old is None and documents < self._min_documents:
                    continue
                size += old is None
                row = old or {**entry, "rank": size}
                seen = min(filter(None, (row["first_seen"], entry["first_seen"])), default=None)
                count = round(row["count"] * documents / row["doc_count"])
                rows.append(row | {"doc_count": documents, "count": count, "first_seen": seen})
                rows[-1] |= as_topic(row["phrase"], topics.get(row["phrase"], 0), weights)
                if entry["topic_count"]:
                    rows[-1] |= {
                        "area": row.get("area") or entry["area"],
                        "broader": entry["broader"],
                    }
            store.tables.upsert(self._name, rows)
        store.state.write(key, b"patched %d" % self._digest)  # Readers cache by this value.
        return size


def _fill(
    parents: SpillHandle[dict[str, str]],
    draft: str,
    totals: SpillHandle[Totals],
    ranks: Ints,
    worker: WorkerContext,
) -> int:
    settings = worker.job.settings
    naming = settings.labels, settings.type_slugs, worker.spill.get(parents)
    worker.store.tables.fill(draft, worker.spill.get(totals).entries(ranks, *naming))
    return len(ranks)
