"""The workers of a job on one machine: processes, or else threads of this one."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import count
from typing import Any, Protocol, TypeVar

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._execution.context import Assignment, Desk, Office, Task, attend
from ucphrase_index._execution.spill_file import Parcel, Shelf
from ucphrase_index._execution.workers import Tagging, Worker, Workers
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._stores.base import Store
from ucphrase_index._stores.opening import open_store

R = TypeVar("R")

# While one of a worker's tasks has its core, the others wait for the cluster or for a device.
TASKS_A_WORKER = 3


class Crew(Protocol):
    shelf: Shelf

    @property
    def size(self) -> int:
        """How many tasks it can have in hand."""

    def start(self, count: int) -> None:
        """Let up to `count` workers load the model, and do not wait for them."""

    def assign(self, assignment: Assignment) -> None:
        """For the tasks from now on."""

    def submit(self, task: Task[R], tags: bool) -> "Future[tuple[R, bool]]":
        """As `attend` answers. A task that `tags` needs the networks."""

    def near_shelf(self, task: Task[R]) -> R:
        """Run a task that reads much of the shelf, where that is cheap."""


class Threads:
    """They read and write through the job's own store, and leave the tagging to `workers`."""

    def __init__(self, store: Store, model: Model, workers: Workers, shelf: Shelf) -> None:
        self._store, self._model, self._workers, self.shelf = store, model, workers, shelf
        self.size = TASKS_A_WORKER if workers.here else 2 + workers.size
        self._threads = ThreadPoolExecutor(self.size)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def start(self, count: int) -> None:
        self._workers.start(count)

    def assign(self, assignment: Assignment) -> None:
        office = Office(assignment, self._store, self._workers, self._model)
        self._desk = Desk(office, self.shelf)

    def submit(self, task: Task[R], tags: bool) -> "Future[tuple[R, bool]]":
        return self._threads.submit(attend, task, self._desk)

    def near_shelf(self, task: Task[R]) -> R:
        return task(self._desk)


class Processes:
    """Each opens the store for itself. Credentials reach it by its pipe, and never by the shelf."""

    def __init__(self, store: StoreOptions, workers: Workers, shelf: Shelf) -> None:
        self._store, self._workers, self.shelf = store, workers, shelf
        # The embedded store is never waited for, and its writers must not share a core.
        waits = store.is_cluster or workers.hardware.on_gpu
        self.size, self._numbers = workers.size * (TASKS_A_WORKER if waits else 1), count()

    def start(self, count: int) -> None:
        self._workers.start(count)

    def assign(self, assignment: Assignment) -> None:
        self._assigned = next(self._numbers), self.shelf.put(assignment)

    def submit(self, task: Task[R], tags: bool) -> "Future[tuple[R, bool]]":
        place = self._store, self.shelf.file.fileno(), *self._assigned
        return self._workers.run(partial(_IN_THIS_PROCESS.attend, *place, task), tags)

    def near_shelf(self, task: Task[R]) -> R:
        return self.submit(task, tags=False).result()[0]


class _Seat:
    """What a worker process keeps from one task to the next."""

    def __init__(self) -> None:
        self._lock, self._number = threading.Lock(), -1

    def __reduce__(self) -> str:
        return "_IN_THIS_PROCESS"

    def attend(
        self,
        store: StoreOptions,
        file: int,
        number: int,
        assignment: Parcel[Assignment],
        task: Task[Any],
        worker: Worker,
    ) -> tuple[Any, bool]:
        with self._lock:
            if self._number < 0:
                self._store, self._shelf = open_store(store), Shelf(os.fdopen(file, "r+b"), True)
            if number != self._number:
                tagging, own = Tagging(worker.submit, worker.size), self._shelf.get(assignment)
                office = Office(own, self._store, tagging, worker.model)
                self._desk, self._number = Desk(office, self._shelf), number
            desk = self._desk
        return attend(task, desk)


_IN_THIS_PROCESS = _Seat()
