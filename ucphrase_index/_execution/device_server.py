"""The one process that runs the networks on a device, for all of the workers that feed it."""

import os
import secrets
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from typing import Any, NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.errors import UCPhraseError, reason
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._execution.device_client import DeviceAddress, SharedArrays
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._tagging.networks import Request, TaggerNetwork
from ucphrase_index._tagging.registry import load_network

MAX_JOINED_REQUESTS = 16  # Each request is one batch from one worker.


class _QueuedRequest(NamedTuple):
    network: str
    request: Request
    answer: "Future[Floats]"


class DeviceUsage(NamedTuple):
    """What a device server has done so far."""

    requests: int = 0
    runs: int = 0  # Calls of a network, each of which serves one request or more.
    busy_seconds: float = 0.0  # The time in which some network was running.
    cpu_seconds: float = 0.0  # This process's CPU time during those seconds.


class DeviceServer:
    """Joins the waiting requests into one batch, so batches grow as the server gets busier.

    A GPU gets two threads, each with its own CUDA stream, so one copies while the other computes.
    """

    def __init__(self, model: Model, names: Sequence[str], options: DeviceOptions) -> None:
        self._model, self._names, self._options = model, names, options
        self._networks: dict[str, TaggerNetwork] = {}
        self._waiting: deque[_QueuedRequest] = deque()
        self._changed, self._starting = threading.Condition(), threading.Lock()
        self._address: DeviceAddress | None = None
        self._usage, self._running, self._since = DeviceUsage(), 0, (0.0, 0.0)

    def address(self) -> DeviceAddress:
        """The first call loads the networks, and starts listening for workers."""
        with self._starting:
            self._address = self._address or self._start()
        return self._address

    def usage(self) -> DeviceUsage:
        return self._usage

    def _start(self) -> DeviceAddress:
        from ucphrase_index._tagging.torch.devices import lanes

        self._networks = {n: load_network(n, self._model, self._options) for n in self._names}
        key = secrets.token_bytes(32)
        listener = Listener(authkey=key, backlog=256)
        for lane in lanes(self._options.device):
            threading.Thread(target=self._run, args=(lane,), daemon=True).start()
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
        return DeviceAddress(listener.address, key, tuple(self._names))

    def _accept(self, listener: Listener) -> None:
        while True:
            with suppress(OSError, EOFError, AuthenticationError):
                threading.Thread(target=self._serve, args=(listener.accept(),), daemon=True).start()

    def _serve(self, worker: "Connection[Any, Any]") -> None:
        with suppress(OSError, EOFError), worker:
            name, path = worker.recv()
            with open(path, "r+b") as file:
                memory = SharedArrays(file)
                worker.send(self._networks[name].tokenizer)
                while True:
                    waiting = _QueuedRequest(name, memory.read(worker.recv()), Future())
                    with self._changed:
                        self._waiting.append(waiting)
                        self._changed.notify()
                    error = waiting.answer.exception()
                    worker.send(error or memory.write([waiting.answer.result()]))

    def _run(self, lane: AbstractContextManager[object]) -> None:
        with lane:
            while True:
                taken = self._take()
                try:
                    joined = list(
                        map(np.concatenate, zip(*(w.request for w in taken), strict=True))
                    )
                    answer = self._networks[taken[0].network](joined)
                except UCPhraseError as error:
                    for waiting in taken:
                        waiting.answer.set_exception(error)
                except Exception as error:  # A process cannot use a GPU again after a CUDA error.
                    os.write(2, f"{self._options.device} failed: {reason(error)}\n".encode())
                    os._exit(1)
                else:
                    ends = np.cumsum([len(waiting.request[-1]) for waiting in taken])
                    for waiting, part in zip(taken, np.split(answer, ends[:-1]), strict=True):
                        waiting.answer.set_result(part)
                self._record_usage(len(taken))

    def _take(self) -> list[_QueuedRequest]:
        """The first request that is waiting, and others for the same network."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            name = self._waiting[0].network
            taken = [waiting for waiting in self._waiting if waiting.network == name][
                :MAX_JOINED_REQUESTS
            ]
            answers = {waiting.answer for waiting in taken}
            self._waiting = deque(
                waiting for waiting in self._waiting if waiting.answer not in answers
            )
            if not self._running:
                self._since = time.perf_counter(), time.process_time()
            self._running += 1
        return taken

    def _record_usage(self, requests: int) -> None:
        with self._changed:
            self._running -= 1
            busy = cpu = 0.0
            if not self._running:  # Runs that overlap are timed as one, when the last ends.
                busy = time.perf_counter() - self._since[0]
                cpu = time.process_time() - self._since[1]
            more = requests, 1, busy, cpu
            self._usage = DeviceUsage._make(map(sum, zip(self._usage, more, strict=True)))
