"""The main job on Ray: each actor reads, tags and writes slices of the index by itself."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ucphrase_index._arrays import Ints
from ucphrase_index._errors import UCPhraseError, UsageError, reason
from ucphrase_index._jobs import snapshot
from ucphrase_index._jobs.control import Control
from ucphrase_index._jobs.enrich import MAX_SLICES, Job
from ucphrase_index._jobs.passes import Mode
from ucphrase_index._jobs.plan import Plan
from ucphrase_index._jobs.vocabulary import VocabularyBuilder
from ucphrase_index._ranking.statistics import Statistics, StatisticsCounter
from ucphrase_index._results import Failure, Summary
from ucphrase_index._stores.base import Ref, Store
from ucphrase_index._tagging.loading import Hardware

LOCAL = "local"
_DOCUMENTS_A_SLICE = 20_000
_RESTARTS = 5
_TORCH_CORES = 4


class _Actor:
    """A slice can be done twice without harm, so Ray may repeat it after losing a worker."""

    def __init__(
        self, open_store: Callable[[], Store], plan: Plan, hardware: Hardware, mode: Mode
    ) -> None:
        self._failures: list[Failure] = []
        control = Control(on_failure=self._failures.append)
        self._job = Job(open_store(), plan, hardware, control, mode)

    def stop(self) -> None:
        self._job.control.stop.set()

    def check(self, _: tuple[int, int]) -> None:
        self._job.check_tagger()

    def count(self, part: tuple[int, int], share: float) -> tuple[int, Ints]:
        found: list[tuple[int, Ints]] = [(0, np.zeros(0, np.uint64))]
        items = self._job.items(replace(self._job.plan.selection, part=part, share=share))
        self._job.new_pass(Summary()).count(items, lambda *counted: found.append(counted), None)
        return sum(count for count, _ in found), np.concatenate([hashes for _, hashes in found])

    def write(self, part: tuple[int, int], statistics: Statistics) -> Summary:
        summary = Summary()
        self._failures.clear()
        self._job.use(statistics)
        items = self._job.items(replace(self._job.plan.selection, part=part))
        self._job.new_pass(summary).tag_and_write(items)
        return replace(summary, failures=list(self._failures))


class RayJob(Job):
    passes_here = False

    def connect(self, address: str, open_store: Callable[[], Store]) -> "RayJob":
        """`open_store` is sent to the actors, which each connect for themselves."""
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if address == LOCAL:
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray's switch for loopback only.
        try:
            import ray
        except ImportError:
            raise UsageError(
                "--ray needs the ray extra: in a clone, pip install '.[ray]'."
            ) from None
        local = (
            {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
            if address == LOCAL
            else {}
        )
        self._resources.enter_context(redirect_stdout(sys.stderr))  # Ray prints of lost workers.
        self._ray: Any = ray
        self._open_store = open_store
        try:
            self._ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
        except (OSError, ValueError, RuntimeError) as error:
            raise UCPhraseError(
                f"Cannot start or reach Ray at {address}: {reason(error)}"
            ) from error
        self._resources.callback(ray.shutdown)
        return self

    def check_tagger(self) -> None:
        list(self._each("check", 1))

    def enrich(
        self,
        summary: Summary,
        steps: tuple[str, ...],
        part: tuple[int, int],
        builder: VocabularyBuilder | None,
    ) -> None:
        total, progress = self.store.count(self.plan.selection), self.control.progress
        slices = min(MAX_SLICES, max(2 * len(self._actors), total // _DOCUMENTS_A_SLICE))
        if (statistics := self.stored_statistics(steps, total)) is None:
            share, counter = (
                1.0 if self.mode.rerank else snapshot.sample_share(total),
                StatisticsCounter(),
            )
            progress.begin("Counting phrases", round(total * share))
            for documents, hashes in self._each("count", slices, share):
                counter.add(documents, hashes)
                progress.advance(documents)
            statistics = counter.finish()
            if self.control.stop.is_set():
                return
            statistics = self.keep(statistics, steps, total)
        if "documents" in steps:
            progress.begin("Enriching", total)
            for done in self._each("write", slices, self._ray.put(statistics)):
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
    def _actors(self) -> list[Any]:
        """One for each GPU, or for each core; PyTorch takes cores in groups."""
        available = self._ray.cluster_resources()
        is_heavy, cores = self.plan.settings.recipe.needs_torch, int(available.get("CPU", 1))
        on_gpu = self.hardware.on_gpu or (
            is_heavy and self.hardware.device == "auto" and "GPU" in available
        )
        if on_gpu and "GPU" not in available:
            raise UsageError("The Ray cluster has no GPU. Use --device cpu.")
        group = min(cores, _TORCH_CORES) if is_heavy and not on_gpu else 1
        most = int(available["GPU"]) if on_gpu else cores // group
        count = min(most, self.hardware.workers or most)
        hardware = replace(self.hardware, device="cuda" if on_gpu else "cpu", workers=1)
        mode = replace(self.mode, max_rate=self.mode.max_rate and self.mode.max_rate / count)
        actor = self._ray.remote(
            num_cpus=group,
            num_gpus=int(on_gpu),
            max_restarts=_RESTARTS,
            max_task_retries=_RESTARTS,
            max_concurrency=2,  # So that `stop` gets through.
        )(_Actor)
        plan = self._ray.put(self.plan)
        return [actor.remote(self._open_store, plan, hardware, mode) for _ in range(count)]

    def _each(self, method: str, slices: int, *arguments: Any) -> Iterator[Any]:
        """The result for each slice, as the actors finish them."""
        waiting, idle = list(range(slices)), list(self._actors)
        running: dict[Any, tuple[Any, int]] = {}
        while running or (waiting and not self.control.stop.is_set()):
            if not idle and not running:
                raise UCPhraseError(
                    "Ray lost every worker. See its logs, then run again to do the rest."
                )
            while waiting and idle and not self.control.stop.is_set():
                actor, number = idle.pop(), waiting.pop()
                running[getattr(actor, method).remote((number, slices), *arguments)] = actor, number
            if self.control.stop.is_set():
                for actor, _ in running.values():
                    actor.stop.remote()
            for call in self._ray.wait(list(running), timeout=0.5)[0]:
                actor, number = running.pop(call)
                try:
                    yield self._ray.get(call)
                    idle.append(actor)
                except self._ray.exceptions.RayActorError:
                    waiting.append(number)
                except self._ray.exceptions.RayTaskError as error:
                    raise error.cause from None
