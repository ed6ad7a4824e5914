"""Where enrichments are kept: in the documents themselves, or in a side index."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import xxhash

from ucphrase_index._analysis.fields import Text, characters, text_hash, texts_of, values_at
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.results import SCHEMA, is_enrichment
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.settings import ORIGIN, CleanedError, Settings, SettingsWatch
from ucphrase_index._catalog.target import map_targets
from ucphrase_index._stores.base import (
    BOOKKEEPING,
    Document,
    Guard,
    IndexInfo,
    Outcome,
    Pages,
    Ref,
    Selection,
    Status,
    Store,
    View,
    blocked_reason,
    is_mapped_date,
    listing_of,
    selected_among,
    span_paths,
    target_conflict,
    writable,
)
from ucphrase_index._stores.errors import BlockedError


@dataclass(slots=True)
class Item:
    """A document on its way through a job."""

    ref: Ref
    date: str | None
    texts: list[Text]
    text_hash: str
    stored: dict[str, Any] | None  # The enrichment that it has now, perhaps without spans.
    is_current: bool
    problem: str | None = None
    is_unindexed: bool = False  # Its enrichment is up to date, but no facet counts it.

    @property
    def size(self) -> int:
        return characters(self.texts)


class Destination(ABC):
    """Reads and writes the enrichments of an index's documents, wherever they are kept."""

    def __init__(
        self, store: Store, index: str, indices: Sequence[IndexInfo], settings: Settings
    ) -> None:
        self.store, self.index, self.indices, self.settings = store, index, indices, settings
        self.check_settings_unchanged = SettingsWatch(store, index, settings).check
        self._recipe, self._guard = settings.recipe.hash, Guard(indices, settings.fields)
        self._blocks = {i.name: i.blocked for i in indices if i.blocked and not settings.dest}

    @abstractmethod
    def prepare(self) -> None:
        """Creates or extends the mapping that the enrichments need."""

    @abstractmethod
    def items(self, documents: Sequence[Document]) -> list[Item]:
        """Pairs each of the user's documents with the enrichment that it has now."""

    @property
    @abstractmethod
    def enriched(self) -> Selection:
        """The documents that hold the enrichments."""

    @property
    @abstractmethod
    def vocabulary_view(self) -> View:
        """The fields that the vocabulary is built from, including the date."""

    @abstractmethod
    def _write(self, results: Sequence[tuple[Item, bytes]]) -> list[Outcome]: ...

    @abstractmethod
    def _undo_write(self, refs: Sequence[Ref]) -> None: ...

    @abstractmethod
    def _listing(self, selection: Selection) -> Pages: ...

    def block_on(self, ref: Ref) -> str | None:
        """Returns the reason, if the document's index has a write block."""
        problem = self._blocks.get(ref.index_name)
        return problem and blocked_reason(problem)

    def write(self, results: Sequence[tuple[Item, bytes]]) -> list[Outcome]:
        """Writes the enrichments. Raises if another run has changed the settings.

        `clean` marks the settings before it reads any document. So a batch is either written in
        time for `clean` to see, or is undone here.
        """
        self.check_settings_unchanged()
        outcomes = self._write(results)
        try:
            self.check_settings_unchanged()
        except CleanedError:
            self._undo_write([item.ref for item, _ in results])
            raise
        return outcomes

    @property
    def in_scope(self) -> Selection:
        """The user's documents that are to have an enrichment."""
        return replace(preflight.select(self.index, self.indices), scope=self.settings.scope)

    def holding(self, facet: str, key: str) -> Pages:
        """A listing of the user's documents whose enrichment has `key` in a facet."""
        selection = replace(self.enriched, having=((f"{self.settings.target}.{facet}", key),))
        return self._listing(selection)

    @property
    def _vocabulary_paths(self) -> tuple[str, ...]:
        names = "phrases", "evidence", "topics", "areas", "types", "text_hash"
        return tuple(f"{self.settings.target}.{name}" for name in names)

    def _item(self, document: Document, holder: Mapping[str, Any]) -> Item:
        """`holder` is the source with the enrichment: the document's, or its side index copy's."""
        target = self.settings.target
        stored = holder.get(target)
        try:
            if problem := target_conflict(holder, target):
                raise InputError(problem)
            if stored and stored["schema"] not in range(1, SCHEMA + 1):
                raise InputError("a newer release enriched it; upgrade ucphrase-index")
            texts = texts_of(document.source, self.settings.fields)
        except InputError as error:
            return Item(document.ref, document.date, [], "", None, False, str(error))
        item = Item(document.ref, document.date, texts, text_hash(texts), stored, False)
        if stored and (stored["recipe"], stored["text_hash"]) == (self._recipe, item.text_hash):
            # A reindex can copy an enrichment into a mapping that does not index it.
            unindexed = document.unindexed
            # A blocked index cannot get the bookkeeping fields that its mapping may lack.
            if document.ref.index_name in self._blocks:
                unindexed -= {f"{target}.{name}" for name in BOOKKEEPING}
            item.is_unindexed = any(values_at(holder, path) for path in unindexed)
            curation = self.settings.recipe.curation
            item.is_current = not (
                item.is_unindexed or (curation and curation.is_broken_by(stored))
            )
        return item


