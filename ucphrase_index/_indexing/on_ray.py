"""The main job on Ray. Each actor runs the local job's two passes over slices of the index."""

import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.enriching import MAX_SLICES, EnrichOptions
from ucphrase_index._base.results import Failure, Summary
from ucphrase_index._catalog.plan import Plan
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._indexing.enrich import Job
from ucphrase_index._indexing.passes import Add, Spool
from ucphrase_index._indexing.ray_actors import Actors, actor_needs
from ucphrase_index._indexing.ray_cluster import LOCAL, ray_session, users_home
from ucphrase_index._stores.base import IndexInfo, Selection
from ucphrase_index._stores.opening import open_store
from ucphrase_index._terms.counting import Counts
from ucphrase_index._terms.snapshot import Snapshot
from ucphrase_index._vocabulary.builder import VocabularyBuilder

R = TypeVar("R")

_DOCUMENTS_A_SLICE = 20_000
_TORCH_CORES = 4


class _Work(NamedTuple):
    """The parts of a job that may have changed since an actor was started."""

    indices: Sequence[IndexInfo]
    settings: Settings
    selection: Selection
    snapshot: Snapshot | None
    terms_changed: bool


class _Actor:
    """A slice can be done twice without harm, so it may be repeated after a worker is lost."""

    def __init__(
        self,
        store: StoreOptions,
        plan: Plan,
        options: EnrichOptions,
        variables: Mapping[str, str],
    ) -> None:
        os.environ.update(variables)
        self._failures: list[Failure] = []
        self._job = Job(open_store(store), plan, options, Control(on_failure=self._failures.append))

    def ready(self) -> None:
        """Answers as soon as Ray has placed this actor."""

    def stop(self) -> None:
        self._job.control.stop.set()

    def run(
        self, task: Callable[[Job, Selection], Any], work: _Work, part: tuple[int, int]
    ) -> tuple[Any, list[Failure]]:
        """The result of `task` on one slice, and all the documents that failed in it."""
        self._failures.clear()
        self._job.adopt(replace(self._job.plan, indices=work.indices, settings=work.settings))
        self._job.use(work.snapshot)
        self._job.terms_changed = work.terms_changed
        return task(self._job, replace(work.selection, part=part)), self._failures


def _check(job: Job, _: Selection) -> None:
    job.check_tagger()


def _count(share: float, job: Job, selection: Selection) -> list[tuple[int, Counts]]:
    counted: list[tuple[int, Counts]] = []
    job.count(selection, 0, lambda *batch: counted.append(batch), None, share)
    return counted


def _write(job: Job, selection: Selection) -> Summary:
    job.write(selection, 0, summary := Summary())
    return summary


class RayJob(Job):
    passes_here = False

    def connect(self, address: str, store: StoreOptions) -> None:
        """Each actor opens `store` for itself."""
        self._ray: Any = self._resources.enter_context(ray_session(address))
        self._store_options = store
        self._variables = users_home() if address == LOCAL else {}

    def check_tagger(self) -> None:
        list(self._each(_check, self.plan.selection, 1))

    def count(
        self, selection: Selection, total: int, add: Add, spool: Spool | None, share: float
    ) -> None:
        for counted, _ in self._each(partial(_count, share), selection, self._slices(total)):
            for documents, counts in counted:
                add(documents, counts)
                self.control.progress.advance(documents)

    def write(
        self,
        selection: Selection,
        total: int,
        summary: Summary,
        builder: VocabularyBuilder | None = None,
        spool: Spool | None = None,
    ) -> None:
        counts = [f.name for f in dataclasses.fields(Summary) if f.type is int]
        for done, failures in self._each(_write, selection, self._slices(total)):
            for name in set(counts) - {"failed"}:
                setattr(summary, name, getattr(summary, name) + getattr(done, name))
            for failure in failures:
                self.control.fail(summary, failure)
            self.control.progress.advance(done.documents)

    def _slices(self, documents: int) -> int:
        return min(MAX_SLICES, max(2 * self._actors.size, documents // _DOCUMENTS_A_SLICE))

    def _each(
        self, task: Callable[[Job, Selection], R], selection: Selection, slices: int
    ) -> Iterator[tuple[R, list[Failure]]]:
        state = self.plan.indices, self.plan.settings, selection, self.snapshot, self.terms_changed
        work = self._ray.put(_Work(*state))
        return self._actors.each(lambda actor, part: actor.run.remote(task, work, part), slices)

    @cached_property
    def _actors(self) -> Actors:
        """One for each free GPU, or for each free core; PyTorch takes cores in groups."""
        from ray._private.state import available_resources_per_node  # A documented developer API.

        is_heavy, hardware = self.plan.settings.recipe.needs_torch, self.hardware
        has_gpu = "GPU" in self._ray.cluster_resources()
        on_gpu = hardware.on_gpu or (is_heavy and hardware.device == "auto" and has_gpu)
        if on_gpu and not has_gpu:
            raise UsageError("The Ray cluster has no GPU. Use --device cpu.")
        free = list(available_resources_per_node().values())
        needs = actor_needs(free, _TORCH_CORES if is_heavy else 1, on_gpu, hardware.workers)
        own: dict[str, Any] = {"device": "cuda" if on_gpu else "cpu", "workers": 1}
        own["max_rate"] = self.options.max_rate and self.options.max_rate / len(needs)
        options = EnrichOptions(**given(self.options) | given(hardware) | own)
        actor = self._ray.remote(max_concurrency=2)(_Actor)  # Two, so that `stop` gets through.
        setup = self._store_options, self._ray.put(self.plan), options, self._variables
        return Actors(
            self._ray, lambda sizes: actor.options(**sizes).remote(*setup), needs, self.control
        )
