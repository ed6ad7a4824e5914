"""Submits a job's tasks to an executor, as fast as the store and `--max-rate` allow."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from ucphrase_index._base.control import Control
from ucphrase_index._execution.context import Task, WorkerContext
from ucphrase_index._execution.executor import Executor

R = TypeVar("R")

# After a second Ctrl-C, running tasks get this long to end before the index that they fill goes.
_GRACE_SECONDS = 2.0


class StoppedError(Exception):
    """The job was stopped before a task could run."""


class ScheduledTask(NamedTuple, Generic[R]):
    task: Task[R]
    delay: float = 0.0  # The seconds that must pass before the next task is submitted.
    needs_model: bool = False


class Scheduler:
    """Controls the number of tasks in flight as TCP controls its congestion window.

    The window grows while the store keeps up, and halves when the store is busy or slow.
    """

    def __init__(self, executor: Executor, control: Control) -> None:
        self.executor, self.control = executor, control
        self._window = 1.0
        self._has_seen_strain = False  # From then on the window grows slowly.
        self._next_submission = 0.0

    def shorten_delay(self, seconds: float) -> None:
        """Let the next task start sooner, because an earlier one wrote less than was expected."""
        self._next_submission -= seconds

    def run(self, tasks: Iterable[ScheduledTask[R]], limit: int | None = None) -> Iterator[R]:
        """The results in the order that they come, with up to `limit` tasks in flight.

        After an error or a stop no more tasks are submitted, but those in flight give results.
        """
        limit = min(limit or self.executor.max_tasks, self.executor.max_tasks)
        running: dict[Future[tuple[R, bool]], float] = {}  # Each with the window at its start.
        try:
            yield from self._run(iter(tasks), running, limit)
        finally:
            wait(running, _GRACE_SECONDS)

    def _run(
        self,
        tasks: Iterator[ScheduledTask[R]],
        running: dict["Future[tuple[R, bool]]", float],
        limit: int,
    ) -> Iterator[R]:
        has_more, stop, upcoming = True, self.control.stop, None
        failure: BaseException | None = None
        while (has_more := has_more and not stop.is_set() and not failure) or running:
            delay = None
            if has_more and len(running) < min(int(self._window), limit):
                try:
                    upcoming = upcoming or next(tasks)
                except Exception as error:
                    has_more, failure = False, None if isinstance(error, StopIteration) else error
                    continue
                if (delay := self._next_submission - time.monotonic()) <= 0:
                    task = partial(_with_strain, upcoming.task)
                    running[self.executor.submit(task, upcoming.needs_model)] = self._window
                    self._next_submission, upcoming = time.monotonic() + upcoming.delay, None
                    continue
            if not running:
                stop.wait(delay)
            for future in wait(running, delay, FIRST_COMPLETED).done:
                window_at_start = running.pop(future)
                if (fault := future.exception()) is None:
                    result, was_strained = future.result()
                    self._resize_window(was_strained, window_at_start, limit)
                    yield result
                elif not isinstance(fault, StoppedError):
                    failure = failure or fault
        if failure:
            raise failure

    def _resize_window(self, was_strained: bool, window_at_start: float, limit: int) -> None:
        """Several tasks that meet the same busy spell halve the window only once."""
        if was_strained:
            self._window = max(1.0, min(self._window, window_at_start / 2))
            self._has_seen_strain = True
        elif self._window < limit:
            self._window += 1 / self._window if self._has_seen_strain else 1


def _with_strain(task: Task[R], worker: WorkerContext) -> tuple[R, bool]:
    """The task's result, and whether the store was busy, slow or out of reach while it ran."""
    before = worker.store.strain
    return task(worker), worker.store.strain > before