class InPlace(Destination):
    """Keeps each enrichment in the target field of the user's document."""

    def prepare(self) -> None:
        map_targets(self.store, self.indices, self.settings)

    def items(self, documents: Sequence[Document]) -> list[Item]:
        return [self._item(document, document.source) for document in documents]

    def _write(self, results: Sequence[tuple[Item, bytes]]) -> list[Outcome]:
        values = [(item.ref, data) for item, data in results]
        outcomes = self.store.update(self.settings.target, values, self._guard)
        pairs = zip(values, outcomes, strict=True)
        if blocks := {
            ref.index_name: o.reason for (ref, _), o in pairs if o.status is Status.BLOCKED
        }:
            # A lifecycle policy blocks one index after another. Stop only if none is left.
            if not writable(preflight.find_indices(self.store, self.index)):
                raise BlockedError("; ".join(f"{name}: {why}" for name, why in blocks.items()))
            self._blocks |= blocks
        return outcomes

    def _undo_write(self, refs: Sequence[Ref]) -> None:
        target = self.settings.target
        found = filter(None, self.store.fetch(refs, View((target,), without=span_paths(target))))
        written = [document.ref for document in found if is_enrichment(document.source.get(target))]
        self.store.unset(target, written, self._guard)

    @property
    def enriched(self) -> Selection:
        return self.in_scope

    def _listing(self, selection: Selection) -> Pages:
        return self.store.scan(selection, listing_of(self.vocabulary_view))

    @property
    def vocabulary_view(self) -> View:
        date_field = self.settings.date_field
        return View(self._vocabulary_paths, date_field, is_mapped_date(self.indices, date_field))


class SideIndex(Destination):
    """Keeps each enrichment in another index, with a copy of the text that its spans point into."""

    @property
    def _name(self) -> str:
        return self.settings.dest or ""

    def prepare(self) -> None:
        self.store.create(self._name, {"kind": "side", "source": self.index})
        map_targets(self.store, self.store.describe(self._name), self.settings)

    def items(self, documents: Sequence[Document]) -> list[Item]:
        target = self.settings.target
        view = View((target, ORIGIN), without=span_paths(target))
        copies = self.store.fetch([self._side_ref(d.ref) for d in documents], view)
        items = []
        for document, copy in zip(documents, copies, strict=True):
            items.append(self._item(document, copy.source if copy else {}))
            items[-1].is_current &= (
                copy is not None and copy.source[ORIGIN].get("date") == document.date
            )
        return items

    def _undo_write(self, refs: Sequence[Ref]) -> None:
        self.store.drop(self._name)  # The write may have created the index again.

    def _write(self, results: Sequence[tuple[Item, bytes]]) -> list[Outcome]:
        records = []
        for item, data in results:
            origin = {"index": item.ref.index_name, "id": item.ref.id, "routing": item.ref.routing}
            copy: dict[str, Any] = {ORIGIN: {**origin, "date": item.date}}
            for field in self.settings.fields:
                values = [text.value for text in item.texts if text.field == field]
                copy[field] = values[0] if len(values) == 1 else values
            body = b"%b,%b:%b}" % (
                jsonio.dumps(copy)[:-1],
                jsonio.dumps(self.settings.target),
                data,
            )
            records.append((self._side_ref(item.ref), body))
        return self.store.put(records)

    def prune(self, refs: Sequence[Ref]) -> None:
        """Deletes each copy in `refs` whose original is gone or out of scope."""
        copies = list(filter(None, self.store.fetch(refs, View((ORIGIN,)))))
        kept = selected_among(self.store, self.in_scope, list(map(_original, copies)))
        self.store.delete([copy.ref for copy in copies if _original(copy).identity not in kept])

    def _listing(self, selection: Selection) -> Pages:
        for page in self.store.scan(selection, View((ORIGIN,), f"{ORIGIN}.date")):
            yield [Document(_original(copy), {}, copy.date) for copy in page]

    @property
    def enriched(self) -> Selection:
        return preflight.select(self._name, self.store.describe(self._name))

    @property
    def vocabulary_view(self) -> View:
        return View(self._vocabulary_paths, f"{ORIGIN}.date")

    def _side_ref(self, ref: Ref) -> Ref:
        """Returns the place of a document's copy, which keeps the id if that must be unique."""
        if ref.index_name == self.index and ref.routing is None:
            return Ref(self._name, ref.id)
        return Ref(self._name, side_id(ref))


def side_id(ref: Ref) -> str:
    return xxhash.xxh3_128_hexdigest(jsonio.dumps(ref.identity))


def _original(copy: Document) -> Ref:
    origin = copy.source[ORIGIN]
    return Ref(origin["index"], origin["id"], origin.get("routing"))


def originals(store: Store, documents: Sequence[Document]) -> list[dict[str, Any]]:
    """Returns each document's source. For a side index's copy, that is the original's if found."""
    if not all(document.source.get(ORIGIN) for document in documents):
        return [document.source for document in documents]
    found = store.fetch(list(map(_original, documents)), View())
    return [(original or copy).source for original, copy in zip(found, documents, strict=True)]


def destination_for(
    store: Store, index: str, indices: Sequence[IndexInfo], settings: Settings
) -> Destination:
    return (SideIndex if settings.dest else InPlace)(store, index, indices, settings)
