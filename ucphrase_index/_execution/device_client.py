"""Lets a worker call a network in a device server. The arrays go through shared memory."""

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
from ucphrase_index._execution.processes import WorkerLostError
from ucphrase_index._tagging.networks import Request

ArrayLayouts = list[tuple[tuple[int, ...], str, int]]  # Each array's shape, type and offset.

_ALIGNMENT = 64
_MIN_GROWTH_BYTES = 1 << 20


class DeviceAddress(NamedTuple):
    """How to connect to a device server."""

    socket: Any
    key: bytes
    networks: tuple[str, ...]  # The names of the networks that it runs.


class SharedArrays:
    """A file that a worker and a device server both map. They take turns, and either may grow it.

    It is not in /dev/shm, which a container keeps small.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._memory: mmap.mmap | bytes = b""

    def write(self, arrays: Request) -> ArrayLayouts:
        sizes = (array.nbytes + -array.nbytes % _ALIGNMENT for array in arrays)
        *offsets, end = accumulate(sizes, initial=0)
        if (missing := end + _ALIGNMENT - self._file.seek(0, os.SEEK_END)) > 0:
            # Writing zeros makes a full disk an error here. A sparse file would crash later.
            self._file.write(bytes(max(missing, _MIN_GROWTH_BYTES)))
            self._file.flush()
        layouts = [(a.shape, a.dtype.str, at) for a, at in zip(arrays, offsets, strict=True)]
        for shared, array in zip(self.read(layouts), arrays, strict=True):
            shared[...] = array
        return layouts

    def read(self, layouts: ArrayLayouts) -> Request:
        """The arrays are views, which the next `write` by either process overwrites."""
        if len(self._memory) < os.fstat(self._file.fileno()).st_size:
            self._memory = mmap.mmap(self._file.fileno(), 0)
        return [np.ndarray(shape, kind, self._memory, at) for shape, kind, at in layouts]


class RemoteNetwork:
    """A `TaggerNetwork` in a device server. Each call asks for the address, which may change."""

    def __init__(self, name: str, address: Callable[[], DeviceAddress]) -> None:
        self._name, self._address, self._lock = name, address, threading.Lock()
        self._connected: DeviceAddress | None = None
        self.tokenizer = ""
        self._exchange(None)

    def __call__(self, request: Request) -> Floats:
        return self._exchange(request)

    def _exchange(self, request: Request | None) -> Floats:
        with self._lock:
            try:
                if (address := self._address()) != self._connected:
                    self._connect(address)
                if request is None:
                    return np.zeros(0)
                self._device.send(self._memory.write(request))
                if isinstance(answer := self._device.recv(), Exception):
                    raise answer
            except (EOFError, ConnectionError, FileNotFoundError):
                raise WorkerLostError(
                    "The process that runs the networks has ended, perhaps for lack of memory. "
                    'Run again, with `device="cpu"` if it recurs.'
                ) from None
            return self._memory.read(answer)[0].copy()

    def _connect(self, address: DeviceAddress) -> None:
        self._device: Connection[Any, Any] = Client(address.socket, authkey=address.key)
        descriptor, path = tempfile.mkstemp(prefix="ucphrase-")
        try:
            self._memory = SharedArrays(os.fdopen(descriptor, "r+b"))
            self._device.send((self._name, path))
            self.tokenizer, self._connected = self._device.recv(), address
        finally:
            with suppress(OSError):  # Both processes have the file open, so it needs no name.
                os.unlink(path)
