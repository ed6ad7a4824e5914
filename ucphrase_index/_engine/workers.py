"""Runs tasks on every core or GPU. `python -m` of this module is one worker.

Workers are plain child processes on pipes. Unlike `multiprocessing`'s, they do not import the
caller's main module, and they end with their parent even after `kill -9`.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from ucphrase_index._base.errors import UCPhraseError
from ucphrase_index._base.parallel import HUGE_CHARACTERS, usable_cores
from ucphrase_index._engine.enricher import Enricher, Recipe
from ucphrase_index._engine.tasks import Batch, Tasks, given_up
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._text.fields import characters

_FEEDERS_A_GPU = 4
_ONE_THREAD = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
}


class _LostError(UCPhraseError):
    """A worker process has ended."""


class Workers:
    def __init__(self, model: Model, recipe: Recipe, hardware: Hardware) -> None:
        devices = _process_devices(recipe, hardware)
        # With no devices there is still one process, which only a huge document starts.
        self._processes = [
            _Process(model, recipe, replace(hardware, device=device))
            for device in devices or [hardware.device]
        ]
        self._second_try = threading.Lock()
        self._idle: queue.LifoQueue[_Process] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._local = None if devices else Tasks(Enricher(model, recipe, hardware))
        # Without processes, a second thread splits and ranks while the first has the model.
        self.size = len(devices) or (2 if recipe.needs_torch else 1)
        self._threads = ThreadPoolExecutor(self.size)
        self.depth = 2 * self.size + 2

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.close()

    def warm(self) -> None:
        """Start every worker now, and raise if the tagger cannot be loaded."""
        for started in [self.submit("count", []) for _ in range(self.size)]:
            started.result()

    def submit(self, task: str, *arguments: Any, huge: bool = False) -> "Future[Any]":
        """Call the method of `Tasks` that is named `task`.

        `huge` says that it is for one huge document, which may take all the memory there is. That
        is never risked in this process, and if it ends two workers, the result says so.
        """
        if huge:
            return self._threads.submit(self._at_risk, task, arguments)
        if self._local:
            return self._threads.submit(getattr(self._local, task), *arguments)
        return self._threads.submit(self._in_process, task, arguments)

    def on_texts(self, task: str, batch: Batch, *arguments: Any) -> "Future[Any]":
        return self.submit(task, batch, *arguments, huge=is_one_huge(batch))

    def _at_risk(self, task: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return self._in_process(task, arguments)
        except _LostError:
            return given_up(task)

    def _in_process(self, task: str, arguments: tuple[Any, ...]) -> Any:
        process = self._idle.get()
        try:
            with suppress(_LostError):
                return process.call(task, arguments)
            with self._second_try:  # One at a time, in case two batches were too much together.
                return process.call(task, arguments)
        finally:
            self._idle.put(process)


def is_one_huge(batch: Batch) -> bool:
    return len(batch) == 1 and characters(batch[0]) >= HUGE_CHARACTERS


def _process_devices(recipe: Recipe, hardware: Hardware) -> list[str]:
    """A device for each process to start; none if this process should do the work."""
    if hardware.on_gpu:
        gpus = hardware.devices
        count = hardware.workers or min(usable_cores(), _FEEDERS_A_GPU * len(gpus))
        devices = [gpus[number % len(gpus)] for number in range(max(count, len(gpus)))]
    elif recipe.needs_torch:  # PyTorch uses every core itself, and a copy costs a gigabyte.
        devices = [hardware.device] * (hardware.workers or 1)
    else:
        devices = [hardware.device] * (hardware.workers or usable_cores())
    return devices if len(devices) > 1 else []


class _Process:
    """Starts on its first call, so a small job pays for one worker at most."""

    def __init__(self, model: Model, recipe: Recipe, hardware: Hardware) -> None:
        self._setup = (replace(model), recipe, hardware)  # The copy leaves out what is cached.
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = threading.Event()

    def call(self, task: str, arguments: tuple[Any, ...]) -> Any:
        messages: list[Any] = [(task, arguments)]
        if self._child is None and not self._closed.is_set():
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the parent, which drains the workers.
            )
            messages.insert(0, self._setup)
        if self._closed.is_set():
            raise UCPhraseError("The workers have been stopped.")
        assert self._child and self._child.stdin and self._child.stdout
        try:
            for message in messages:
                pickle.dump(message, self._child.stdin, pickle.HIGHEST_PROTOCOL)
            self._child.stdin.flush()
            result = pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(OSError, ValueError), self._child as ended:
                self._child = None  # The next call starts another.
            raise _LostError(
                f"A worker process ended with status {ended.wait()}, perhaps for lack of "
                "memory. Run again, with fewer --workers if it recurs."
            ) from None
        if isinstance(result, UCPhraseError):
            raise result
        return result

    def close(self) -> None:
        self._closed.set()
        if child := self._child:
            child.kill()
            with suppress(OSError, ValueError), child:
                pass


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not end up among the replies.
    tasks = None
    with suppress(EOFError, BrokenPipeError, MemoryError, pickle.UnpicklingError), replies:
        model, recipe, hardware = pickle.load(requests)
        gc.set_threshold(100_000)  # A batch makes many small objects and no cycles.
        while True:
            task, arguments = pickle.load(requests)
            try:
                tasks = tasks or Tasks(Enricher(model, recipe, hardware))
                result = getattr(tasks, task)(*arguments)
            except UCPhraseError as error:
                result = error
            pickle.dump(result, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()


if __name__ == "__main__":
    _serve()
