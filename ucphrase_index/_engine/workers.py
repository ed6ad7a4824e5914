"""Runs tasks on every core or GPU."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._base.parallel import HUGE_CHARACTERS, usable_cores
from ucphrase_index._engine import tasks
from ucphrase_index._engine.enricher import Enricher
from ucphrase_index._engine.process import LostError, Task, WorkerProcess
from ucphrase_index._engine.recipe import Recipe
from ucphrase_index._engine.tasks import NOT_COUNTED, TOO_HEAVY, Batch, Context, Counted, Result
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._taggers.registry import check_installed
from ucphrase_index._text.fields import characters

R = TypeVar("R")

_FEEDERS_A_GPU = 4


class Workers:
    """Each method named after a function in `tasks` runs it on a worker."""

    def __init__(
        self, model: Model, recipe: Recipe, hardware: Hardware, isolated: bool = False
    ) -> None:
        """With `isolated`, no model is loaded in this process."""
        check_installed(model, recipe.tagger, hardware)
        devices = _process_devices(recipe, hardware)
        # With no devices there is still one process, which only a huge document starts.
        self._processes = [
            WorkerProcess(model, recipe, replace(hardware, device=device))
            for device in devices or [hardware.device]
        ]
        self._second_try = threading.Lock()
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._local = None if devices or isolated else Enricher(model, recipe, hardware)
        # Without processes, a second thread splits and ranks while the first has the model.
        self.size = len(devices) or (2 if recipe.needs_torch else 1)
        self._threads = ThreadPoolExecutor(self.size)
        self.depth = 2 * self.size + 2

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.close()

    def start(self, count: int) -> "list[Future[list[Result]]]":
        """Start up to `count` workers, and do not wait for them."""
        return [self.enrich([]) for _ in range(min(count, self.size))]

    def warm(self, count: int | None = None) -> None:
        """Start `count` workers now, or all of them, and raise if the tagger cannot be loaded."""
        for started in self.start(count or self.size):
            started.result()

    def count(self, batch: Batch, context: Context, share: float, keep: bool) -> "Future[Counted]":
        task = partial(tasks.count, batch=batch, context=context, share=share, keep=keep)
        return self._submit(task, batch, NOT_COUNTED)

    def finish(
        self, batch: Batch, analyses: bytes, text_hashes: Sequence[str], context: Context
    ) -> "Future[list[Result]]":
        task = partial(tasks.finish, analyses=analyses, text_hashes=text_hashes, context=context)
        return self._submit(task, batch, [TOO_HEAVY])

    def enrich(self, batch: Batch, context: Context | None = None) -> "Future[list[Result]]":
        return self._submit(partial(tasks.enrich, batch=batch, context=context), batch, [TOO_HEAVY])

    def _submit(self, task: Task[R], batch: Batch, if_lost: R) -> "Future[R]":
        """One huge document may take all the memory there is, so it never runs in this process.

        If it ends two workers, the result is `if_lost`.
        """
        if is_one_huge(batch):
            return self._threads.submit(self._at_risk, task, if_lost)
        if self._local:
            return self._threads.submit(task, self._local)
        return self._threads.submit(self._in_process, task)

    def _at_risk(self, task: Task[R], if_lost: R) -> R:
        try:
            return self._in_process(task)
        except LostError:
            return if_lost

    def _in_process(self, task: Task[R]) -> R:
        process = self._idle.get()
        try:
            with suppress(LostError):
                return process.call(task)
            with self._second_try:  # One at a time, in case two batches were too much together.
                return process.call(task)
        finally:
            self._idle.put(process)


def is_one_huge(batch: Batch) -> bool:
    return len(batch) == 1 and characters(batch[0]) >= HUGE_CHARACTERS


def _process_devices(recipe: Recipe, hardware: Hardware) -> list[str]:
    """A device for each process to start; none if this process should do the work."""
    if hardware.on_gpu:
        gpus = hardware.devices
        count = hardware.workers or min(usable_cores(), _FEEDERS_A_GPU * len(gpus))
        devices = [gpus[number % len(gpus)] for number in range(max(count, len(gpus)))]
    elif recipe.needs_torch:  # PyTorch uses every core itself, and a copy costs a gigabyte.
        devices = [hardware.device] * (hardware.workers or 1)
    else:
        devices = [hardware.device] * (hardware.workers or usable_cores())
    return devices if len(devices) > 1 else []
