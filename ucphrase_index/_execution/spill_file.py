"""A temporary file in which one task leaves a large result for a later one.

The parent process then handles only a small handle, and never the result itself.
"""

import os
import pickle
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Generic, TypeVar

T = TypeVar("T")

CAN_BE_SHARED = os.name == "posix"  # Elsewhere a child process cannot inherit an open file.


@dataclass(frozen=True, slots=True)
class SpillHandle(Generic[T]):
    """Where one pickled value lies in a spill file."""

    start: int
    size: int


class SpillFile:
    """An append-only file of pickles. The file has no name, so no crash can leave it behind."""

    def __init__(self, file: IO[bytes] | None = None, is_shared: bool = False) -> None:
        self.file = file or tempfile.TemporaryFile()  # noqa: SIM115 - `close` does that
        self.is_shared, self._lock = is_shared, threading.Lock()

    def put(self, item: T) -> SpillHandle[T]:
        return SpillHandle(*self.put_bytes(pickle.dumps(item, pickle.HIGHEST_PROTOCOL)))

    def get(self, handle: SpillHandle[T]) -> T:
        item: T = pickle.loads(self.get_bytes(handle.start, handle.size))
        return item

    def put_bytes(self, data: bytes) -> tuple[int, int]:
        with self._lock, self._process_lock():
            start = self.file.seek(0, os.SEEK_END)
            self.file.write(data)
            self.file.flush()
        return start, len(data)

    def get_bytes(self, start: int, size: int) -> bytes:
        if self.is_shared:  # The processes share one file offset, so `seek` would race.
            return os.pread(self.file.fileno(), size, start)
        with self._lock:
            self.file.seek(start)
            return self.file.read(size)

    def clear(self) -> None:
        """Every handle becomes invalid."""
        self.file.truncate(0)

    def close(self) -> None:
        self.file.close()

    @contextmanager
    def _process_lock(self) -> Iterator[None]:
        if not self.is_shared:
            yield
            return
        import fcntl

        fcntl.lockf(self.file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.lockf(self.file, fcntl.LOCK_UN)
