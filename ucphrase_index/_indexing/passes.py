"""The tasks of a job. Each takes one slice of documents, and counts them or writes them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ucphrase_index._base.dates import is_real_date
from ucphrase_index._base.parallel import in_order, text_batches
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog.destination import Item
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.slices import ListedDocument, read_slice
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._execution.tagging_tasks import TaggingResult
from ucphrase_index._pipeline.router import Routed
from ucphrase_index._stores.base import Status
from ucphrase_index._topics.counting import BatchCounts
from ucphrase_index._vocabulary.gathering import SliceTally, TallyCollector

TaggedItem = tuple[Item, TaggingResult]
# For each batch: its counts by language, and how many of its documents could not be read.
SliceCounts = list[tuple[dict[str, BatchCounts], int]]

_BATCHES_AHEAD = 6  # Batches that are queued for tagging before a result is awaited.
_MAX_CONFLICT_ROUNDS = 8  # How often a document that keeps being edited is tagged again.


class AnalysedSlice(NamedTuple):
    """A slice that has been tagged, and needs only the snapshot to become enrichments."""

    batches: list[tuple[list[Item], Routed | None]]
    deleted: int  # The listed documents that were gone when the slice was read.


class CountedSlice(NamedTuple):
    documents: int
    characters: int
    counts: SpillHandle[SliceCounts]
    analysed: SpillHandle[AnalysedSlice] | None


class WrittenSlice(NamedTuple):
    summary: Summary  # `failures` lists every failure, and `failed` does not count them yet.
    characters: int
    tally: SliceTally | None
    written: list[tuple[Any, ...]]  # The identities of the documents that were written.


def count_slice(
    listed: Sequence[ListedDocument], share: float, keep: bool, worker: WorkerContext
) -> CountedSlice:
    """Count the slice's candidates. `share` and `keep` are as for `tagging_tasks.count`."""
    items = worker.destination.items(read_slice(worker.store, listed, worker.view))
    counts, analyses = [], []
    for batch, counted in in_order(
        lambda batch: worker.count(_texts(batch), worker.tagging_config, share, keep),
        _batched(items),
        _BATCHES_AHEAD,
    ):
        counts.append((counted.counts, sum(bool(item.problem) for item in batch)))
        analyses.append((batch, counted.analysis))
    analysed = worker.spill.put(AnalysedSlice(analyses, len(listed) - len(items))) if keep else None
    return CountedSlice(len(listed), _characters(items), worker.spill.put(counts), analysed)


def write_slice(
    listed: Sequence[ListedDocument], with_tally: bool, worker: WorkerContext
) -> WrittenSlice:
    """Read the slice, tag the documents that are new or stale, and write their enrichments."""
    writer = _SliceWriter(worker, with_tally)
    items = writer.read(listed)
    return writer.write(writer.tag(items), _characters(items))


def write_analysed(
    kept: SpillHandle[AnalysedSlice], with_tally: bool, worker: WorkerContext
) -> WrittenSlice:
    """As `write_slice`, for a slice that the counting pass has already read and tagged."""
    writer, analysed = _SliceWriter(worker, with_tally), worker.spill.get(kept)
    writer.count_deleted(analysed.deleted)
    finished = in_order(
        lambda batch: worker.finish(batch[1], worker.tagging_config),
        analysed.batches,
        _BATCHES_AHEAD,
    )
    tagged = (pair for (items, _), results in finished for pair in zip(items, results, strict=True))
    return writer.write(tagged, 0)


