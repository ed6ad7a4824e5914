"""The back end that runs tasks on Ray. Each actor does what a local worker process would."""

import copy
import io
import os
import pickle
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._execution.context import JobConfig, Task, WorkerContext
from ucphrase_index._execution.executor import TASKS_PER_WORKER, Executor
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._execution.ray_actors import ActorPool, Resources, actor_resources
from ucphrase_index._execution.ray_cluster import LOCAL, ray_session, users_home
from ucphrase_index._execution.spill_file import SpillFile, SpillHandle
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.device_placement import needs_torch
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.opening import open_store

R = TypeVar("R")

_CORES_PER_TORCH_ACTOR = 4
_CORES_PER_GPU = 8  # These cores split and rank the text that the GPU scores.


class RayExecutor(Executor):
    """Starts an actor for each free GPU or core, or for every few cores if PyTorch tags."""

    def __init__(
        self, model: Model, recipe: Recipe, hardware: Hardware, store: Store, control: Control
    ) -> None:
        super().__init__()
        self._model, self._recipe, self._hardware = model, recipe, hardware
        self._store, self._control = store, control
        self._job: tuple[int, list[Any]] | None = None
        # This process runs only the few tasks that read much of the spill file. None of them tags.
        self._local = WorkerContext(model, recipe, hardware)
        self._local.store, self._local.spill = store, self.spill

    def connect(self, address: str) -> None:
        self._ray = ray = self.resources.enter_context(ray_session(address))
        from ray._private.state import available_resources_per_node  # A documented developer API.

        self.on_gpu, remote_class = self._uses_gpus(), ray.remote(_Actor)
        model, variables = ray.put(replace(self._model)), users_home() if address == LOCAL else {}

        def start(resources: Resources) -> tuple[Any, int]:
            workers = resources["num_cpus"] if self.on_gpu else 1
            device, slots = "cuda" if self.on_gpu else "cpu", TASKS_PER_WORKER + workers - 1
            hardware = replace(self._hardware, device=device, workers=workers)
            actor = remote_class.options(**resources, max_concurrency=slots)
            arguments = model, self._recipe, hardware, self._store.options, variables
            return actor.remote(*arguments), slots

        cores = _CORES_PER_TORCH_ACTOR if needs_torch(self._model, self._recipe) else 1
        wanted = actor_resources(
            list(available_resources_per_node().values()),
            _CORES_PER_GPU if self.on_gpu else cores,
            self.on_gpu,
            self._hardware.workers,
        )
        self._actors = ActorPool(ray, start, wanted, self._control)
        self.workers, self.max_tasks = len(wanted), self._actors.slots
        self._threads = ThreadPoolExecutor(self.max_tasks)
        self.resources.callback(self._threads.shutdown, wait=False, cancel_futures=True)
        self.resources.callback(self._actors.close)

    def configure(self, job: JobConfig) -> None:
        # Ray would fetch a bare reference for every task, but leaves one inside a list alone.
        self._job = self._job[0] + 1 if self._job else 0, [self._ray.put(job)]
        self._local.configure(self._job[0], lambda: job)

    def submit(self, task: Task[R], needs_model: bool = True) -> "Future[R]":
        job = self._job

        def call() -> Any:
            request = _dumps(task, self.spill)
            answer = self._actors.call(lambda actor: actor.run.remote(job, request))
            return _loads(answer, self.spill)

        return self._threads.submit(call)

    def run_beside_spill(self, task: Task[R]) -> R:
        return task(self._local)

    def _uses_gpus(self) -> bool:
        hardware, has_gpu = self._hardware, "GPU" in self._ray.cluster_resources()
        if hardware.on_gpu and not has_gpu:
            raise UsageError('The Ray cluster has no GPU. Use `device="cpu"`.')
        may_choose_gpu = hardware.device == "auto" and hardware.precision != "int8"
        if may_choose_gpu and has_gpu and needs_torch(self._model, self._recipe):
            self._control.progress.note('Using Ray\'s GPUs. `device="cpu"` leaves them alone.')
            return True
        return hardware.on_gpu


class _Actor:
    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        hardware: Hardware,
        store: StoreOptions,
        variables: Mapping[str, str],
    ) -> None:
        os.environ.update(variables)
        # An error in this constructor would only show as a lost actor, so this waits for a task.
        taggers = cache(partial(local_executor, model, recipe, hardware))
        lock = threading.Lock()

        def delegate(task: Task[R]) -> "Future[R]":
            with lock:
                return taggers().submit(task)

        self._worker = WorkerContext(model, recipe, hardware, delegate)
        self._worker.store = open_store(store)

    def ready(self) -> None:
        """Answers as soon as Ray has placed this actor."""

    def run(self, job: tuple[int, list[Any]] | None, request: bytes) -> bytes:
        """Run a pickled task, with a spill file in memory that lasts only as long as the task."""
        import ray

        if job:
            self._worker.configure(job[0], lambda: ray.get(job[1][0]))
        worker = copy.copy(self._worker)
        worker.spill = SpillFile(io.BytesIO())
        return _dumps(_loads(request, worker.spill)(worker), worker.spill)


def _dumps(value: Any, spill: SpillFile) -> bytes:
    """Pickle `value` for another machine, with the content of each spill handle in it."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: Any) -> bytes | None:
            return spill.get_bytes(item.start, item.size) if isinstance(item, SpillHandle) else None

    Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def _loads(data: bytes, spill: SpillFile) -> Any:
    """The reverse of `_dumps`. The handles' content goes into this machine's spill file."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, content: bytes) -> SpillHandle[Any]:
            return SpillHandle(*spill.put_bytes(content))

    return Unpickler(io.BytesIO(data)).load()
