"""The main job on Ray. Each actor is one of its workers, and does what a local one would."""

import io
import os
import pickle
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any, NoReturn, TypeVar

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._catalog.plan import Plan
from ucphrase_index._execution.context import Assignment, Desk, Office, Task, attend
from ucphrase_index._execution.executor import TASKS_A_WORKER, Crew
from ucphrase_index._execution.ray_actors import Actors, Needs, actor_needs
from ucphrase_index._execution.ray_cluster import LOCAL, ray_session, users_home
from ucphrase_index._execution.scheduler import Order
from ucphrase_index._execution.spill_file import Parcel, Shelf
from ucphrase_index._execution.workers import Tagging, Workers
from ucphrase_index._indexing.job import Job
from ucphrase_index._stores.opening import open_store

R = TypeVar("R")

_TORCH_CORES, _CORES_A_GPU = 4, 8


def _packed(value: Any, shelf: Shelf) -> bytes:
    """Machines share no shelf, so each parcel travels with what it holds."""

    class Packer(pickle.Pickler):
        def persistent_id(self, own: Any) -> bytes | None:
            return shelf.get_bytes(own.start, own.size) if isinstance(own, Parcel) else None

    Packer(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def _unpacked(data: bytes, shelf: Shelf) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, content: bytes) -> Parcel[Any]:
            return Parcel(*shelf.put_bytes(content))

    return Unpacker(io.BytesIO(data)).load()


class _Actor:
    def __init__(
        self, store: StoreOptions, plan: Plan, hardware: Hardware, variables: Mapping[str, str]
    ) -> None:
        os.environ.update(variables)
        self._store, self._plan, self._hardware = open_store(store), plan, hardware
        self._lock, self._number = threading.Lock(), -1

    def ready(self) -> None:
        """Answers as soon as Ray has placed this actor."""

    def run(self, number: int, assignment: list[Any], task: bytes) -> bytes:
        """`assignment` is a reference in a list, so that Ray does not fetch it for every task."""
        import ray

        with self._lock:
            if number != self._number:
                self._office = Office(
                    ray.get(assignment[0]), self._store, self._workers, self._plan.model
                )
                self._number = number
            desk = Desk(self._office, Shelf(io.BytesIO()))
        return _packed(attend(_unpacked(task, desk.shelf), desk), desk.shelf)

    @cached_property
    def _workers(self) -> Workers:
        return Workers(self._plan.model, self._plan.settings.recipe, self._hardware)


class _RayCrew:
    def __init__(
        self, ray: Any, actors: Actors, here: Callable[[Assignment], Desk], shelf: Shelf
    ) -> None:
        self._ray, self._actors, self._desk_for, self.shelf = ray, actors, here, shelf
        self.size, self._numbers = actors.seats, count()
        self._threads = ThreadPoolExecutor(self.size)

    def close(self) -> None:
        self._actors.close()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def start(self, count: int) -> None:
        """The actors were asked for at the start."""

    def assign(self, assignment: Assignment) -> None:
        self._assigned = next(self._numbers), [self._ray.put(assignment)]
        self._desk = self._desk_for(assignment)

    def submit(self, task: Task[R], tags: bool) -> "Future[tuple[R, bool]]":
        assigned = self._assigned

        def call() -> Any:
            packed = _packed(task, self.shelf)
            answer = self._actors.call(lambda actor: actor.run.remote(*assigned, packed))
            return _unpacked(answer, self.shelf)

        return self._threads.submit(call)

    def near_shelf(self, task: Task[R]) -> R:
        return task(self._desk)


def _load_tagger(desk: Desk) -> None:
    desk.office.tagging.enrich([]).result()


def _no_tagging(*_: object) -> NoReturn:
    raise AssertionError("Only the actors tag.")


class RayJob(Job):
    def connect(self, address: str) -> None:
        self._ray: Any = self._resources.enter_context(ray_session(address))
        self._variables = users_home() if address == LOCAL else {}

    @cached_property
    def on_gpu(self) -> bool:
        hardware, has_gpu = self.hardware, "GPU" in self._ray.cluster_resources()
        if hardware.on_gpu and not has_gpu:
            raise UsageError("The Ray cluster has no GPU. Use --device cpu.")
        helps = self.is_heavy and hardware.device == "auto" and hardware.precision != "int8"
        if helps and has_gpu:
            self.control.progress.note("Using Ray's GPUs. --device cpu leaves them alone.")
        return hardware.on_gpu or (helps and has_gpu)

    def check_tagger(self) -> None:
        self.assign()
        list(self.dealer.each([Order(_load_tagger, tags=True)]))

    def new_crew(self) -> Crew:
        """An actor for each free GPU, or for each free core; PyTorch takes cores in groups."""
        from ray._private.state import available_resources_per_node  # A documented developer API.

        cores = _CORES_A_GPU if self.on_gpu else _TORCH_CORES if self.is_heavy else 1
        free = list(available_resources_per_node().values())
        plan = self._ray.put(replace(self.plan, model=replace(self.plan.model)))
        actor = self._ray.remote(_Actor)

        def start(needs: Needs) -> tuple[Any, int]:
            workers = needs["num_cpus"] if self.on_gpu else 1
            own = replace(self.hardware, device="cuda" if self.on_gpu else "cpu", workers=workers)
            seats, setup = TASKS_A_WORKER + workers - 1, (self.store.options, plan, own)
            placed = actor.options(**needs, max_concurrency=seats)
            return placed.remote(*setup, self._variables), seats

        needs = actor_needs(free, cores, self.on_gpu, self.hardware.workers)
        crew = _RayCrew(
            self._ray, Actors(self._ray, start, needs, self.control), self._desk, self.shelf
        )
        self._resources.callback(crew.close)
        return crew

    def _desk(self, assignment: Assignment) -> Desk:
        """For the few tasks that this process does itself, none of which tags."""
        office = Office(assignment, self.store, Tagging(_no_tagging, 0), self.plan.model)
        return Desk(office, self.shelf)
