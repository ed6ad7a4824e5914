"""The main job on Ray: each actor reads, tags and writes slices of the index by itself."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.results import Failure, Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.destination import Item
from ucphrase_index._catalog.plan import Plan
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._indexing.enrich import MAX_SLICES, Job
from ucphrase_index._indexing.passes import Mode
from ucphrase_index._indexing.ray_actors import Actors, actor_needs
from ucphrase_index._indexing.ray_cluster import LOCAL, ray_session, users_home
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter
from ucphrase_index._stores.base import IndexInfo, Ref, Selection, Store
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._vocabulary.builder import VocabularyBuilder

_DOCUMENTS_A_SLICE = 20_000
_TORCH_CORES = 4


class _Work(NamedTuple):
    """The parts of a plan that may have changed since an actor was started."""

    indices: Sequence[IndexInfo]
    settings: Settings
    selection: Selection


class _Actor:
    """A slice can be done twice without harm, so it may be repeated after a worker is lost."""

    def __init__(
        self,
        open_store: Callable[[], Store],
        plan: Plan,
        hardware: Hardware,
        mode: Mode,
        variables: Mapping[str, str],
    ) -> None:
        os.environ.update(variables)
        self._failures: list[Failure] = []
        control = Control(on_failure=self._failures.append)
        self._job = Job(open_store(), plan, hardware, control, mode)

    def ready(self) -> None:
        """Answers as soon as Ray has placed this actor."""

    def stop(self) -> None:
        self._job.control.stop.set()

    def check(self, _: tuple[int, int]) -> None:
        self._job.check_tagger()

    def count(self, part: tuple[int, int], work: _Work, share: float) -> tuple[int, Ints]:
        found: list[tuple[int, Ints]] = [(0, np.zeros(0, np.uint64))]
        items = self._items(work, part, share)
        self._job.new_pass(Summary()).count(items, lambda *counted: found.append(counted), None)
        return sum(count for count, _ in found), np.concatenate([hashes for _, hashes in found])

    def write(self, part: tuple[int, int], work: _Work, statistics: Statistics) -> Summary:
        summary = Summary()
        self._failures.clear()
        self._job.use(statistics)
        items = self._items(work, part, 1.0)
        self._job.new_pass(summary).tag_and_write(items)
        return replace(summary, failures=list(self._failures))

    def _items(self, work: _Work, part: tuple[int, int], share: float) -> Iterator[Item]:
        self._job.adopt(replace(self._job.plan, indices=work.indices, settings=work.settings))
        return self._job.items(replace(work.selection, part=part, share=share))


class RayJob(Job):
    passes_here = False

    def connect(self, address: str, open_store: Callable[[], Store]) -> "RayJob":
        """`open_store` is sent to the actors, which each connect for themselves."""
        self._ray: Any = self._resources.enter_context(ray_session(address))
        self._open_store = open_store
        self._variables = users_home() if address == LOCAL else {}
        return self

    def check_tagger(self) -> None:
        list(self._actors.each("check", 1))

    def enrich(
        self,
        summary: Summary,
        steps: tuple[str, ...],
        selection: Selection,
        builder: VocabularyBuilder | None,
    ) -> None:
        total, progress = self.store.count(selection), self.control.progress
        work = self._ray.put(_Work(self.plan.indices, self.plan.settings, selection))
        slices = min(MAX_SLICES, max(2 * self._actors.size, total // _DOCUMENTS_A_SLICE))
        if (statistics := self.stored_statistics(steps, total)) is None:
            share, counter = (
                1.0 if self.mode.rerank else snapshot.sample_share(total),
                StatisticsCounter(),
            )
            progress.begin("Counting phrases", round(total * share))
            for documents, hashes in self._actors.each("count", slices, work, share):
                counter.add(documents, hashes)
                progress.advance(documents)
            statistics = counter.finish()
            if self.control.stop.is_set():
                return
            statistics = self.keep(statistics, steps, total)
        if "documents" in steps:
            progress.begin("Enriching", total)
            for done in self._actors.each("write", slices, work, self._ray.put(statistics)):
                for name in (
                    f.name for f in fields(Summary) if f.type is int and f.name != "failed"
                ):
                    setattr(summary, name, getattr(summary, name) + getattr(done, name))
                for failure in done.failures:
                    self.control.fail(
                        summary, Ref(failure.index, failure.id, failure.routing), failure.reason
                    )
                progress.advance(done.documents)

    @cached_property
    def _actors(self) -> Actors:
        """One for each free GPU, or for each free core; PyTorch takes cores in groups."""
        from ray._private.state import available_resources_per_node  # A documented developer API.

        is_heavy = self.plan.settings.recipe.needs_torch
        has_gpu = "GPU" in self._ray.cluster_resources()
        on_gpu = self.hardware.on_gpu or (is_heavy and self.hardware.device == "auto" and has_gpu)
        if on_gpu and not has_gpu:
            raise UsageError("The Ray cluster has no GPU. Use --device cpu.")
        free = list(available_resources_per_node().values())
        needs = actor_needs(free, _TORCH_CORES if is_heavy else 1, on_gpu, self.hardware.workers)
        hardware = replace(self.hardware, device="cuda" if on_gpu else "cpu", workers=1)
        mode = replace(self.mode, max_rate=self.mode.max_rate and self.mode.max_rate / len(needs))
        actor = self._ray.remote(max_concurrency=2)(_Actor)  # Two, so that `stop` gets through.
        setup = self._open_store, self._ray.put(self.plan), hardware, mode, self._variables
        return Actors(
            self._ray, lambda own: actor.options(**own).remote(*setup), needs, self.control
        )
