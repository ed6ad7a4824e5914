"""Runs tasks on every core, and feeds each GPU from them."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

from ucphrase_index._analysis.fields import characters
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._base.parallel import HUGE_CHARACTERS
from ucphrase_index._base.progress import Progress
from ucphrase_index._execution import tagging_tasks as tasks
from ucphrase_index._execution.device_client import Link, RemoteNetwork
from ucphrase_index._execution.device_server import DeviceProcess, Usage
from ucphrase_index._execution.processes import Child, LostError
from ucphrase_index._execution.tagging_tasks import (
    NOT_COUNTED,
    TOO_HEAVY,
    Batch,
    Context,
    Counted,
    Result,
)
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.device_placement import Layout, layout_for, needs_torch, with_device
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._pipeline.router import Routed, Router

R = TypeVar("R")
Task = Callable[[Router], R]  # It must pickle, as a `partial` of a function in `tasks` does.

_CALLS_A_PROCESS = 4
_LOST = "A worker ended, perhaps for lack of memory. Another takes over."
_VARIABLES = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # Else each thread keeps what it has freed to itself.
    # One batch's arrays then take the memory of the last, and need no new pages from the system.
    **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(16 << 20)),
}


class Worker:
    """One process's router, which is loaded when it is first needed."""

    def __init__(
        self, model: Model, recipe: Recipe, hardware: Hardware, is_apart: bool = False
    ) -> None:
        self.model, self._setup, self._loading = model, (recipe, hardware), threading.Lock()
        self._router: Router | None = None
        self.link: Link | None = None  # To the process that runs its networks, if one does.
        # A second thread splits and ranks while the first waits for a network.
        self.size = 2 if needs_torch(model, recipe) or hardware.on_gpu else 1
        self._threads = ThreadPoolExecutor(self.size)
        make = partial(Worker, replace(model), recipe, hardware, is_apart=True)
        self._apart = None if is_apart else Child(make, _VARIABLES)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._apart:
            self._apart.close()

    def submit(self, task: Task[R], if_lost: R | None) -> "Future[R]":
        """One huge document may take all the memory there is, so it runs in a process apart.

        Give `if_lost` for such a one. It is the result if the document ends two processes.
        """
        if if_lost is None or self._apart is None:
            return self._threads.submit(lambda: task(self._loaded()))
        return self._threads.submit(self._at_risk, self._apart, task, if_lost)

    def _at_risk(self, apart: "Child[Worker]", task: Task[R], if_lost: R) -> R:
        for _ in range(2):
            with suppress(LostError):
                return apart.call(partial(_linked, self.link, partial(_tagging, task, None)))
        return if_lost

    def _loaded(self) -> Router:
        with self._loading:
            if self._router is None:
                names = self.link.networks if self.link else ()
                remote = {name: RemoteNetwork(name, self._current_link) for name in names}
                self._router = Router(self.model, *self._setup, remote)
        return self._router

    def _current_link(self) -> Link:
        assert self.link
        return self.link


def _linked(link: Link | None, task: Callable[[Worker], R], worker: Worker) -> R:
    worker.link = link
    return task(worker)


def _tagging(task: Task[R], if_lost: R | None, worker: Worker) -> R:
    return worker.submit(task, if_lost).result()


class Tagging:
    """Each method named after a function in `tasks` runs it by `submit`."""

    def __init__(self, submit: Callable[[Task[R], R | None], "Future[R]"], size: int) -> None:
        self._submit: Callable[..., Future] = submit  # type: ignore[type-arg]
        self.size, self.depth = size, 2 * size + 2

    def count(self, batch: Batch, context: Context, share: float, keep: bool) -> "Future[Counted]":
        task = partial(tasks.count, batch=batch, context=context, share=share, keep=keep)
        return self._submit(task, NOT_COUNTED if is_one_huge(batch) else None)

    def finish(self, analysis: Routed | None, context: Context) -> "Future[list[Result]]":
        task = partial(tasks.finish, analysis=analysis, context=context)
        return self._submit(
            task, [TOO_HEAVY] if analysis and is_one_huge(analysis.documents) else None
        )

    def enrich(
        self, batch: Batch, context: Context | None = None, briefs: bool = False
    ) -> "Future[list[Result]]":
        task = partial(tasks.enrich, batch=batch, context=context, briefs=briefs)
        return self._submit(task, [TOO_HEAVY] if is_one_huge(batch) else None)


class Workers(Tagging):
    """Processes start when there is work for them, so a small job pays for one at most."""

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        hardware: Hardware,
        progress: Progress | None = None,
        files: Sequence[int] = (),
        layout: Layout | None = None,
    ) -> None:
        """The processes inherit the descriptors `files`. A `layout` overrules the usual one."""
        note = (progress or Progress()).note
        self.hardware = hardware = with_device(model, recipe, hardware, note)
        child = partial(Child, on_loss=partial(note, _LOST))
        layout = layout or layout_for(model, recipe, hardware)
        bare = replace(model)  # Without its caches.
        self.here = Worker(model, recipe, hardware) if len(layout.workers) == 1 else None
        own = {name: replace(hardware, device=name) for name in layout.workers}
        self._devices = {
            name: child(partial(DeviceProcess, bare, layout.networks, own[name]))
            for name in own
            if layout.networks
        }
        self._processes = [
            (child(partial(Worker, bare, recipe, own[name]), _VARIABLES, files), name)
            for name in layout.workers
            if not self.here
        ]
        self._loads, self._links = [0] * len(self._processes), set[Link]()
        self._choosing, self._second_try = threading.Lock(), threading.Lock()
        self._threads = ThreadPoolExecutor(_CALLS_A_PROCESS * len(layout.workers))
        if self.here:
            super().__init__(self.here.submit, self.here.size)
        else:
            super().__init__(
                lambda task, if_lost: self.run(partial(_tagging, task, if_lost)), len(self._loads)
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self.here:
            self.here.close()
        for process, _name in self._processes:
            process.close()
        for device in self._devices.values():
            device.close()
        for link in self._links if os.name == "posix" else ():
            shutil.rmtree(os.path.dirname(link.address), ignore_errors=True)

    def start(self, count: int) -> "list[Future[list[Result]]]":
        """Start up to `count` workers, and do not wait for them."""
        return [self.enrich([]) for _ in range(min(count, self.size))]

    def warm(self, count: int | None = None) -> None:
        """Start `count` workers now, or all of them, and raise if the tagger cannot be loaded."""
        for started in self.start(count or self.size):
            started.result()

    def usage(self) -> list[Usage]:
        """What each device's process has done."""
        return [device.call(DeviceProcess.usage) for device in self._devices.values()]

    def run(self, task: Callable[[Worker], R], tags: bool = True) -> "Future[R]":
        """On the process that has the least to do. A task that `tags` needs the networks."""
        with self._choosing:
            number = self._loads.index(min(self._loads))
            self._loads[number] += 1
        return self._threads.submit(self._in_process, number, task, tags)

    def _in_process(self, number: int, task: Callable[[Worker], R], tags: bool) -> R:
        process, device = self._processes[number]

        def call() -> R:
            if not (tags and device in self._devices):
                return process.call(task)
            self._links.add(link := self._devices[device].call(DeviceProcess.link))
            return process.call(partial(_linked, link, task))

        try:
            with suppress(LostError):
                return call()
            with self._second_try:  # One at a time, in case two tasks were too much together.
                return call()
        finally:
            with self._choosing:
                self._loads[number] -= 1


def is_one_huge(batch: Batch) -> bool:
    return len(batch) == 1 and characters(batch[0]) >= HUGE_CHARACTERS
