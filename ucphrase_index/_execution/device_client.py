"""A worker's end of a device's process. The arrays go through memory that the two share."""

import mmap
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from multiprocessing.connection import Client, Connection
from typing import IO, Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats
from ucphrase_index._execution.processes import LostError
from ucphrase_index._tagging.networks import Request

Places = list[tuple[tuple[int, ...], str, int]]  # Each array's shape, type and offset.

_ALIGNMENT, _LEAST_SIZE = 64, 1 << 20


class Link(NamedTuple):
    address: Any
    key: bytes
    networks: tuple[str, ...]


class SharedArrays:
    """A file that both ends map. They take turns, and either may make it larger.

    It is not in /dev/shm, which a container keeps small.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._memory: mmap.mmap | bytes = b""

    def write(self, arrays: Request) -> Places:
        sizes = (array.nbytes + -array.nbytes % _ALIGNMENT for array in arrays)
        *offsets, end = accumulate(sizes, initial=0)
        if (missing := end + _ALIGNMENT - self._file.seek(0, os.SEEK_END)) > 0:
            # Real zeros, so that a full disk gives an error here and no crash later.
            self._file.write(bytes(max(missing, _LEAST_SIZE)))
            self._file.flush()
        places = [(a.shape, a.dtype.str, at) for a, at in zip(arrays, offsets, strict=True)]
        for shared, array in zip(self.read(places), arrays, strict=True):
            shared[...] = array
        return places

    def read(self, places: Places) -> Request:
        """The arrays hold until the next `write` at either end."""
        if len(self._memory) < os.fstat(self._file.fileno()).st_size:
            self._memory = mmap.mmap(self._file.fileno(), 0)
        return [np.ndarray(shape, kind, self._memory, at) for shape, kind, at in places]


class RemoteNetwork:
    """A `Network` in a device's process. `link` is asked each time, as that may be started anew."""

    def __init__(self, name: str, link: Callable[[], Link]) -> None:
        self._name, self._link, self._lock = name, link, threading.Lock()
        self._connected: Link | None = None
        self.tokenizer = ""
        self._exchange(None)

    def __call__(self, request: Request) -> Floats:
        return self._exchange(request)

    def _exchange(self, request: Request | None) -> Floats:
        with self._lock:
            try:
                if (link := self._link()) != self._connected:
                    self._connect(link)
                if request is None:
                    return np.zeros(0)
                self._device.send(self._memory.write(request))
                if isinstance(answer := self._device.recv(), Exception):
                    raise answer
            except (EOFError, ConnectionError, FileNotFoundError):
                raise LostError(
                    "The process that runs the networks has ended, perhaps for lack of memory. "
                    'Run again, with `device="cpu"` if it recurs.'
                ) from None
            return self._memory.read(answer)[0].copy()

    def _connect(self, link: Link) -> None:
        self._device: Connection[Any, Any] = Client(link.address, authkey=link.key)
        descriptor, path = tempfile.mkstemp(prefix="ucphrase-")
        try:
            self._memory = SharedArrays(os.fdopen(descriptor, "r+b"))
            self._device.send((self._name, path))
            self.tokenizer, self._connected = self._device.recv(), link
        finally:
            with suppress(OSError):  # Both ends have it open, so it needs no name.
                os.unlink(path)
