"""The main job: statistics, then documents, then the vocabulary."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.parallel import read_ahead
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import preflight, snapshot
from ucphrase_index._catalog.changes import Change, change_since
from ucphrase_index._catalog.destination import Item, destination
from ucphrase_index._catalog.plan import Plan, check_plan
from ucphrase_index._catalog.remembering import remember
from ucphrase_index._catalog.settings import (
    CleanedError,
)
from ucphrase_index._engine.workers import Workers
from ucphrase_index._indexing.clean import drop_derived
from ucphrase_index._indexing.passes import Mode, Pass, Spool
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter
from ucphrase_index._stores.base import Pages, Selection, Store
from ucphrase_index._stores.errors import MissingIndexError, NotNowError
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._trends.table import keep_trends
from ucphrase_index._vocabulary.builder import VocabularyBuilder

STEPS = ("statistics", "documents", "vocabulary")
MAX_SLICES = 1024
_READS_A_WRITE = 10  # Under --max-rate: a read or a vocabulary entry costs a cluster far less.
_DOCUMENTS_A_READER, _MAX_READERS = 5_000, 4
_ROUNDS = 4  # Passes over what a name stands for, if that keeps changing.


def parse_slice(text: str) -> tuple[int, int]:
    """Schedulers count from 0 or from 1, so slice N of N is slice 0."""
    number, _, parts = text.partition("/")
    if not (
        number.isdecimal()
        and parts.isdecimal()
        and int(number) <= int(parts)
        and 0 < int(parts) <= MAX_SLICES
    ):
        raise UsageError(
            f"--slice must be I/N, as in 3/8, with I at most N and N at most {MAX_SLICES}; "
            f"not '{text}'."
        )
    return int(number) % int(parts), int(parts)


class Job:
    """Holds the workers, so that they last from pass to pass."""

    passes_here = True  # Whether the documents go through this process.

    def __init__(
        self, store: Store, plan: Plan, hardware: Hardware, control: Control, mode: Mode
    ) -> None:
        if mode.max_rate is not None and mode.max_rate <= 0:
            raise UsageError("--max-rate must be above zero.")
        self.store, self.plan, self.hardware, self.control, self.mode = (
            store,
            plan,
            hardware,
            control,
            mode,
        )
        self.where = destination(store, plan.index, plan.indices, plan.settings)
        self._resources = ExitStack()
        self._statistics: Path | None = None
        self._has_begun = False
        self.counted = 0  # The documents behind the statistics in use.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @cached_property
    def workers(self) -> Workers:
        workers = Workers(self.plan.model, self.plan.settings.recipe, self.hardware)
        return self._resources.enter_context(workers)

    @cached_property
    def _folder(self) -> Path:
        return Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="ucphrase-")))

    def run(self, step: str | None = None, part: tuple[int, int] | None = None) -> Summary:
        if step not in (None, *STEPS):
            raise UsageError(f"--step must be one of {', '.join(STEPS)}; not '{step}'.")
        if part and step not in (None, "documents"):
            raise UsageError(f"--step {step} covers the whole index. Leave out --slice.")
        started, summary = time.monotonic(), Summary()
        steps = (step,) if step else ("documents",) if part else STEPS
        if steps != ("vocabulary",):
            self.check_tagger()
        self.begin()
        try:
            self._run_steps(summary, steps, part or (0, 1))
            self.where.confirm()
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
            VocabularyBuilder(self.where, self.control) if is_whole and self.passes_here else None
        )
        if steps != ("vocabulary",) and not self._cover(summary, steps, part, builder):
            builder = None
        builds = "vocabulary" in steps and not self.control.stop.is_set()
        if summary.written or (builds and not builder):
            self.store.refresh(self.plan.settings.dest or self.plan.index)
        if builds:
            self.where.prune()
            if not builder:
                builder = VocabularyBuilder(self.where, self.control)
                builder.add_stored()
            self.where.confirm()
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
            self.enrich(summary, steps, selection, builder)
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
        self.control.progress.note("It keeps changing. Run again, or use --watch, for the rest.")
        return False

    def look_again(self) -> Change:
        """Take in the indices that a rollover, a swap or a rebuild has put behind the name."""
        self.where.confirm()
        plan, indices = self.plan, preflight.find_indices(self.store, self.plan.index)
        change = change_since(plan, indices)
        if change.new:
            preflight.check_readable(self.store, plan.index, change.new, allow_empty=True)
            check_plan(self.store, replace(plan, indices=change.new), probe=True)
        if indices != plan.indices:
            self.adopt(replace(plan, indices=indices))
        if change.new:
            self.where.prepare()
        for name in change.lost:
            self.store.release(name)
        return change

    def check_tagger(self) -> None:
        """A missing encoder or GPU should stop the job before it writes anything."""
        if self.plan.settings.recipe.needs_torch or self.hardware.on_gpu:
            self.workers.submit("count", []).result()

    def begin(self) -> None:
        """The first writes: the mapping, and the settings that let a bare rerun carry on."""
        if not self._has_begun:
            self._has_begun = True
            self._resources.callback(self.store.release, self.plan.index)
            self.where.prepare()
            self.adopt(remember(self.store, self.plan, self.control.progress.note))
        self.store.refresh(self.plan.index)

    def adopt(self, plan: Plan) -> None:
        self.plan, self.where = (
            plan,
            destination(self.store, plan.index, plan.indices, plan.settings),
        )

    def new_pass(self, summary: Summary, builder: VocabularyBuilder | None = None) -> Pass:
        on_enriched = builder.add if builder else None
        path = str(self._statistics) if self._statistics else None
        return Pass(
            self.where,
            self.plan.view,
            self.workers,
            self.control,
            self.mode,
            summary,
            on_enriched,
            path,
        )

    def use(self, statistics: Statistics) -> str:
        """Put `statistics` where the workers read them."""
        if self._statistics:
            self._statistics.unlink()
        self._statistics = self._folder / str(time.monotonic_ns())
        self._statistics.write_bytes(statistics.to_bytes())
        self.counted = statistics.documents
        return str(self._statistics)

    def items(self, selection: Selection, documents: int = 0) -> Iterator[Item]:
        """The selected documents. The more there are, the more slices are read at once."""
        readers = min(_MAX_READERS, 1 + documents // _DOCUMENTS_A_READER)
        return self.items_of(self.store.scan(selection, self.plan.view, readers))

    def items_of(self, scan: Pages) -> Iterator[Item]:
        def read() -> Iterator[list[Item]]:
            with closing(scan):
                yield from map(self.where.items, scan)

        pages = read_ahead([read()])
        items = (item for page in self.control.paced(pages, self._light_rate, len) for item in page)
        return self.control.paced(items, None, bool)

    def stored_statistics(self, steps: tuple[str, ...], total: int) -> Statistics | None:
        """Those to rank with, or None if they must be counted first."""
        recount = steps == ("statistics",) or (
            "statistics" in steps and (self.mode.rerank or self.mode.force)
        )
        return (
            None
            if recount
            else snapshot.read_snapshot(self.store, self.plan.index, self.plan.settings, total)
        )

    def enrich(
        self,
        summary: Summary,
        steps: tuple[str, ...],
        selection: Selection,
        builder: VocabularyBuilder | None,
    ) -> None:
        whole, progress = replace(selection, part=(0, 1)), self.control.progress
        total, work = self.store.count(whole), self.new_pass(summary, builder)
        spool, sampled = None, set()
        if (statistics := self.stored_statistics(steps, total)) is None:
            share = 1.0 if self.mode.rerank else snapshot.sample_share(total)
            # Types take so much longer than a fast count that each write should keep its work.
            is_slow = self.plan.settings.types and self.plan.settings.tagger == "fast"
            if steps == STEPS and total * share <= snapshot.SAMPLE and not is_slow:
                spool = Spool()

            def noted(item: Item) -> Item:
                if spool and share < 1:
                    sampled.add(item.ref[:3])
                return item

            counter = StatisticsCounter()
            progress.begin("Tagging" if spool else "Counting phrases", round(total * share))
            work.count(
                map(noted, self.items(replace(whole, share=share), total)), counter.add, spool
            )
            statistics = counter.finish()
            if self.control.stop.is_set():
                return
            statistics = self.keep(statistics, steps, total)
        if "documents" not in steps:
            progress.note(f"Stored the statistics of {statistics.documents:,} documents.")
            return
        work.statistics = self.use(statistics)
        progress.begin("Writing" if spool else "Enriching", total // selection.part[1])
        if spool:
            work.write_spooled(spool)
        if sampled or not spool:
            rest = self.items(selection, total)
            work.tag_and_write(item for item in rest if item.ref[:3] not in sampled)

    def keep(self, counted: Statistics, steps: tuple[str, ...], total: int) -> Statistics:
        """Store new statistics, unless another slice got there first: all must rank alike."""
        if "statistics" not in steps and (stored := self.stored_statistics(steps, total)):
            return stored
        self.where.confirm()
        snapshot.write_snapshot(self.store, self.plan.index, self.plan.settings, counted)
        return counted

    @property
    def _light_rate(self) -> float | None:
        return self.mode.max_rate and _READS_A_WRITE * self.mode.max_rate
