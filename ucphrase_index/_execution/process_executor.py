"""The back end that runs tasks on a process for each core, and the choice of a back end."""

import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._base.progress import Progress
from ucphrase_index._execution.context import JobConfig, Task, WorkerContext, with_device_at
from ucphrase_index._execution.device_client import DeviceAddress
from ucphrase_index._execution.device_server import DeviceServer, DeviceUsage
from ucphrase_index._execution.executor import TASKS_PER_WORKER, Executor, ThreadExecutor
from ucphrase_index._execution.processes import ChildProcess, WorkerLostError
from ucphrase_index._execution.spill_file import CAN_BE_SHARED, SpillFile, SpillHandle
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.device_placement import Placement, place_workers, with_device
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.opening import open_store

R = TypeVar("R")

_MAX_CALLS_PER_PROCESS = 4
_WORKER_LOST = "A worker ended, perhaps for lack of memory. Another takes over."


def local_executor(
    model: Model,
    recipe: Recipe,
    hardware: Hardware,
    progress: Progress | None = None,
    store: Store | None = None,
) -> Executor:
    """The executor that suits this machine. Give a `store` if its tasks work on an index."""
    note = (progress or Progress()).note
    hardware = with_device(model, recipe, hardware, note)
    placement = place_workers(model, recipe, hardware)
    processes = partial(ProcessExecutor, model, recipe, hardware, placement, note)
    if len(placement.devices) == 1:
        threads = ThreadExecutor(WorkerContext(model, recipe, hardware), hardware.on_gpu)
    elif store is None:
        return processes()
    elif store.options and CAN_BE_SHARED:
        return processes(store.options)
    else:  # Another process cannot use the caller's own client, so the processes only tag.
        taggers = processes()
        worker = WorkerContext(model, recipe, hardware, delegate=taggers.submit)
        threads = ThreadExecutor(worker, hardware.on_gpu, taggers.workers)
        threads.resources.enter_context(taggers)
    if store:
        threads.worker.store = store
    return threads


class ProcessExecutor(Executor):
    """A process starts with its first task, so a small job pays for one at most.

    Each opens the store for itself. Credentials reach it by its pipe, and never by the spill file.
    """

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        hardware: Hardware,
        placement: Placement,
        note: Callable[[str], None],
        store: StoreOptions | None = None,
    ) -> None:
        super().__init__()
        self.workers, self.on_gpu = len(placement.devices), hardware.on_gpu
        # A task on the embedded store never waits, and two writers should not share a core.
        tasks_wait = self.on_gpu or (store and store.is_cluster)
        self.max_tasks = self.workers * (TASKS_PER_WORKER if tasks_wait else 1)
        self._job: tuple[int, SpillHandle[JobConfig]] | None = None
        self._tasks_in_flight = [0] * self.workers
        self._counting_lock, self._retry_lock = threading.Lock(), threading.Lock()
        self._device_addresses: set[DeviceAddress] = set()

        self.spill.is_shared = store is not None
        files = [self.spill.file.fileno()] if store else []
        model, on_loss = replace(model), partial(note, _WORKER_LOST)  # A copy has no caches.
        on_device = {name: replace(hardware, device=name) for name in placement.devices}
        self._device_servers = {
            name: ChildProcess(partial(DeviceServer, model, placement.networks, options), on_loss)
            for name, options in on_device.items()
            if placement.networks
        }
        self._devices = placement.devices
        self._processes = [
            ChildProcess(
                partial(_new_context, model, recipe, on_device[name], store, *files),
                on_loss,
                files,
                is_single_threaded=True,
            )
            for name in placement.devices
        ]
        self._threads = ThreadPoolExecutor(_MAX_CALLS_PER_PROCESS * self.workers)
        self.resources.callback(self._stop)

    def configure(self, job: JobConfig) -> None:
        self._job = self._job[0] + 1 if self._job else 0, self.spill.put(job)

    def submit(self, task: Task[R], needs_model: bool = True) -> "Future[R]":
        with self._counting_lock:
            least_busy = self._tasks_in_flight.index(min(self._tasks_in_flight))
            self._tasks_in_flight[least_busy] += 1
        if self._job:
            task = partial(_with_job, *self._job, task)
        return self._threads.submit(self._run, least_busy, task, needs_model)

    def device_usage(self) -> list[DeviceUsage]:
        return [server.call(DeviceServer.usage) for server in self._device_servers.values()]

    def _run(self, number: int, task: Task[R], needs_model: bool) -> R:
        """Run `task` on the process with this `number`, and once more if that process ends."""
        process, server = self._processes[number], self._device_servers.get(self._devices[number])

        def call() -> R:
            if not (needs_model and server):
                return process.call(task)
            self._device_addresses.add(address := server.call(DeviceServer.address))
            return process.call(partial(with_device_at, address, task))

        try:
            with suppress(WorkerLostError):
                return call()
            with self._retry_lock:  # One at a time, in case two tasks together were too much.
                return call()
        finally:
            with self._counting_lock:
                self._tasks_in_flight[number] -= 1

    def _stop(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.close()
        for server in self._device_servers.values():
            server.close()
        for address in self._device_addresses if os.name == "posix" else ():
            shutil.rmtree(os.path.dirname(address.socket), ignore_errors=True)


def _new_context(
    model: Model, recipe: Recipe, hardware: Hardware, store: StoreOptions | None, spill: int = -1
) -> WorkerContext:
    """Runs in a new worker process. `spill` is the inherited descriptor of the spill file."""
    worker = WorkerContext(model, recipe, hardware)
    if store:
        worker.store, worker.spill = open_store(store), SpillFile(os.fdopen(spill, "r+b"), True)
    return worker


def _with_job(number: int, job: SpillHandle[JobConfig], task: Task[R], worker: WorkerContext) -> R:
    worker.configure(number, partial(worker.spill.get, job))
    return task(worker)
