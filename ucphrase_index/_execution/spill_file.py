"""A temporary file in which the processes of a job leave things for each other."""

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
class Parcel(Generic[T]):
    """Where something lies on a shelf."""

    start: int
    size: int


class Shelf:
    """The file has no name, so no crash can leave it behind."""

    def __init__(self, file: IO[bytes] | None = None, is_shared: bool = False) -> None:
        self.file = file or tempfile.TemporaryFile()  # noqa: SIM115 - `close` does that
        self.is_shared, self._lock = is_shared, threading.Lock()

    def put(self, item: T) -> Parcel[T]:
        return Parcel(*self.put_bytes(pickle.dumps(item, pickle.HIGHEST_PROTOCOL)))

    def get(self, parcel: Parcel[T]) -> T:
        item: T = pickle.loads(self.get_bytes(parcel.start, parcel.size))
        return item

    def put_bytes(self, data: bytes) -> tuple[int, int]:
        with self._lock, self._alone():
            start = self.file.seek(0, os.SEEK_END)
            self.file.write(data)
            self.file.flush()
        return start, len(data)

    def get_bytes(self, start: int, size: int) -> bytes:
        if self.is_shared:  # The processes have one position in the file between them.
            return os.pread(self.file.fileno(), size, start)
        with self._lock:
            self.file.seek(start)
            return self.file.read(size)

    def clear(self) -> None:
        """No parcel may be in use."""
        self.file.truncate(0)

    def close(self) -> None:
        self.file.close()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if not self.is_shared:
            yield
            return
        import fcntl

        fcntl.lockf(self.file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.lockf(self.file, fcntl.LOCK_UN)
