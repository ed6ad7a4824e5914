"""Passes over documents: count their candidates, or tag, rank and write them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ucphrase_index._base.control import Control
from ucphrase_index._base.dates import is_real_date
from ucphrase_index._base.options.enriching import RunOptions
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, batches, in_order, text_batches
from ucphrase_index._base.results import Summary
from ucphrase_index._base.spill import Spill
from ucphrase_index._catalog.destination import InPlace, Item
from ucphrase_index._engine.tasks import Context, Counted, Result
from ucphrase_index._engine.workers import Workers
from ucphrase_index._stores.base import Status, View
from ucphrase_index._terms.counting import Counts

T = TypeVar("T")
R = TypeVar("R")
Pair = tuple[Item, Result]
Add = Callable[[int, Counts], None]

_WRITTEN_TOGETHER, _WRITTEN_BYTES, _WRITERS = 384, 4_000_000, 2
_CONFLICT_ROUNDS = 8


class Spool:
    """Analysed batches, waiting on disk for the snapshot."""

    def __init__(self, is_sample: bool) -> None:
        self._batches: Spill[tuple[list[Item], bytes]] = Spill()
        # The documents that it holds, or None if those are all that were selected.
        self.sampled: set[tuple[str, str, str | None]] | None = set() if is_sample else None

    def add(self, items: list[Item], analysed: bytes) -> None:
        self._batches.append((items, analysed))
        if self.sampled is not None:
            self.sampled.update(item.ref.identity for item in items)

    def drain(self) -> Iterator[tuple[list[Item], bytes]]:
        with closing(self._batches):
            yield from self._batches


@dataclass
class Pass:
    """Settles each document once: written, unchanged, deleted or failed."""

    destination: InPlace
    view: View
    workers: Workers
    control: Control
    options: RunOptions
    summary: Summary
    on_enriched: Callable[[dict[str, Any], str | None], None] | None = None
    context: Context | None = None
    terms_changed: bool = False  # So a document that is current by its recipe may not be.

    def count(
        self, items: Iterable[Item], add: Add, spool: Spool | None, share: float = 1.0
    ) -> None:
        """Give `add` each batch's size and counts. Terms are learnt from a `share` of them."""

        def submit(batch: list[Item]) -> "Future[Counted]":
            assert self.context
            return self.workers.count(_texts(batch), self.context, share, spool is not None)

        for batch, (counts, analysed) in self._map(submit, _batched(items)):
            add(sum(not item.problem for item in batch), counts)
            if spool:
                spool.add(batch, analysed)
            self.control.progress.advance(len(batch))

    def write_spooled(self, spool: Spool) -> None:
        def submit(entry: tuple[list[Item], bytes]) -> "Future[list[Result]]":
            assert self.context
            items, analysed = entry
            hashes = [item.text_hash for item in items]
            return self.workers.finish(_texts(items), analysed, hashes, self.context)

        done = self._map(submit, self.control.paced(spool.drain(), None, len))
        self._write(
            pair for (items, _), results in done for pair in zip(items, results, strict=True)
        )

    def tag_and_write(self, items: Iterable[Item]) -> None:
        self._write(self._tagged(items))

    def _map(
        self, submit: Callable[[T], "Future[R]"], batches: Iterable[T]
    ) -> Iterator[tuple[T, R]]:
        return in_order(submit, batches, self.workers.depth)

    def _tagged(self, items: Iterable[Item]) -> Iterator[Pair]:
        due = (item for item in items if not self._settled(item, None))
        for batch, results in self._map(
            lambda b: self.workers.enrich(_texts(b), self.context), _batched(due)
        ):
            yield from zip(batch, results, strict=True)

    def _settled(self, item: Item, result: Result | None) -> bool:
        """Settle `item` if it needs no write. Without a `result`, only if it needs no tagging."""
        if problem := item.problem or (result.problem if result else None):
            self._fail(item, problem)
            return True
        if block := self.destination.block_on(item.ref):  # Not even --force can write there.
            if not item.is_current or item.stored is None:
                self._fail(item, block)
                return True
        elif (
            not item.is_current
            or self.options.force
            or item.stored is None
            or (
                (self.options.rerank or self.terms_changed)
                and (result is None or self._differs(result.brief, item.stored))
            )
        ):
            return False
        self.summary.unchanged += 1
        self._count(item, item.stored)
        return True

    def _differs(self, new: dict[str, Any], old: dict[str, Any]) -> bool:
        """A ranking that only newer statistics have changed is written only on request."""
        ordered = ("topics", *["subjects", "keyphrases", "keyphrase_scores"] * self.options.rerank)
        return any(new.get(name, []) != old.get(name, []) for name in ordered) or (
            set(new["phrases"]) != set(old.get("phrases", ()))
        )

    def _write(self, pairs: Iterable[Pair]) -> None:
        conflicts: list[Item] = []
        for batch, outcomes in self._send(pairs):
            conflicts += self._record(batch, outcomes)
            if len(conflicts) >= BATCH_DOCUMENTS:
                self._resolve(conflicts)
                conflicts = []
        self._resolve(conflicts)

    def _send(self, pairs: Iterable[Pair]) -> Iterator[tuple[list[Pair], Any]]:
        rate = self.options.max_rate
        size = min(_WRITTEN_TOGETHER, max(1, int(rate / 4))) if rate else _WRITTEN_TOGETHER
        due = (pair for pair in pairs if not self._settled(*pair))
        groups: Iterable[list[Pair]] = batches(due, size, _WRITTEN_BYTES, lambda p: len(p[1].data))
        with ThreadPoolExecutor(_WRITERS) as writers:
            yield from in_order(
                lambda batch: writers.submit(
                    self.destination.write, [(i, r.data) for i, r in batch]
                ),
                self.control.paced(groups, rate, len) if rate else groups,
                _WRITERS,
            )

    def _resolve(self, conflicts: list[Item]) -> None:
        """Read again, and tag again, the documents that someone edited since they were read."""
        for _ in range(_CONFLICT_ROUNDS):
            if not conflicts:
                return
            fresh = self.destination.store.fetch([item.ref for item in conflicts], self.view)
            documents = []
            for item, document in zip(conflicts, fresh, strict=True):
                if document is None:
                    self._gone()
                else:  # A read by id can neither format a date nor look in the index.
                    is_unindexed = item.is_unindexed and document.ref == item.ref
                    facets = frozenset(self.view.facets if is_unindexed else ())
                    date = document.date or item.date
                    documents.append(document._replace(date=date, unindexed=facets))
            sent = self._send(self._tagged(self.destination.items(documents)))
            conflicts = [item for batch, outcomes in sent for item in self._record(batch, outcomes)]
        for item in conflicts:
            self._fail(item, "it was edited again each time it was tagged; run again later")

    def _record(self, batch: Sequence[Pair], outcomes: Sequence[Any]) -> list[Item]:
        conflicts = []
        for (item, result), outcome in zip(batch, outcomes, strict=True):
            if outcome.status is Status.DONE:
                self.summary.written += 1
                self.summary.empty += not result.brief["phrases"]
                self.summary.unsupported += result.brief["unsupported"]
                self._count(item, result.brief)
            elif outcome.status is Status.CHANGED:
                conflicts.append(replace(item, texts=[]))
            elif outcome.status is Status.GONE:
                self._gone()
            else:
                self._fail(item, self.destination.block_on(item.ref) or outcome.reason)
        return conflicts

    def _gone(self) -> None:
        self.summary.deleted += 1
        self._advance()

    def _fail(self, item: Item, reason: str) -> None:
        self.control.fail(self.summary, item.ref.failure(reason))
        if item.stored and self.on_enriched:  # The facets still count its old enrichment.
            self.on_enriched(item.stored, item.date)
        self._advance()

    def _count(self, item: Item, enrichment: dict[str, Any]) -> None:
        self.summary.undated += bool(self.view.date_field) and not is_real_date(item.date)
        if self.on_enriched:
            self.on_enriched(enrichment, item.date)
        self._advance()

    def _advance(self) -> None:
        self.summary.documents += 1
        self.control.progress.advance(1)


def _batched(items: Iterable[Item]) -> Iterator[list[Item]]:
    return text_batches(items, lambda item: item.size)


def _texts(batch: Sequence[Item]) -> list[Any]:
    return [item.texts for item in batch]
