"""What a worker does with a slice of documents: count their candidates, or tag and write them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from ucphrase_index._base.dates import is_real_date
from ucphrase_index._base.parallel import in_order, text_batches
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog.destination import Item
from ucphrase_index._execution import slices
from ucphrase_index._execution.context import Desk
from ucphrase_index._execution.slices import Listed
from ucphrase_index._execution.spill_file import Parcel
from ucphrase_index._execution.tagging_tasks import Result
from ucphrase_index._pipeline.router import Routed
from ucphrase_index._stores.base import Status
from ucphrase_index._topics.counting import Counts
from ucphrase_index._vocabulary.gathering import Gathered, Gatherer

T = TypeVar("T")
R = TypeVar("R")
Pair = tuple[Item, Result]
BatchCounts = list[tuple[dict[str, Counts], int]]  # Each batch's, and how many have a problem.

_CONFLICT_ROUNDS = 8


class Analysed(NamedTuple):
    """A slice that waits for the snapshot."""

    batches: list[tuple[list[Item], Routed | None]]
    deleted: int


class CountedSlice(NamedTuple):
    documents: int
    characters: int
    counts: Parcel[BatchCounts]
    analysed: Parcel[Analysed] | None


class WrittenSlice(NamedTuple):
    summary: Summary  # It lists every failure.
    characters: int
    gathered: Gathered | None


def count_slice(listed: Sequence[Listed], share: float, keep: bool, desk: Desk) -> CountedSlice:
    """Terms are learnt from a `share` of them. With `keep`, they need not be tagged again."""
    office, counts, kept = desk.office, [], []
    items = office.destination.items(slices.read(office.store, listed, office.view))
    for batch, counted in in_order(
        lambda own: office.tagging.count(_texts(own), office.context, share, keep),
        _batched(items),
        office.tagging.depth,
    ):
        counts.append((counted.counts, sum(bool(item.problem) for item in batch)))
        kept.append((batch, counted.analysis))
    analysed = desk.shelf.put(Analysed(kept, len(listed) - len(items))) if keep else None
    return CountedSlice(len(listed), _characters(items), desk.shelf.put(counts), analysed)


def write_slice(listed: Sequence[Listed], gathers: bool, desk: Desk) -> WrittenSlice:
    """If it `gathers`, the result has the slice's part of the vocabulary."""
    writing = _Writing(desk, gathers)
    items = writing.read(listed)
    return writing.write(writing.tagged(items), _characters(items))


def write_analysed(parcel: Parcel[Analysed], gathers: bool, desk: Desk) -> WrittenSlice:
    office, writing, analysed = desk.office, _Writing(desk, gathers), desk.shelf.get(parcel)

    writing.gone(analysed.deleted)
    done = writing.map(lambda own: office.tagging.finish(own[1], office.context), analysed.batches)
    pairs = (pair for (items, _), results in done for pair in zip(items, results, strict=True))
    return writing.write(pairs, 0)


