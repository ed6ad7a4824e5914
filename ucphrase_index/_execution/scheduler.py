"""Hands a crew its tasks, as fast as the store and the user allow."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Generic, NamedTuple, TypeVar

from ucphrase_index._base.control import Control
from ucphrase_index._execution.context import Task
from ucphrase_index._execution.executor import Crew

R = TypeVar("R")

_LAST_WAIT = 2.0  # Seconds.


class StoppedError(Exception):
    """The job was stopped before this could be done."""


class Order(NamedTuple, Generic[R]):
    task: Task[R]
    seconds: float = 0.0  # Under --max-rate, how long the next order must wait for this one.
    tags: bool = False


class Dealer:
    """The number of tasks in flight grows while the store keeps up, and halves when it does not."""

    def __init__(self, crew: Crew, control: Control) -> None:
        self.crew, self.control = crew, control
        self._window, self._is_cautious = 1.0, False
        self._due = 0.0

    def refund(self, seconds: float) -> None:
        """An order has turned out to be lighter than it was taken for."""
        self._due -= seconds

    def each(self, orders: Iterable[Order[R]], most: int | None = None) -> Iterator[R]:
        """The results as they come, with up to `most` tasks in flight.

        After a fault or a stop it hands out no more, and gives the results of those in flight.
        """
        running: dict[Future[tuple[R, bool]], float] = {}  # Each with the window that it began in.
        try:
            yield from self._deal(
                iter(orders), running, min(most or self.crew.size, self.crew.size)
            )
        finally:  # After a second Ctrl-C, a short task still ends before its index is removed.
            wait(running, _LAST_WAIT)

    def _deal(
        self, source: Iterator[Order[R]], running: dict["Future[tuple[R, bool]]", float], limit: int
    ) -> Iterator[R]:
        is_open, stop, order = True, self.control.stop, None
        failure: BaseException | None = None
        while (is_open := is_open and not stop.is_set() and not failure) or running:
            delay = None
            if is_open and len(running) < min(int(self._window), limit):
                try:
                    order = order or next(source)
                except Exception as error:
                    is_open, failure = False, None if isinstance(error, StopIteration) else error
                    continue
                if (delay := self._due - time.monotonic()) <= 0:
                    running[self.crew.submit(order.task, order.tags)] = self._window
                    self._due, order = time.monotonic() + order.seconds, None
                    continue
            if not running:
                stop.wait(delay)
            for future in wait(running, delay, FIRST_COMPLETED).done:
                window = running.pop(future)
                if (fault := future.exception()) is None:
                    yield self._noted(*future.result(), window, limit)
                elif not isinstance(fault, StoppedError):
                    failure = failure or fault
        if failure:
            raise failure

    def _noted(self, result: Any, is_strained: bool, window: float, limit: int) -> Any:
        """The tasks that met the same trouble halve the window once between them."""
        if is_strained:
            self._window, self._is_cautious = max(1.0, min(self._window, window / 2)), True
        elif self._window < limit:
            self._window += 1 / self._window if self._is_cautious else 1
        return result
