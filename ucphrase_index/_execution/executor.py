"""The interface for running tasks, and the back end that runs them on threads of this process."""

from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Self, TypeVar

from ucphrase_index._execution.context import JobConfig, Task, WorkerContext
from ucphrase_index._execution.spill_file import SpillFile
from ucphrase_index._execution.tagging_tasks import Batch, TaggingConfig, TaggingResult

R = TypeVar("R")

# While one of a worker's tasks has its core, the others wait for the cluster or for a device.
TASKS_PER_WORKER = 3


class Executor(ABC):
    """Runs each task with a `WorkerContext`: on threads, on processes or on Ray's actors."""

    workers: int  # How many batches it can tag at once.
    max_tasks: int  # How many of a job's tasks it should be given at once.
    on_gpu: bool

    def __init__(self) -> None:
        self.resources = ExitStack()  # Closed when the executor is.
        self.spill = SpillFile()
        self.resources.callback(self.spill.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()

    @abstractmethod
    def configure(self, job: JobConfig) -> None:
        """Set the job config of the tasks that are submitted from now on."""

    @abstractmethod
    def submit(self, task: Task[R], needs_model: bool = True) -> "Future[R]":
        """A task that does not need the model can run before a GPU has loaded it."""

    def run_beside_spill(self, task: Task[R]) -> R:
        """Run a task that reads much of the spill file, on the machine that has the file."""
        return self.submit(task, needs_model=False).result()

    def enrich(
        self, batch: Batch, config: TaggingConfig | None = None, with_fields: bool = False
    ) -> "Future[list[TaggingResult]]":
        """Tag one batch of documents. The arguments are those of `tagging_tasks.enrich`."""
        return self.submit(partial(_enrich, batch, config, with_fields))

    @property
    def queue_depth(self) -> int:
        """How many batches to submit ahead, so that no worker waits for the next."""
        return 2 * self.workers + 2

    def start_workers(self, count: int) -> "list[Future[list[TaggingResult]]]":
        """Let up to `count` workers load the model, and do not wait for them."""
        return [self.enrich([]) for _ in range(min(count, self.workers))]

    def warm_up(self, count: int | None = None) -> None:
        """Wait until `count` workers, or all, have loaded the model. Raises if they cannot."""
        for loading in self.start_workers(count or self.workers):
            loading.result()


class ThreadExecutor(Executor):
    """Runs tasks on threads, which share one context and so use the caller's store."""

    def __init__(self, worker: WorkerContext, on_gpu: bool, tagging_processes: int = 0) -> None:
        """Give the number of `tagging_processes` if `worker` delegates its tagging."""
        super().__init__()
        self.worker, self.on_gpu, worker.spill = worker, on_gpu, self.spill
        self.workers = tagging_processes or worker.tagging_threads
        self.max_tasks = TASKS_PER_WORKER + max(0, tagging_processes - 1)
        self._threads, self._job_number = ThreadPoolExecutor(self.max_tasks), 0
        self.resources.callback(self._threads.shutdown, cancel_futures=True)
        self.resources.callback(worker.close)

    def configure(self, job: JobConfig) -> None:
        self._job_number += 1
        self.worker.configure(self._job_number, lambda: job)

    def submit(self, task: Task[R], needs_model: bool = True) -> "Future[R]":
        return self._threads.submit(task, self.worker)

    def run_beside_spill(self, task: Task[R]) -> R:
        return task(self.worker)

    def enrich(
        self, batch: Batch, config: TaggingConfig | None = None, with_fields: bool = False
    ) -> "Future[list[TaggingResult]]":
        return self.worker.enrich(batch, config, with_fields)


def _enrich(
    batch: Batch, config: TaggingConfig | None, with_fields: bool, worker: WorkerContext
) -> list[TaggingResult]:
    return worker.enrich(batch, config, with_fields).result()
