"""A job's plan and its workers, and the passes that it can make over an index's documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

from ucphrase_index._base.control import KEPT_FAILURES, Control
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._base.options.enriching import EnrichOptions, Hardware, RunOptions
from ucphrase_index._base.parallel import BATCH_DOCUMENTS
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.changes import Change, change_since
from ucphrase_index._catalog.destination import destination_for
from ucphrase_index._catalog.plan import Plan, check_plan, make_plan
from ucphrase_index._catalog.remembering import remember
from ucphrase_index._execution.context import Assignment
from ucphrase_index._execution.executor import Crew, Processes, Threads
from ucphrase_index._execution.scheduler import Dealer, Order
from ucphrase_index._execution.slices import MOST_DOCUMENTS, Slicer
from ucphrase_index._execution.spill_file import CAN_BE_SHARED, Parcel, Shelf
from ucphrase_index._execution.workers import Workers
from ucphrase_index._indexing.passes import (
    Analysed,
    BatchCounts,
    WrittenSlice,
    count_slice,
    write_analysed,
    write_slice,
)
from ucphrase_index._pipeline.device_placement import needs_torch
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._stores.base import Document, Pages, Selection, Store, listing_of
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._vocabulary.builder import VocabularyBuilder

_READS_A_WRITE = 10  # Under --max-rate: a read or a vocabulary entry costs a cluster far less.
_DOCUMENTS_A_READER, _MAX_READERS = 200_000, 4
_SLOW_SLICE = 48  # Documents, so that a transformer on a CPU can be stopped without a long wait.
_SUMMED = ("documents", "written", "unchanged", "deleted", "empty", "unsupported", "undated")


@dataclass
class FirstPass:
    """What counting leaves on the shelf."""

    counts: list[Parcel[BatchCounts]] = field(default_factory=list)
    analysed: list[tuple[int, Parcel[Analysed]]] = field(default_factory=list)  # With their sizes.
    # The documents that were analysed, or None if those are all that were selected.
    sampled: set[tuple[Any, ...]] | None = None


class Job:
    """Holds the workers, so that they last from pass to pass.

    This process only lists the documents and adds up the answers. It never sees their text.
    """

    def __init__(self, store: Store, plan: Plan, options: EnrichOptions, control: Control) -> None:
        self.store, self.control = store, control
        self.options, self.hardware = part_of(options, RunOptions), part_of(options, Hardware)
        self.adopt(plan)
        self.snapshot: Snapshot | None = None  # The one to enrich with.
        self.has_learnt = False  # Whether the present run made that snapshot.
        self._resources, self._guards = ExitStack(), ExitStack()
        self._has_begun = False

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
        upgrade: bool = False,
    ) -> Self:
        """A job whose plan has been checked. Nothing has been written yet."""
        plan = make_plan(
            store, index, options, dry_run=dry_run, allow_empty=allow_empty, upgrade=upgrade
        )
        return cls(store, plan, options, control)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._guards:  # A worker that was still writing would put its guards back.
            self._resources.close()

    @cached_property
    def shelf(self) -> Shelf:
        self._resources.callback((shelf := Shelf(is_shared=CAN_BE_SHARED)).close)
        return shelf

    @cached_property
    def workers(self) -> Workers:
        files = [self.shelf.file.fileno()] * CAN_BE_SHARED
        recipe, progress = self.plan.settings.recipe, self.control.progress
        workers = Workers(self.plan.model, recipe, self.hardware, progress, files)
        return self._resources.enter_context(workers)

    @cached_property
    def dealer(self) -> Dealer:
        return Dealer(self.new_crew(), self.control)

    def new_crew(self) -> Crew:
        """A user's own client cannot be taken to another process."""
        if self.store.options and CAN_BE_SHARED and not self.workers.here:
            return Processes(self.store.options, self.workers, self.shelf)
        threads = Threads(self.store, self.plan.model, self.workers, self.shelf)
        self._resources.callback(threads.close)
        return threads

    @property
    def languages(self) -> Languages:
        return Languages(self.plan.model, self.plan.settings.recipe)

    @property
    def is_heavy(self) -> bool:
        return needs_torch(self.plan.model, self.plan.settings.recipe)

    @property
    def on_gpu(self) -> bool:
        return self.workers.hardware.on_gpu

    @property
    def light_rate(self) -> float | None:
        return self.options.max_rate and _READS_A_WRITE * self.options.max_rate

    def check_tagger(self) -> None:
        """A missing encoder or GPU should stop the job before it writes anything."""
        if self.is_heavy or self.hardware.on_gpu:
            self.workers.warm(1)

    def begin(self) -> None:
        """The first writes: the mapping, and the settings that let a bare rerun carry on."""
        if not self._has_begun:
            self._has_begun = True
            self._guards.callback(self.store.release, self.plan.index)
            self.destination.prepare()
            note, is_slice = self.control.progress.note, bool(self.options.part)
            self.adopt(remember(self.store, self.plan, note, is_slice))
        self.store.refresh(self.plan.index)

    def adopt(self, plan: Plan) -> None:
        self.plan = plan
        self.destination = destination_for(self.store, plan.index, plan.indices, plan.settings)

    def look_again(self) -> Change:
        """Take in the indices that a rollover, a swap or a rebuild has put behind the name."""
        self.destination.confirm()
        plan, indices = self.plan, preflight.find_indices(self.store, self.plan.index)
        change = change_since(plan, indices)
        if change.new:
            preflight.check_readable(self.store, plan.index, change.new, allow_empty=True)
            check_plan(self.store, replace(plan, indices=change.new), probe=True)
        if indices != plan.indices:
            self.adopt(replace(plan, indices=indices))
        if change.new:
            self.destination.prepare()
        for name in change.lost:
            self.store.release(name)
        return change

    def assign(self, snapshot: Snapshot | None = None, terms_changed: bool = False) -> Crew:
        """Tell the crew of the plan as it is now."""
        plan = self.plan
        own = plan.index, plan.indices, plan.settings, self.options, snapshot, terms_changed
        self.dealer.crew.assign(Assignment(*own))
        return self.dealer.crew

    def new_builder(self) -> VocabularyBuilder:
        return VocabularyBuilder(self.destination, self.dealer, self.light_rate)

    def listing(self, selection: Selection, documents: int = 0) -> Pages:
        """The selected documents. The more there are, the more parts are listed at once."""
        readers = min(_MAX_READERS, 1 + documents // _DOCUMENTS_A_READER)
        return self.store.scan(selection, listing_of(self.plan.view), readers)

    def count(
        self,
        listing: Iterable[Sequence[Document]],
        documents: int,
        snapshot: Snapshot,
        share: float = 1.0,
        keep: bool = False,
    ) -> FirstPass:
        """Count the candidates of about so many `documents`, as `count_slice` does."""
        self.assign(snapshot)
        done, slicer, rate = FirstPass(), self._slicer(documents), self.light_rate
        orders = (
            Order(partial(count_slice, own, share, keep), len(own) / rate if rate else 0, True)
            for own in slicer.of(listing)
        )
        for counted in self.dealer.each(orders, _in_flight(documents)):
            slicer.saw(counted.documents, counted.characters)
            done.counts.append(counted.counts)
            done.analysed += [(counted.documents, counted.analysed)] if counted.analysed else []
            self.control.progress.advance(counted.documents)
        return done

    def write(
        self,
        listing: Iterable[Sequence[Document]],
        documents: int | None,
        summary: Summary,
        builder: VocabularyBuilder | None = None,
        terms_changed: bool = False,
        analysed: Sequence[tuple[int, Parcel[Analysed]]] = (),
    ) -> None:
        """Write what `count` has `analysed`, and then tag and write the listed documents."""
        slicer, gathers = self._slicer(documents), builder is not None
        each = 1 / self.options.max_rate if self.options.max_rate else 0

        def orders() -> Iterator[Order[WrittenSlice]]:
            for size, parcel in analysed:
                yield Order(partial(write_analysed, parcel, gathers), size * each, True)
            for own in slicer.of(listing):
                yield Order(partial(write_slice, own, gathers), len(own) * each, True)

        for done, characters, gathered in self.dealer.each(
            self._assigned(orders(), terms_changed), _in_flight(documents)
        ):
            if characters or not analysed:
                slicer.saw(done.documents, characters)
            self.dealer.refund(done.unchanged * each * (1 - 1 / _READS_A_WRITE))
            for name in _SUMMED:
                setattr(summary, name, getattr(summary, name) + getattr(done, name))
            summary.languages = dict(Counter(summary.languages) + Counter(done.languages))
            for failure in done.failures:
                self.control.fail(summary, failure)
            if builder and gathered:
                builder.add(gathered)
            self.control.progress.advance(done.documents)

    def _assigned(
        self, orders: Iterator[Order[WrittenSlice]], terms_changed: bool
    ) -> Iterator[Order[WrittenSlice]]:
        """A cycle of `--watch` that finds nothing to do need not send the snapshot anywhere."""
        for number, order in enumerate(orders):
            if not number:
                self.assign(self.snapshot, terms_changed)
            yield order

    def _slicer(self, documents: int | None) -> Slicer:
        size, most = self.dealer.crew.size, MOST_DOCUMENTS
        if self.is_heavy and not self.on_gpu:
            most = _SLOW_SLICE
        if documents:  # Every worker should get some.
            most = min(most, max(BATCH_DOCUMENTS, documents // size))
        if rate := self.options.max_rate:  # Those in flight must not make a burst.
            most = min(most, max(1, int(rate / max(4, size))))
        return Slicer(most)


def add_failures(summary: Summary, other: Summary) -> None:
    """Count in `summary` the documents that a further pass, with its own summary, failed on."""
    summary.documents += other.failed
    summary.failed += other.failed
    summary.failures += other.failures[: KEPT_FAILURES - len(summary.failures)]


def _in_flight(documents: int | None) -> int | None:
    """A small job needs only one worker."""
    return None if documents is None else 1 + documents // BATCH_DOCUMENTS