class _SliceWriter:
    """Counts each document of a slice exactly once: as written, unchanged, deleted or failed."""

    def __init__(self, worker: WorkerContext, with_tally: bool) -> None:
        self._worker, self._destination, self._job = worker, worker.destination, worker.job
        self._collector = TallyCollector(self._job.settings.type_slugs) if with_tally else None
        self._summary, self._written = Summary(), list[tuple[Any, ...]]()

    def read(self, listed: Sequence[ListedDocument]) -> list[Item]:
        documents = read_slice(self._worker.store, listed, self._worker.view)
        self.count_deleted(len(listed) - len(documents))
        return self._destination.items(documents)

    def tag(self, items: Iterable[Item]) -> Iterator[TaggedItem]:
        """The items that may need a write, with their new enrichments."""
        worker, due = (
            self._worker,
            (item for item in items if not self._counts_as_skipped(item, None)),
        )
        for batch, results in in_order(
            lambda batch: worker.enrich(_texts(batch), worker.tagging_config, with_fields=True),
            _batched(due),
            _BATCHES_AHEAD,
        ):
            yield from zip(batch, results, strict=True)

    def write(self, tagged: Iterable[TaggedItem], characters: int) -> WrittenSlice:
        """A document that someone has edited since it was read is read and tagged again."""
        conflicts = self._send(tagged)
        for _ in range(_MAX_CONFLICT_ROUNDS):
            if conflicts:
                conflicts = self._send(self.tag(self.read(list(map(self._as_listed, conflicts)))))
        for item in conflicts:
            self._count_failed(item, "it was edited again each time it was tagged; run again later")
        tally = self._collector.finish(self._worker.spill) if self._collector else None
        return WrittenSlice(self._summary, characters, tally, self._written)

    def count_deleted(self, count: int) -> None:
        self._summary.deleted += count
        self._summary.documents += count

    def _as_listed(self, item: Item) -> ListedDocument:
        return (
            *item.ref,
            item.date,
            frozenset(self._worker.view.facets if item.is_unindexed else ()),
        )

    def _counts_as_skipped(self, item: Item, result: TaggingResult | None) -> bool:
        """If `item` is not to be written, count it as failed or unchanged and return True.

        `result` is its new enrichment, or None if it has not been tagged yet.
        """
        block = self._destination.block_on(item.ref)
        problem = item.problem or (result and result.problem) or (not item.is_current and block)
        if problem:
            self._count_failed(item, problem)
            return True
        # Not even --force can write to an index that has a write block.
        if item.stored is None or (not block and self._needs_write(item, result)):
            return False
        self._summary.unchanged += 1
        self._count_done(item, item.stored)
        return True

    def _needs_write(self, item: Item, result: TaggingResult | None) -> bool:
        options, old = self._job.options, item.stored or {}
        if options.force or not (item.is_current or _still_lacks_segmenter(item, result)):
            return True
        if not (options.rerank or self._job.pending):
            return False
        if result is None:  # Only its new enrichment can tell.
            return True
        # New statistics reorder many documents' keyphrases, which only --rerank is meant to write.
        compared = ["topics", "areas", "types"]
        if not self._job.pending.isdisjoint(result.fields["phrases"]):
            compared += ["keyphrases", "evidence"]  # A rule may have changed its rank or its spans.
        if options.rerank:
            compared += ["subjects", "keyphrases", "keyphrase_scores"]
        if any(result.fields.get(name, []) != old.get(name, []) for name in compared):
            return True
        return set(result.fields["phrases"]) != set(old.get("phrases", ()))

    def _send(self, tagged: Iterable[TaggedItem]) -> list[Item]:
        """Write the enrichments. Returns the items that were edited after they were read."""
        if not (
            due := [
                (item, result)
                for item, result in tagged
                if not self._counts_as_skipped(item, result)
            ]
        ):
            return []
        outcomes = self._destination.write([(item, result.data) for item, result in due])
        conflicts = []
        for (item, result), outcome in zip(due, outcomes, strict=True):
            if outcome.status is Status.DONE:
                result.count_in(self._summary)
                self._written.append(item.ref.identity)
                self._count_done(item, result.fields)
            elif outcome.status is Status.CHANGED:
                conflicts.append(replace(item, texts=[]))
            elif outcome.status is Status.GONE:
                self.count_deleted(1)
            else:
                self._count_failed(item, self._destination.block_on(item.ref) or outcome.reason)
        return conflicts

    def _count_failed(self, item: Item, reason: str) -> None:
        self._summary.failures.append(item.ref.failure(reason))
        self._summary.documents += 1
        if item.stored and self._collector:  # The facets still count its old enrichment.
            self._collector.add(item.stored, item.date)

    def _count_done(self, item: Item, enrichment: dict[str, Any]) -> None:
        self._summary.documents += 1
        if self._worker.view.date_field and not is_real_date(item.date):
            self._summary.undated += 1
        if self._collector:
            is_new = (item.stored or {}).get("text_hash") != enrichment["text_hash"]
            self._collector.add(enrichment, item.date, is_new)


def _still_lacks_segmenter(item: Item, result: TaggingResult | None) -> bool:
    """Without the `cjk` extra, a Chinese document stays stale, but writing it again is no use."""
    if not (result and result.is_unsupported and item.stored) or item.is_unindexed:
        return False
    return all(item.stored.get(name) == result.fields[name] for name in ("recipe", "text_hash"))


def _batched(items: Iterable[Item]) -> Iterator[list[Item]]:
    return text_batches(items, lambda item: item.size)


def _texts(batch: Sequence[Item]) -> list[Any]:
    return [item.texts for item in batch]


def _characters(items: Sequence[Item]) -> int:
    return sum(item.size for item in items)
