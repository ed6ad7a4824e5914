"""Where enrichments are kept: in the documents themselves, or in a side index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import xxhash

from ucphrase_index import _json
from ucphrase_index._enricher import SCHEMA, is_enrichment
from ucphrase_index._errors import InputError
from ucphrase_index._jobs import preflight
from ucphrase_index._jobs.settings import ORIGIN, Settings
from ucphrase_index._stores.base import (
    Document,
    IndexInfo,
    Outcome,
    Ref,
    Store,
    View,
    is_mapped_date,
)
from ucphrase_index._text.fields import Text, text_hash, texts_of


@dataclass(slots=True)
class Item:
    """A document on its way through a job."""

    ref: Ref
    date: str | None
    texts: list[Text]
    text_hash: str
    stored: dict[str, Any] | None  # Its enrichment so far, perhaps without spans.
    is_current: bool
    problem: str | None = None

    @property
    def size(self) -> int:
        return sum(len(text.value) for text in self.texts)


class InPlace:
    def __init__(
        self, store: Store, index: str, indices: Sequence[IndexInfo], settings: Settings
    ) -> None:
        self.store, self.index, self.indices, self.settings = store, index, indices, settings
        self._recipe = settings.recipe.hash

    def prepare(self) -> None:
        for info in self.indices:
            self.store.prepare(info, self.settings.target, self.settings.nested_spans)

    def items(self, documents: Sequence[Document]) -> list[Item]:
        return [self._item(d, d.source.get(self.settings.target)) for d in documents]

    def write(self, results: Sequence[tuple[Item, bytes]]) -> list[Outcome]:
        return self.store.update(self.settings.target, [(item.ref, data) for item, data in results])

    def prune(self) -> None:
        """Forget the documents that were deleted. In place, they took their enrichment along."""

    def enrichments(self) -> Iterator[list[Document]]:
        """Every document's phrases, evidence and date."""
        target, date_field = self.settings.target, self.settings.date_field
        paths = (f"{target}.phrases", f"{target}.evidence")
        view = View(paths, date_field, is_mapped_date(self.indices, date_field))
        return self.store.scan(preflight.select(self.index, self.indices), view)

    def _item(self, document: Document, stored: Any) -> Item:
        try:
            texts = texts_of(document.source, self.settings.fields)
            if stored and not is_enrichment(stored):
                raise InputError(
                    f"it has a field '{self.settings.target}' of its own; use another --target"
                )
            if stored and stored["schema"] != SCHEMA:
                raise InputError("a newer release enriched it; upgrade ucphrase-index")
        except InputError as error:
            return Item(document.ref, document.date, [], "", None, False, str(error))
        hashed = text_hash(texts)
        is_current = bool(stored) and (stored["recipe"], stored["text_hash"]) == (
            self._recipe,
            hashed,
        )
        return Item(document.ref, document.date, texts, hashed, stored or None, is_current)


class SideIndex(InPlace):
    """Each document's enrichment, with a copy of the text that its spans point into."""

    @property
    def _name(self) -> str:
        return self.settings.dest or ""

    def prepare(self) -> None:
        self.store.create(self._name, {"kind": "side", "source": self.index})
        for info in self.store.describe(self._name):
            self.store.prepare(info, self.settings.target, self.settings.nested_spans)

    def items(self, documents: Sequence[Document]) -> list[Item]:
        target = self.settings.target
        view = View((target, ORIGIN), without=(f"{target}.spans",))
        copies = self.store.fetch([self._side_ref(d.ref) for d in documents], view)
        items = []
        for document, copy in zip(documents, copies, strict=True):
            items.append(self._item(document, copy.source.get(target) if copy else None))
            items[-1].is_current &= (
                copy is not None and copy.source[ORIGIN].get("date") == document.date
            )
        return items

    def write(self, results: Sequence[tuple[Item, bytes]]) -> list[Outcome]:
        records = []
        for item, data in results:
            origin = {"index": item.ref.index_name, "id": item.ref.id, "routing": item.ref.routing}
            copy: dict[str, Any] = {ORIGIN: {**origin, "date": item.date}}
            for field in self.settings.fields:
                values = [text.value for text in item.texts if text.field == field]
                copy[field] = values[0] if len(values) == 1 else values
            body = b"%b,%b:%b}" % (_json.dumps(copy)[:-1], _json.dumps(self.settings.target), data)
            records.append((self._side_ref(item.ref), body))
        return self.store.put(records)

    def prune(self) -> None:
        self.store.refresh(self._name)
        names = {info.name for info in self.indices}
        for page in self._scan(View((ORIGIN,))):
            origins = (copy.source[ORIGIN] for copy in page)
            refs = [Ref(origin["index"], origin["id"], origin.get("routing")) for origin in origins]
            found = iter(
                self.store.fetch([r for r in refs if r.index_name in names], View((ORIGIN,)))
            )
            pairs = zip(page, refs, strict=True)
            self.store.delete(
                [c.ref for c, ref in pairs if ref.index_name not in names or not next(found)]
            )

    def enrichments(self) -> Iterator[list[Document]]:
        target = self.settings.target
        return self._scan(View((f"{target}.phrases", f"{target}.evidence"), f"{ORIGIN}.date"))

    def _scan(self, view: View) -> Iterator[list[Document]]:
        return self.store.scan(preflight.select(self._name, self.store.describe(self._name)), view)

    def _side_ref(self, ref: Ref) -> Ref:
        """The same id where that is sure to be unique."""
        if ref.index_name == self.index and ref.routing is None:
            return Ref(self._name, ref.id)
        return Ref(self._name, xxhash.xxh3_128_hexdigest(_json.dumps(ref[:3])))


def destination(
    store: Store, index: str, indices: Sequence[IndexInfo], settings: Settings
) -> InPlace:
    return (SideIndex if settings.dest else InPlace)(store, index, indices, settings)
