"""What a task can use in the process where it runs: the tagger, the store and the job config."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from ucphrase_index._base.options.enriching import Hardware, RunOptions
from ucphrase_index._catalog.destination import Destination, destination_for
from ucphrase_index._catalog.plan import view_of
from ucphrase_index._catalog.settings import Settings
from ucphrase_index._execution import tagging_tasks
from ucphrase_index._execution.device_client import DeviceAddress, RemoteNetwork
from ucphrase_index._execution.processes import ChildProcess, WorkerLostError
from ucphrase_index._execution.spill_file import SpillFile
from ucphrase_index._execution.tagging_tasks import (
    NOT_COUNTED,
    OUT_OF_MEMORY,
    Batch,
    CountedBatch,
    TaggingConfig,
    TaggingResult,
    is_one_huge_document,
)
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.device_placement import needs_torch
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._pipeline.router import Routed, Router
from ucphrase_index._stores.base import IndexInfo, Store, View
from ucphrase_index._topics.snapshot import Snapshot

R = TypeVar("R")

# A task must pickle. It must also do no harm if it runs twice, as it does after a worker is lost.
Task = Callable[["WorkerContext"], R]


class JobConfig(NamedTuple):
    """What all the tasks of one pass over an index have in common. It holds no credentials."""

    index_name: str  # As the user gave it, so it may be an alias or a pattern.
    indices: Sequence[IndexInfo]
    settings: Settings
    options: RunOptions
    snapshot: Snapshot | None = None
    # The keys of changed terms and rules. With any, a document that looks current is compared too.
    pending: frozenset[str] = frozenset()


class WorkerContext:
    """Each worker process has one, which all of its tasks share.

    Tasks run on several threads, because they wait for the store. Their tagging is queued for one
    thread, or for two if a network runs in PyTorch, so that one can split text while one waits.
    """

    # Only a job on an index has these. `configure` sets all but `store` and `spill`.
    store: Store
    spill: SpillFile
    job: JobConfig
    destination: Destination
    view: View
    languages: Languages
    tagging_config: TaggingConfig

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        hardware: Hardware,
        delegate: Callable[[Task[R]], "Future[R]"] | None = None,
    ) -> None:
        """With a `delegate`, which submits a task to other processes, those do the tagging."""
        self.model, self._recipe, self._hardware = model, recipe, hardware
        self._delegate: Callable[..., Future] | None = delegate  # type: ignore[type-arg]
        self.device_address: DeviceAddress | None = None  # Set if a device server has the networks.
        self.tagging_threads = 2 if needs_torch(model, recipe) or hardware.on_gpu else 1
        self._threads = ThreadPoolExecutor(self.tagging_threads)
        self._sandbox = ChildProcess(
            partial(WorkerContext, replace(model), recipe, hardware), is_single_threaded=True
        )
        self._router: Router | None = None
        self._router_lock, self._job_lock = threading.Lock(), threading.Lock()
        self._job_number: int | None = None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._sandbox.close()

    def configure(self, number: int, load: Callable[[], JobConfig]) -> None:
        """Switch to the job config with this `number`. `load` is called only if it is a new one."""
        with self._job_lock:
            if number != self._job_number:
                self.job = job = load()
                settings, indices = job.settings, job.indices
                self.destination = destination_for(self.store, job.index_name, indices, settings)
                self.view = view_of(settings, indices)
                self.languages = Languages(self.model, settings.recipe)
                self.tagging_config = TaggingConfig(settings.recipe, job.snapshot)
                self._job_number = number

    def count(
        self, batch: Batch, config: TaggingConfig, share: float, keep: bool
    ) -> "Future[CountedBatch]":
        """Queue `tagging_tasks.count`."""
        task = partial(tagging_tasks.count, batch=batch, config=config, share=share, keep=keep)
        return self._queue(task, NOT_COUNTED if is_one_huge_document(batch) else None)

    def finish(self, kept: Routed | None, config: TaggingConfig) -> "Future[list[TaggingResult]]":
        """Queue `tagging_tasks.finish`."""
        task = partial(tagging_tasks.finish, analysis=kept, config=config)
        is_huge = kept and is_one_huge_document(kept.documents)
        return self._queue(task, [OUT_OF_MEMORY] if is_huge else None)

    def enrich(
        self, batch: Batch, config: TaggingConfig | None = None, with_fields: bool = False
    ) -> "Future[list[TaggingResult]]":
        """Queue `tagging_tasks.enrich`."""
        task = partial(tagging_tasks.enrich, batch=batch, config=config, with_fields=with_fields)
        return self._queue(task, [OUT_OF_MEMORY] if is_one_huge_document(batch) else None)

    def _queue(self, task: Callable[[Router], R], if_killed: R | None) -> "Future[R]":
        """A task that comes with `if_killed` may exhaust memory, so it runs in another process."""
        if self._delegate:
            return self._delegate(partial(_tag, task, if_killed))
        if if_killed is None:
            return self._threads.submit(lambda: task(self._loaded_router()))
        return self._threads.submit(self._in_sandbox, task, if_killed)

    def _in_sandbox(self, task: Callable[[Router], R], if_killed: R) -> R:
        """Returns `if_killed` if the task ends two processes in a row."""
        for _ in range(2):
            with suppress(WorkerLostError):
                tag = partial(_tag, task, None)
                return self._sandbox.call(partial(with_device_at, self.device_address, tag))
        return if_killed

    def _loaded_router(self) -> Router:
        def address() -> DeviceAddress:
            assert self.device_address
            return self.device_address

        with self._router_lock:
            if self._router is None:
                names = self.device_address.networks if self.device_address else ()
                remote = {name: RemoteNetwork(name, address) for name in names}
                self._router = Router(self.model, self._recipe, self._hardware, remote)
        return self._router


def with_device_at(address: DeviceAddress | None, task: Task[R], worker: WorkerContext) -> R:
    """Run `task` with the device server's present address, which changes if it is restarted."""
    worker.device_address = address
    return task(worker)


def _tag(task: Callable[[Router], R], if_killed: R | None, worker: WorkerContext) -> R:
    return worker._queue(task, if_killed).result()