@dataclass
class _Writing:
    """Settles each document once: written, unchanged, deleted or failed."""

    desk: Desk
    gathers: bool
    summary: Summary = field(default_factory=Summary)

    def __post_init__(self) -> None:
        self._office = office = self.desk.office
        self._destination, self._assignment = office.destination, office.assignment
        self._gatherer = Gatherer(office.assignment.settings.type_slugs) if self.gathers else None

    def read(self, listed: Sequence[Listed]) -> list[Item]:
        documents = slices.read(self._office.store, listed, self._office.view)
        self.gone(len(listed) - len(documents))
        return self._destination.items(documents)

    def map(
        self, submit: Callable[[T], "Future[R]"], batches: Iterable[T]
    ) -> Iterator[tuple[T, R]]:
        return in_order(submit, batches, self._office.tagging.depth)

    def tagged(self, items: Iterable[Item]) -> Iterator[Pair]:
        tagging, context = self._office.tagging, self._office.context
        due = _batched(item for item in items if not self._settled(item, None))
        for batch, results in self.map(lambda b: tagging.enrich(_texts(b), context, True), due):
            yield from zip(batch, results, strict=True)

    def write(self, pairs: Iterable[Pair], characters: int) -> WrittenSlice:
        """A document that someone has edited since it was read is read and tagged again."""
        conflicts = self._send(pairs)
        for _ in range(_CONFLICT_ROUNDS):
            if conflicts:
                conflicts = self._send(self.tagged(self.read(list(map(self._listed, conflicts)))))
        for item in conflicts:
            self._fail(item, "it was edited again each time it was tagged; run again later")
        gathered = self._gatherer.shelved(self.desk.shelf) if self._gatherer else None
        return WrittenSlice(self.summary, characters, gathered)

    def gone(self, count: int = 1) -> None:
        self.summary.deleted += count
        self.summary.documents += count

    def _listed(self, item: Item) -> Listed:
        return *item.ref, item.date, frozenset(self._office.view.facets * item.is_unindexed)

    def _settled(self, item: Item, result: Result | None) -> bool:
        """Settle `item` if it needs no write. Without a `result`, only if it needs no tagging."""
        options = self._assignment.options
        if problem := item.problem or (result.problem if result else None):
            self._fail(item, problem)
            return True
        if block := self._destination.block_on(item.ref):  # Not even --force can write there.
            if not item.is_current or item.stored is None:
                self._fail(item, block)
                return True
        elif (
            not (item.is_current or _still_waits(item, result))
            or options.force
            or item.stored is None
            or (
                (options.rerank or self._assignment.terms_changed)
                and (result is None or self._differs(result.brief, item.stored))
            )
        ):
            return False
        self.summary.unchanged += 1
        self._count(item, item.stored)
        return True

    def _differs(self, new: dict[str, Any], old: dict[str, Any]) -> bool:
        """A ranking that only newer statistics have changed is written only on request."""
        ranked = ["subjects", "keyphrases", "keyphrase_scores"] * self._assignment.options.rerank
        return any(new.get(name, []) != old.get(name, []) for name in ("topics", *ranked)) or (
            set(new["phrases"]) != set(old.get("phrases", ()))
        )

    def _send(self, pairs: Iterable[Pair]) -> list[Item]:
        """Returns those that have been edited."""
        if not (due := [pair for pair in pairs if not self._settled(*pair)]):
            return []
        outcomes, conflicts = self._destination.write([(i, r.data) for i, r in due]), []
        for (item, result), outcome in zip(due, outcomes, strict=True):
            if outcome.status is Status.DONE:
                result.count_in(self.summary)
                self._count(item, result.brief)
            elif outcome.status is Status.CHANGED:
                conflicts.append(replace(item, texts=[]))
            elif outcome.status is Status.GONE:
                self.gone()
            else:
                self._fail(item, self._destination.block_on(item.ref) or outcome.reason)
        return conflicts

    def _fail(self, item: Item, reason: str) -> None:
        self.summary.failures.append(item.ref.failure(reason))
        self.summary.documents += 1
        if item.stored and self._gatherer:  # The facets still count its old enrichment.
            self._gatherer.add(item.stored, item.date)

    def _count(self, item: Item, enrichment: dict[str, Any]) -> None:
        self.summary.undated += bool(self._office.view.date_field) and not is_real_date(item.date)
        self.summary.documents += 1
        if self._gatherer:
            is_new = (item.stored or {}).get("text_hash") != enrichment["text_hash"]
            self._gatherer.add(enrichment, item.date, is_new)


def _still_waits(item: Item, result: Result | None) -> bool:
    """Whether it is stale only until a segmenter is installed, and would be written as it is."""
    if not (result and result.is_unsupported and item.stored) or item.is_unindexed:
        return False
    return all(item.stored.get(name) == result.brief[name] for name in ("recipe", "text_hash"))


def _batched(items: Iterable[Item]) -> Iterator[list[Item]]:
    return text_batches(items, lambda item: item.size)


def _texts(batch: Sequence[Item]) -> list[Any]:
    return [item.texts for item in batch]


def _characters(items: Sequence[Item]) -> int:
    return sum(item.size for item in items)
