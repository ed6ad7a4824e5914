"""How a caller stops a running job, and hears of its progress and failures."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import Failure, Summary

T = TypeVar("T")
KEPT_FAILURES = 100  # A summary counts every failure, but lists only this many.


@dataclass(frozen=True)
class Control:
    """How a caller follows a running job, and stops it.

    Args:
        progress: Is told of each stage, of the work done, and of warnings.
        stop: Set it from any thread, and the job ends after the work in flight.
        on_failure: Called for each document that fails.
    """

    progress: Progress = field(default_factory=Progress)
    stop: threading.Event = field(default_factory=threading.Event)
    on_failure: Callable[[Failure], None] | None = None

    def fail(self, summary: Summary, failure: Failure) -> None:
        """For jobs: count `failure` in `summary`, and pass it to `on_failure`."""
        summary.failed += 1
        if len(summary.failures) < KEPT_FAILURES:
            summary.failures.append(failure)
        if self.on_failure:
            self.on_failure(failure)

    def paced(
        self, items: Iterable[T], rate: float | None, weigh: Callable[[T], int]
    ) -> Iterator[T]:
        """Yields `items` until the job is stopped, at up to `rate` units of `weigh` a second."""
        due = time.monotonic()
        for item in items:
            if rate:
                self.stop.wait(max(0.0, due - time.monotonic()))
                due = max(due, time.monotonic()) + weigh(item) / rate
            if self.stop.is_set():
                return
            yield item
