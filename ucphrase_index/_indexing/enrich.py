"""The main job: the snapshot, then documents, then the vocabulary."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import Self, TypeVar

from ucphrase_index._base.control import Control
from ucphrase_index._base.options.declaring import part_of
from ucphrase_index._base.options.enriching import STEPS, EnrichOptions, Hardware, RunOptions
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, read_ahead
from ucphrase_index._base.results import Summary
from ucphrase_index._base.wording import plural
from ucphrase_index._catalog import preflight, snapshot
from ucphrase_index._catalog.boilerplate import sample_boilerplate
from ucphrase_index._catalog.changes import Change, change_since
from ucphrase_index._catalog.destination import Item, destination_for
from ucphrase_index._catalog.plan import Plan, check_plan, make_plan
from ucphrase_index._catalog.remembering import remember
from ucphrase_index._catalog.settings import CleanedError
from ucphrase_index._engine.tasks import Context
from ucphrase_index._engine.workers import Workers
from ucphrase_index._indexing.clean import drop_derived
from ucphrase_index._indexing.passes import Add, Pass, Spool
from ucphrase_index._stores.base import Pages, Selection, Store
from ucphrase_index._stores.errors import MissingIndexError, NotNowError
from ucphrase_index._taggers.registry import TAGGERS
from ucphrase_index._terms.counting import Census
from ucphrase_index._terms.snapshot import Snapshot
from ucphrase_index._trends.table import keep_trends
from ucphrase_index._vocabulary.builder import VocabularyBuilder

T = TypeVar("T")

_READS_A_WRITE = 10  # Under --max-rate: a read or a vocabulary entry costs a cluster far less.
_DOCUMENTS_A_READER, _MAX_READERS = 5_000, 4
_ROUNDS = 4  # Passes over what a name stands for, if that keeps changing.


class Job:
    """Holds the workers, so that they last from pass to pass."""

    passes_here = True  # Whether the documents go through this process.

    def __init__(self, store: Store, plan: Plan, options: EnrichOptions, control: Control) -> None:
        self.store, self.control = store, control
        self.options, self.hardware = part_of(options, RunOptions), part_of(options, Hardware)
        self.adopt(plan)
        self.context: Context | None = None  # It holds the snapshot that is in use.
        self.terms_changed = False  # Since some document was last written.
        self._resources = ExitStack()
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
        self._resources.close()

    @cached_property
    def workers(self) -> Workers:
        workers = Workers(self.plan.model, self.plan.settings.recipe, self.hardware)
        return self._resources.enter_context(workers)

    def run(self) -> Summary:
        started, summary, steps = time.monotonic(), Summary(), self.options.steps
        if steps != ("vocabulary",):
            self.check_tagger()
        self.begin()
        try:
            self._run_steps(summary, steps, self.options.part or (0, 1))
            self.destination.confirm()
        except CleanedError:  # Whatever this run has made since, no later `clean` would know of.
            drop_derived(self.store, self.plan.index, self.plan.settings)
            raise
        except MissingIndexError as error:
            raise NotNowError(
                f"The index '{error.index}' was deleted during the run. Run again when it is back."
            ) from None
        summary.interrupted = self.control.stop.is_set()
        summary.seconds = round(time.monotonic() - started, 2)
        return summary

    def _run_steps(self, summary: Summary, steps: tuple[str, ...], part: tuple[int, int]) -> None:
        # A pass that sees every document gathers the vocabulary on its way.
        is_whole = steps == STEPS and not (self.plan.query or self.plan.settings.scope)
        builder = (
            VocabularyBuilder(self.destination, self.control)
            if is_whole and self.passes_here
            else None
        )
        if steps != ("vocabulary",) and not self._cover(summary, steps, part, builder):
            builder = None
        builds = "vocabulary" in steps and not self.control.stop.is_set()
        if summary.written or (builds and not builder):
            self.store.refresh(self.plan.settings.dest or self.plan.index)
        if builds:
            self.destination.prune()
            if not builder:
                builder = VocabularyBuilder(self.destination, self.control)
                builder.add_stored()
            self.destination.confirm()
            if not self.control.stop.is_set():
                summary.vocabulary = builder.publish(self._light_rate)
            if self.plan.settings.date_field and not self.control.stop.is_set():
                keep_trends(self.store, self.plan.index, builder.trends_mark, self.control.progress)

    def _cover(
        self,
        summary: Summary,
        steps: tuple[str, ...],
        part: tuple[int, int],
        builder: VocabularyBuilder | None,
    ) -> bool:
        """Pass over the documents, and then over any index that has come to bear the name since.

        Returns whether the first pass saw the index as it is now.
        """
        selection = replace(self.plan.selection, part=part)
        for number in range(_ROUNDS):
            self._enrich(summary, steps, selection, builder)
            self._settle_terms(summary, steps, selection)
            if self.control.stop.is_set() or "documents" not in steps:
                return True
            change = self.look_again()
            if not (names := tuple(info.name for info in change.new)):
                return not number and not change.lost
            self.control.progress.note(
                f"Going on with what is new or rebuilt since the start: {', '.join(names)}."
            )
            self.store.refresh(self.plan.index)
            selection = replace(self.plan.selection, part=part, within=names)
            steps, builder = ("documents",), None
        self.control.progress.note("It keeps changing. Run again for the rest.")
        return False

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

    def check_tagger(self) -> None:
        """A missing encoder or GPU should stop the job before it writes anything."""
        if self.plan.settings.recipe.needs_torch or self.hardware.on_gpu:
            self.workers.warm(1)

    def begin(self) -> None:
        """The first writes: the mapping, and the settings that let a bare rerun carry on."""
        if not self._has_begun:
            self._has_begun = True
            self._resources.callback(self.store.release, self.plan.index)
            self.destination.prepare()
            self.adopt(remember(self.store, self.plan, self.control.progress.note))
        self.store.refresh(self.plan.index)

    def adopt(self, plan: Plan) -> None:
        self.plan = plan
        self.destination = destination_for(self.store, plan.index, plan.indices, plan.settings)

    def use(self, learnt: Snapshot | None) -> None:
        """Enrich with this snapshot from now on."""
        self.context = Context(self.plan.settings.recipe, learnt)

    @property
    def snapshot(self) -> Snapshot | None:
        return self.context.snapshot if self.context else None

    def new_pass(self, summary: Summary, builder: VocabularyBuilder | None = None) -> Pass:
        return Pass(
            self.destination,
            self.plan.view,
            self.workers,
            self.control,
            self.options,
            summary,
            builder.add if builder else None,
            self.context,
            self.terms_changed,
        )

    def items(self, selection: Selection, documents: int = 0) -> Iterator[Item]:
        """The selected documents. The more there are, the more slices are read at once."""
        readers = min(_MAX_READERS, 1 + documents // _DOCUMENTS_A_READER)
        return self.items_of(self.store.scan(selection, self.plan.view, readers))

    def items_of(self, scan: Pages) -> Iterator[Item]:
        def read() -> Iterator[list[Item]]:
            with closing(scan):
                yield from map(self.destination.items, scan)

        pages = read_ahead([read()])
        items = (item for page in self._paced(pages) for item in page)
        return self.control.paced(items, None, bool)

    def _enrich(
        self,
        summary: Summary,
        steps: tuple[str, ...],
        selection: Selection,
        builder: VocabularyBuilder | None,
    ) -> None:
        """Learn a snapshot if none is stored, and then write the selected documents."""
        whole, progress = replace(selection, part=(0, 1)), self.control.progress
        total, spool = self.store.count(whole), None
        has_topics, learnt = self.plan.settings.has_topics, self._stored_snapshot(steps, total)
        self.terms_changed = has_topics and learnt is None
        if learnt is None:
            learnt, spool = self._learn(steps, whole, total)
            if learnt is None:
                return
            learnt = self._keep(learnt, steps, total)
        if "documents" not in steps:
            counted = learnt.statistics.documents if learnt.statistics else 0
            progress.note(f"Stored the statistics of {plural(counted, 'document')}.")
            return
        self.use(learnt)
        self.terms_changed |= has_topics and bool(
            snapshot.read_pending(self.store, self.plan.index)
        )
        progress.begin("Writing" if spool else "Enriching", total // selection.part[1])
        self.write(selection, total, summary, builder, spool)

    def _learn(
        self, steps: tuple[str, ...], selection: Selection, total: int
    ) -> tuple[Snapshot | None, Spool | None]:
        """The first pass: its snapshot unless it was stopped, and any analyses that it kept."""
        settings, progress = self.plan.settings, self.control.progress
        # The terms of a whole index are never given up for those of one query.
        is_widened = selection.query and snapshot.read_terms(self.store, self.plan.index, settings)
        if is_widened:
            total = self.store.count(selection := replace(selection, query=None))
        share, spool = 1.0 if self.options.rerank else snapshot.sample_share(total), None
        if self._may_spool(steps, total * share) and not is_widened:
            spool = Spool(is_sample=share < 1)
        self.start_workers(total)
        boilerplate = sample_boilerplate(self.store, self.plan, selection, total, self._paced)
        self.use(Snapshot(boilerplate=boilerplate))
        census = Census(self.plan.model.lexicon, settings.recipe.curation)
        progress.begin("Tagging" if spool else "Counting phrases", round(total * share))
        for_terms = snapshot.sample_share(total) / share
        self.count(replace(selection, share=share), total, census.add, spool, for_terms)
        if self.control.stop.is_set():
            return None, None
        return census.snapshot(boilerplate), spool

    def start_workers(self, documents: int) -> None:
        """Let them load the model while this process is busy. A small job needs only one."""
        if self.passes_here:
            self.workers.start(1 + documents // BATCH_DOCUMENTS)

    def _settle_terms(self, summary: Summary, steps: tuple[str, ...], selection: Selection) -> None:
        """Once every document has been compared with the stored terms, none is pending."""
        is_whole = selection == replace(self.plan.selection, query=None) and "documents" in steps
        if self.terms_changed and is_whole and not (summary.failed or self.control.stop.is_set()):
            snapshot.clear_pending(self.store, self.plan.index)
        self.terms_changed = False

    def count(
        self, selection: Selection, total: int, add: Add, spool: Spool | None, share: float
    ) -> None:
        """As `Pass.count`. `total` is the size of the index."""
        self.new_pass(Summary()).count(self.items(selection, total), add, spool, share)

    def write(
        self,
        selection: Selection,
        total: int,
        summary: Summary,
        builder: VocabularyBuilder | None = None,
        spool: Spool | None = None,
    ) -> None:
        """Write what `count` left in `spool`, and then tag and write the other documents."""
        work = self.new_pass(summary, builder)
        if spool:
            work.write_spooled(spool)
        done = spool.sampled if spool else set()
        if done is not None:
            rest = self.items(selection, total)
            work.tag_and_write(item for item in rest if item.ref.identity not in done)

    def _may_spool(self, steps: tuple[str, ...], documents: float) -> bool:
        """Whether to keep the analyses from counting, so that no document is tagged twice."""
        settings = self.plan.settings
        # Types take so much longer than a fast count that each write should keep its work.
        is_slow = settings.types and not TAGGERS[settings.tagger].needs_torch
        return self.passes_here and steps == STEPS and documents <= snapshot.SAMPLE and not is_slow

    def _stored_snapshot(self, steps: tuple[str, ...], total: int) -> Snapshot | None:
        """The one to enrich with, or None if one must be learnt first."""
        is_asked = self.options.rerank or self.options.force or steps == ("statistics",)
        if "statistics" in steps and is_asked:
            return None
        return snapshot.read_snapshot(self.store, self.plan.index, self.plan.settings, total)

    def _keep(self, counted: Snapshot, steps: tuple[str, ...], total: int) -> Snapshot:
        """Store a new snapshot, unless another slice got there first: all must rank alike."""
        if "statistics" not in steps and (stored := self._stored_snapshot(steps, total)):
            return stored
        self.destination.confirm()
        snapshot.write_snapshot(self.store, self.plan.index, self.plan.settings, counted)
        return counted

    def _paced(self, pages: Iterable[Sequence[T]]) -> Iterator[Sequence[T]]:
        return self.control.paced(pages, self._light_rate, len)

    @property
    def _light_rate(self) -> float | None:
        return self.options.max_rate and _READS_A_WRITE * self.options.max_rate
