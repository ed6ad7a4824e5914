"""A job: the checked plan for one index, an executor, and the two passes over its documents."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

from ucphrase_index._base.control import KEPT_FAILURES, Control
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._base.options.enriching import EnrichOptions, Hardware, RunOptions
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, batches
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.changes import IndexChange, change_since
from ucphrase_index._catalog.destination import destination_for
from ucphrase_index._catalog.plan import Plan, check_plan, make_plan
from ucphrase_index._catalog.remembering import remember
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._execution.context import JobConfig
from ucphrase_index._execution.executor import Executor
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._execution.ray_executor import RayExecutor
from ucphrase_index._execution.scheduler import ScheduledTask, Scheduler, StoppedError
from ucphrase_index._execution.slices import MAX_SLICE_DOCUMENTS, Slicer
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._indexing.passes import (
    AnalysedSlice,
    SliceCounts,
    WrittenSlice,
    count_slice,
    write_analysed,
    write_slice,
)
from ucphrase_index._pipeline.device_placement import needs_torch
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._stores.base import Document, Mentioning, Pages, Selection, Store, listing_of
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._vocabulary.builder import VocabularyBuilder

# Under --max-rate, this many reads or vocabulary entries count as one write of a document.
_READS_PER_WRITE = 10
# A large index is listed by parallel requests, each for about this many documents.
_DOCUMENTS_PER_READER = 200_000
_MAX_READERS = 4
_KEYS_PER_QUERY = 10
# A transformer on a CPU gets slices of this many documents, so that Ctrl-C need not wait long.
_SLOW_SLICE_DOCUMENTS = 48
# A document that a run writes twice counts once, if it is among this many that were written first.
_MAX_REMEMBERED_WRITES = 100_000
_SUMMED_FIELDS = ("documents", "written", "unchanged", "deleted", "empty", "unsupported", "undated")


@dataclass
class FirstPass:
    """What the counting pass has left in the spill file."""

    counts: list[SpillHandle[SliceCounts]] = field(default_factory=list)
    # The size and the handle of each slice whose analysis was kept for the writing pass.
    analysed: list[tuple[int, SpillHandle[AnalysedSlice]]] = field(default_factory=list)
    # The identities of the documents in those slices. None means every selected document.
    sampled: set[tuple[Any, ...]] | None = None


class Job:
    """Runs the counting and writing passes, and keeps its workers from one to the next.

    In those passes, this process only lists the documents and adds up the workers' results.
    """

    def __init__(self, store: Store, plan: Plan, options: EnrichOptions, control: Control) -> None:
        self.store, self.control = store, control
        self.options, self.hardware = part_of(options, RunOptions), part_of(options, Hardware)
        self.set_plan(plan)
        self.snapshot: Snapshot | None = None  # What the writing pass enriches with.
        # Whether the present run has checked every term of that snapshot against the texts.
        self.is_freshly_learnt = False
        self._executors, self._releases = ExitStack(), ExitStack()
        self._has_begun = False
        self.forget_writes()

    @classmethod
    def planned(
        cls,
        store: Store,
        index: str,
        options: EnrichOptions,
        control: Control,
        *,
        dry_run: bool = False,
        allow_empty: bool = False,
    ) -> Self:
        """Returns a job with a checked plan, and notes what an earlier release left out of date."""
        plan = make_plan(store, index, options, dry_run=dry_run, allow_empty=allow_empty)
        for problem in plan.outdated:
            control.progress.note(problem)
        return cls(store, plan, options, control)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # The store's write guards are removed last, or a worker still writing would add them again.
        with self._releases:
            self._executors.close()

    def use_ray(self, address: str) -> None:
        """Run the tasks on the Ray cluster at `address`, and not on local processes."""
        plan = self.plan
        ray = RayExecutor(plan.model, plan.settings.recipe, self.hardware, self.store, self.control)
        self.executor = self._executors.enter_context(ray)
        ray.connect(address)

    @cached_property
    def executor(self) -> Executor:
        model, recipe, progress = self.plan.model, self.plan.settings.recipe, self.control.progress
        executor = local_executor(model, recipe, self.hardware, progress, self.store)
        return self._executors.enter_context(executor)

    @cached_property
    def scheduler(self) -> Scheduler:
        return Scheduler(self.executor, self.control)

    @property
    def languages(self) -> Languages:
        return Languages(self.plan.model, self.plan.settings.recipe)

    @property
    def needs_torch(self) -> bool:
        return needs_torch(self.plan.model, self.plan.settings.recipe)

    @property
    def read_rate(self) -> float | None:
        """The most documents a second that may be read, if `--max-rate` was given."""
        return self.options.max_rate and _READS_PER_WRITE * self.options.max_rate

    def paced(self, pages: Iterable[Sequence[Document]]) -> Iterator[Sequence[Document]]:
        """Yields `pages` no faster than `read_rate`, until the job is stopped."""
        return self.control.paced(pages, self.read_rate, len)

    def check_tagger(self) -> None:
        """Raise now if the encoder or the GPU is missing, before anything has been written."""
        if self.needs_torch or self.hardware.on_gpu:
            with suppress(StoppedError):
                self.executor.warm_up(1)

    def begin(self) -> None:
        """Map the target field and store the settings, so that a rerun needs no options."""
        if not self._has_begun:
            self._has_begun = True
            self._releases.callback(self.store.release, self.plan.index)
            self.destination.prepare()
            note, is_slice = self.control.progress.note, bool(self.options.part)
            self.set_plan(remember(self.store, self.plan, note, is_slice))
        self.store.refresh(self.plan.index)

    def set_plan(self, plan: Plan) -> None:
        self.plan = plan
        self.destination = destination_for(self.store, plan.index, plan.indices, plan.settings)

    def refresh_indices(self) -> IndexChange:
        """Find out what the index's name stands for now, after any rollover, swap or rebuild."""
        self.destination.check_settings_unchanged()
        plan, indices = self.plan, preflight.find_indices(self.store, self.plan.index)
        change = change_since(plan, indices)
        if change.new:
            preflight.check_readable(self.store, plan.index, change.new, allow_empty=True)
            check_plan(self.store, replace(plan, indices=change.new), probe=True)
        if indices != plan.indices:
            self.set_plan(replace(plan, indices=indices))
        if change.new:
            self.destination.prepare()
        for name in change.lost:
            self.store.release(name)
        return change

    def configure_workers(
        self, snapshot: Snapshot | None = None, pending: Collection[str] = ()
    ) -> None:
        """Send the workers the plan as it is now, with the snapshot for the next tasks."""
        index, indices, settings = self.plan.index, self.plan.indices, self.plan.settings
        config = JobConfig(index, indices, settings, self.options, snapshot, frozenset(pending))
        self.executor.configure(config)

    def new_builder(self) -> VocabularyBuilder:
        return VocabularyBuilder(self.destination, self.scheduler, self.read_rate)

    def listing(self, selection: Selection, documents: int = 0) -> Pages:
        """The selected documents without their sources. `documents` is about how many there are."""
        readers = min(_MAX_READERS, 1 + documents // _DOCUMENTS_PER_READER)
        return self.store.scan(selection, listing_of(self.plan.view), readers)

    def mentioning(self, selection: Selection, keys: Sequence[str]) -> list[Selection]:
        """Selections that together have each document of `selection` that may use any of `keys`."""
        fields, facet = self.plan.settings.fields, f"{self.plan.settings.target}.phrases"
        return [
            replace(selection, mentioning=Mentioning(tuple(part), fields, facet))
            for part in batches(keys, _KEYS_PER_QUERY)
        ]

    def listed(self, selections: Iterable[Selection]) -> list[Document]:
        """Lists the selections' documents, without duplicates."""
        pages = chain.from_iterable(map(self.listing, selections))
        return list({d.ref.identity: d for page in pages for d in page}.values())

    def count(
        self,
        listing: Iterable[Sequence[Document]],
        documents: int,
        snapshot: Snapshot,
        share: float = 1.0,
        keep: bool = False,
    ) -> FirstPass:
        """The counting pass: runs `count_slice` on a listing. `documents` estimates its size."""
        self.configure_workers(snapshot)
        result, slicer = FirstPass(), self._slicer(documents)
        seconds_each = 1 / self.read_rate if self.read_rate else 0
        tasks = (
            ScheduledTask(
                partial(count_slice, listed, share, keep),
                len(listed) * seconds_each,
                needs_model=True,
            )
            for listed in slicer.split(listing)
        )
        for counted in self.scheduler.run(tasks, _max_in_flight(documents)):
            slicer.adapt(counted.documents, counted.characters)
            result.counts.append(counted.counts)
            if counted.analysed:
                result.analysed.append((counted.documents, counted.analysed))
            self.control.progress.advance(counted.documents)
        return result

    def write(
        self,
        listing: Iterable[Sequence[Document]],
        documents: int | None,
        summary: Summary,
        builder: VocabularyBuilder | None = None,
        pending: Collection[str] = (),
        analysed: Sequence[tuple[int, SpillHandle[AnalysedSlice]]] = (),
    ) -> None:
        """The writing pass: write the slices that `count` has `analysed`, and then the listed ones.

        The results are added to `summary`, and the documents' phrases to `builder`.
        """
        slicer, tallies, has_written = self._slicer(documents), builder is not None, False
        seconds_each = 1 / self.options.max_rate if self.options.max_rate else 0

        def tasks() -> Iterator[ScheduledTask[WrittenSlice]]:
            for size, kept in analysed:
                yield ScheduledTask(
                    partial(write_analysed, kept, tallies), size * seconds_each, needs_model=True
                )
            for listed in slicer.split(listing):
                yield ScheduledTask(
                    partial(write_slice, listed, tallies),
                    len(listed) * seconds_each,
                    needs_model=True,
                )

        def configured_tasks() -> Iterator[ScheduledTask[WrittenSlice]]:
            """Configures the workers at the first task, so an idle `--watch` sends no snapshot."""
            for number, task in enumerate(tasks()):
                if number == 0:
                    self.configure_workers(self.snapshot, pending)
                yield task

        for done, characters, tally, written in self.scheduler.run(
            configured_tasks(), _max_in_flight(documents)
        ):
            if characters or not analysed:
                slicer.adapt(done.documents, characters)
            # An unchanged document was only read, but its task was paced as if it were written.
            self.scheduler.shorten_delay(done.unchanged * seconds_each * (1 - 1 / _READS_PER_WRITE))
            for name in _SUMMED_FIELDS:
                setattr(summary, name, getattr(summary, name) + getattr(done, name))
            summary.languages = dict(Counter(summary.languages) + Counter(done.languages))
            for failure in done.failures:
                self.control.fail(summary, failure)
            if written and not has_written:  # The stored counts by month are now out of date.
                has_written = True
                self.store.state.delete(state_key("months", self.plan.index))
            hashes = set(map(hash, written))
            self._rewrites += len(hashes & self._written)
            if len(self._written) < _MAX_REMEMBERED_WRITES:
                self._written |= hashes
            if builder and tally:
                builder.add(tally)
            self.control.progress.advance(done.documents)

    def forget_writes(self) -> None:
        """Starts a new run, in which no document has been written yet."""
        self._written, self._rewrites = set[int](), 0

    def add_rewrites(self, summary: Summary, other: Summary) -> None:
        """Count in `summary`, which has every document already, what a further pass did to some."""
        first_writes = min(other.written - self._rewrites, summary.unchanged)
        summary.written += first_writes
        summary.unchanged -= first_writes
        self._rewrites = 0
        add_failures(summary, other)

    def _slicer(self, documents: int | None) -> Slicer:
        tasks, size = self.executor.max_tasks, MAX_SLICE_DOCUMENTS
        if self.needs_torch and not self.executor.on_gpu:
            size = _SLOW_SLICE_DOCUMENTS
        if documents:  # Every worker should get a slice.
            size = min(size, max(BATCH_DOCUMENTS, documents // tasks))
        if rate := self.options.max_rate:  # The slices in flight hold one second's writes at most.
            size = min(size, max(1, int(rate / max(4, tasks))))
        return Slicer(size)


def add_failures(summary: Summary, other: Summary) -> None:
    """Count in `summary` the documents that a further pass, with its own summary, failed on."""
    summary.documents += other.failed
    summary.failed += other.failed
    summary.failures += other.failures[: KEPT_FAILURES - len(summary.failures)]


def _max_in_flight(documents: int | None) -> int | None:
    """A job of less than a batch gets one task at a time, so that it starts only one worker."""
    return None if documents is None else 1 + documents // BATCH_DOCUMENTS
