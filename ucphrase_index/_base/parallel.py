"""Batching and bounded overlap between the stages of a job."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ucphrase_index._base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
BATCH_DOCUMENTS = 160
BATCH_CHARACTERS = 200_000
_MAX_THREADS = 4
# A document of this length may need more memory than the rest of the job.
HUGE_CHARACTERS = 500_000


def batches(
    items: Iterable[T],
    count: int,
    size: float = float("inf"),
    measure: Callable[[T], int] | None = None,
) -> Iterator[list[T]]:
    """Yields lists of up to `count` items, ending a list once its `measure`s reach `size`."""
    batch: list[T] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += measure(item) if measure else 0
            if len(batch) >= count or total >= size:
                yield batch
                batch, total = [], 0
    except InputError:  # The items read before a bad input line are still good.
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def text_batches(
    documents: Iterable[T], characters: Callable[[T], int], count: int = BATCH_DOCUMENTS
) -> Iterator[list[T]]:
    """Yields batches of a size that suits a tagger. A huge document gets a batch to itself."""
    for batch in batches(documents, count, BATCH_CHARACTERS, characters):
        is_mixed = len(batch) > 1 and characters(batch[-1]) >= HUGE_CHARACTERS
        yield from (batch[:-1], batch[-1:]) if is_mixed else (batch,)


def in_order(
    submit: Callable[[T], "Future[R]"], items: Iterable[T], depth: int
) -> Iterator[tuple[T, R]]:
    """Yields each item with its result, in order, with at most `depth` submitted ahead.

    If reading `items` fails, the results already submitted are yielded before the error is raised.
    """
    waiting: deque[tuple[T, Future[R]]] = deque()
    source, failure = iter(items), None
    while True:
        try:
            item = next(source)
        except StopIteration:
            break
        except Exception as error:
            failure = error
            break
        waiting.append((item, submit(item)))
        while waiting and (len(waiting) > depth or waiting[0][1].done()):
            item, future = waiting.popleft()
            yield item, future.result()
    for item, future in waiting:
        yield item, future.result()
    if failure:
        raise failure


def map_on_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """An ordered `map` on threads, for NumPy work that releases the GIL. Few results wait."""
    threads = min(_MAX_THREADS, usable_cores())
    with ThreadPoolExecutor(threads) as pool:
        for _, result in in_order(lambda item: pool.submit(function, item), items, threads + 1):
            yield result


def read_ahead(sources: Sequence[Iterable[T]]) -> Generator[T, None, None]:
    """Yields the items of all `sources`, each read by a thread a little ahead of the consumer."""
    ready: queue.Queue[tuple[str, Any]] = queue.Queue(len(sources))
    closed = threading.Event()

    def offer(kind: str, value: Any) -> bool:
        while not closed.is_set():
            try:
                ready.put((kind, value), timeout=0.1)
                return True
            except queue.Full:
                continue
        return False

    def read(source: Iterable[T]) -> None:
        try:
            if all(offer("item", item) for item in source):
                offer("end", None)
        except BaseException as error:
            offer("error", error)
        finally:
            if isinstance(source, Generator):
                source.close()

    threads = [threading.Thread(target=read, args=(source,), daemon=True) for source in sources]
    for thread in threads:
        thread.start()
    try:
        for _ in threads:
            while (message := ready.get())[0] == "item":
                yield message[1]
            if message[0] == "error":
                raise message[1]
    finally:
        closed.set()
        for thread in threads:
            thread.join(2)


def usable_cores() -> int:
    """Returns how many cores this process may use, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores or 1, -(-quota // period))
    return cores or 1
