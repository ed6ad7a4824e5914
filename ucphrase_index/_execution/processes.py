"""A child process that runs tasks for its parent. The child runs this module with `python -m`.

The standard library's pools would import the caller's main module, outlive a parent that gets
`kill -9`, and break as a whole when one process runs out of memory.
"""

import gc
import os
import pickle
import sqlite3
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, Generic, TypeVar

from ucphrase_index._base.errors import UCPhraseError

S = TypeVar("S")
R = TypeVar("R")

_THREADS = 32  # More than the tasks that a parent ever gives one child at once.
_SINGLE_THREADED = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # Otherwise each thread keeps the memory that it has freed.
    # A batch's arrays then reuse the memory of the batch before, and need no new pages.
    **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(16 << 20)),
}


class WorkerLostError(UCPhraseError):
    """A child process ended while it was running a task."""


class ChildProcess(Generic[S]):
    """Starts on its first call, and again if it has ended. Several calls may run at once."""

    def __init__(
        self,
        make: Callable[[], S],
        on_loss: Callable[[], None] | None = None,
        files: Sequence[int] = (),
        is_single_threaded: bool = False,
    ) -> None:
        """The child calls `make` once, and passes its result to every task.

        It inherits the file descriptors `files`. `on_loss` is called if it ends unexpectedly.
        """
        self._make, self._on_loss, self._files = make, on_loss, files
        self._variables = _SINGLE_THREADED if is_single_threaded else {}
        self._process: subprocess.Popen[bytes] | None = None
        self._waiting: dict[int, Future[Any]] = {}
        self._lock, self._numbers, self._is_closed = threading.Lock(), count(), False

    def call(self, task: Callable[[S], R]) -> R:
        """The result of a task that pickles. Raises `WorkerLostError` if the process ends first."""
        number, result = next(self._numbers), Future[R]()
        messages = [pickle.dumps((number, task), pickle.HIGHEST_PROTOCOL)]
        with self._lock:
            if self._process is None and not self._is_closed:
                self._start()
                messages.insert(0, pickle.dumps(self._make, pickle.HIGHEST_PROTOCOL))
            if self._is_closed:
                self.close()
                raise UCPhraseError("The workers have been stopped.")
            assert self._process and self._process.stdin
            self._waiting[number] = result
            with suppress(OSError):  # If the child has ended, `_listen` reports that.
                self._process.stdin.writelines(messages)
                self._process.stdin.flush()
        return result.result()

    def close(self) -> None:
        self._is_closed = True
        if process := self._process:
            process.kill()
            process.wait()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | self._variables,
            pass_fds=self._files,
            # Only the parent gets Ctrl-C, so that tasks can finish. The flag is for Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        threading.Thread(target=self._listen, args=(self._process,), daemon=True).start()

    def _listen(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        try:
            while True:
                number, result, error = pickle.load(process.stdout)
                waiting = self._waiting.pop(number)
                waiting.set_exception(error) if error else waiting.set_result(result)
        except Exception:  # Whatever went wrong, no more replies can be read.
            process.kill()
        with self._lock, suppress(OSError, ValueError), process:
            lost, self._waiting, self._process = self._waiting, {}, None
        if self._on_loss and not self._is_closed:
            self._on_loss()
        for waiting in lost.values():
            waiting.set_exception(
                WorkerLostError(
                    f"A worker process ended with status {process.wait()}, perhaps for lack of "
                    "memory. Run again, with fewer `workers` if it recurs."
                )
            )


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not end up among the replies.
    gc.set_threshold(100_000)  # A batch makes many small objects and no cycles.
    state, lock, threads = pickle.load(requests)(), threading.Lock(), ThreadPoolExecutor(_THREADS)

    def answer(number: int, task: Callable[[Any], Any]) -> None:
        try:
            reply: tuple[Any, ...] = number, task(state), None
        except (UCPhraseError, OSError, sqlite3.Error) as error:
            reply = number, None, error
        message = pickle.dumps(reply, pickle.HIGHEST_PROTOCOL)
        with lock:
            replies.write(message)
            replies.flush()

    while True:
        threads.submit(_exit_on_error, answer, *pickle.load(requests))


def _exit_on_error(function: Callable[..., None], *arguments: Any) -> None:
    """End this process at once if `function` raises: the parent has gone, or there is a bug."""
    try:
        function(*arguments)
    except BaseException as error:
        if not isinstance(error, EOFError | BrokenPipeError | MemoryError | pickle.UnpicklingError):
            traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    _exit_on_error(_serve)
