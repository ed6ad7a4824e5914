"""Keeps an index's vocabulary in step with its documents."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import xxhash

from ucphrase_index._base import jsonio
from ucphrase_index._base.arrays import Ints
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.destination import InPlace
from ucphrase_index._catalog.settings import BUILDING, state_key
from ucphrase_index._execution.context import Desk
from ucphrase_index._execution.scheduler import Dealer, Order, StoppedError
from ucphrase_index._execution.slices import Listed, Slicer
from ucphrase_index._execution.spill_file import Parcel
from ucphrase_index._stores.base import listing_of
from ucphrase_index._vocabulary import merging
from ucphrase_index._vocabulary.entries import Ranks, Totals, as_topic, ranked_entries
from ucphrase_index._vocabulary.gathering import Gathered, gather_stored


class VocabularyBuilder:
    """The crew does the work, and must have been told of the same `destination`."""

    def __init__(self, destination: InPlace, dealer: Dealer, rate: float | None = None) -> None:
        """`rate` limits the documents that are read and the entries that are written."""
        self._destination, self._dealer, self._control = destination, dealer, dealer.control
        self._name = destination.settings.vocabulary(destination.index)
        self._labels, self._shelf = destination.settings.labels, dealer.crew.shelf
        self._seconds_each = 1 / rate if rate else 0
        self._page = min(merging.PAGE, max(1, int(rate or merging.PAGE)))
        self._pile: merging.Pile = []
        self.patched: dict[str, int] = {}  # The document counts that `patch` found.
        self.texts = self.new_texts = 0  # The sums that `Gathered` describes.
        self._dated = self._digest = 0

    def add(self, gathered: Gathered) -> None:
        self._pile += [gathered.shelved] if gathered.shelved.rows else []
        self._dated += gathered.dated
        self._digest += gathered.digest
        self.texts += gathered.texts
        self.new_texts += gathered.new_texts

    def add_stored(self) -> None:
        """Add every enrichment that the store holds."""
        self._control.progress.begin("Reading phrases", None)
        slicer = Slicer()
        orders = (
            Order(partial(gather_stored, own), len(own) * self._seconds_each)
            for own in self._enriched(slicer)
        )
        for documents, gathered in self._dealer.each(orders):
            slicer.saw(documents, gathered.characters)
            self.add(gathered)
            self._control.progress.advance(documents)

    def _enriched(self, slicer: Slicer) -> Iterator[list[Listed]]:
        own = self._destination
        return slicer.of(own.store.scan(own.enriched, listing_of(own.vocabulary_view)))

    @property
    def _mark(self) -> str:
        settings = self._destination.settings
        labels = xxhash.xxh3_64_hexdigest(jsonio.dumps(self._labels))
        parts: tuple[Any, ...] = self._name, settings.least_documents, self._digest, labels
        parts += settings.type_names or ()
        terms = self._destination.store.state.version(state_key("terms", self._destination.index))
        return " ".join(map(str, parts)) + (f" {terms.hex()}" if terms else "")

    def _weights(self) -> Mapping[str, float] | None:
        """Each topic's weight, or None if the index has no topics."""
        own = self._destination
        if not own.settings.has_topics:
            return None
        learnt = snapshot.read_terms(own.store, own.index, own.settings)
        return learnt.weights if learnt else {}

    @property
    def trends_mark(self) -> bytes:
        """Changes when anything that the trends are made from does."""
        return f"{self._mark} {self._dated} {self._destination.settings.date_field}".encode()

    def publish(self) -> int | None:
        """Replace the vocabulary, unless it was built from the same evidence. Returns its size."""
        store = self._destination.store
        key, mark = state_key("vocabulary", self._destination.index), self._mark
        if store.state.read(key) != mark.encode() or store.tables.size(self._name) is None:
            store.state.write(key, BUILDING)  # A run that is killed must leave no false mark.
            try:
                self._build()
            except StoppedError:  # The old vocabulary stays.
                return None
            store.state.write(key, mark.encode())
        return store.tables.size(self._name)

    def _build(self) -> None:
        progress, settings = self._control.progress, self._destination.settings
        progress.begin("Adding up phrases", None)
        pages = self._pages(settings.least_documents, self._weights())
        ranks = Ranks(self._shelf.get(page.standings) for page in pages)
        size = sum(page.size for page in pages)
        progress.begin("Building the vocabulary", size, "phrases")
        with self._destination.store.tables.rebuilding(self._name, "vocabulary", size) as draft:
            orders = (
                Order(
                    partial(_fill, draft, page.totals, ranks.take(self._shelf.get(page.standings))),
                    page.size * self._seconds_each,
                )
                for page in pages
            )
            for count in self._dealer.each(orders):
                progress.advance(count)
            if self._control.stop.is_set():
                raise StoppedError

    def _pages(self, min_docs: int, weights: Mapping[str, float] | None) -> list[merging.Page]:
        shelved = self._shelf.put(weights)
        return merging.merged(self._dealer, self._pile, min_docs, shelved, self._page)

    def patch(self) -> int | None:
        """Bring only the phrases that were added up to date, at a cost that follows their number.

        Document counts are exact, and the same documents may be added twice. Occurrences are
        estimated, and a new phrase goes last, until the next `publish`.
        """
        store, settings = self._destination.store, self._destination.settings
        size = store.tables.size(self._name)
        if size is None or not self._digest:
            return size
        selection = self._destination.enriched
        store.state.write(state_key("vocabulary", self._destination.index), b"patched")
        weights, pages = self._weights(), []
        with suppress(StoppedError):
            pages = self._pages(1, weights)
        for page in pages:
            naming = settings.has_topics, self._labels, settings.type_slugs
            entries = list(ranked_entries(self._shelf.get(page.totals), *naming))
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
                if old is None and documents < settings.least_documents:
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


def _fill(draft: str, totals: Parcel[Totals], ranks: Ints, desk: Desk) -> int:
    settings = desk.office.assignment.settings
    naming = settings.has_topics, settings.labels, settings.type_slugs
    desk.office.store.tables.fill(draft, desk.shelf.get(totals).entries(ranks, *naming))
    return len(ranks)
