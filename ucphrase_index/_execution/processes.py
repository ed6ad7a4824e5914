"""A child process that runs tasks for its parent. `python -m` of this module is its other end.

They are plain processes on pipes. Unlike `multiprocessing`'s, they do not import the caller's main
module, and they end with their parent even after `kill -9`.
"""

import gc
import os
import pickle
import sqlite3
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, Generic, TypeVar

from ucphrase_index._base.errors import UCPhraseError

S = TypeVar("S")
R = TypeVar("R")

_THREADS = 32  # More than a parent ever asks of one child at once.


class LostError(UCPhraseError):
    """A process has ended."""


class Child(Generic[S]):
    """Starts on its first call, and again if it has ended. Several calls may run at once."""

    def __init__(
        self,
        make: Callable[[], S],
        variables: Mapping[str, str] | None = None,
        files: Sequence[int] = (),
        on_loss: Callable[[], None] | None = None,
    ) -> None:
        """`make` gives what the child passes to each task. It inherits the descriptors `files`."""
        self._on_loss = on_loss
        self._make, self._variables, self._files = make, dict(variables or {}), files
        self._process: subprocess.Popen[bytes] | None = None
        self._waiting: dict[int, Future[Any]] = {}
        self._lock, self._numbers, self._is_closed = threading.Lock(), count(), False

    def call(self, task: Callable[[S], R]) -> R:
        """The result of a task that pickles. Raises `LostError` if the process ends first."""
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
            with suppress(OSError):  # If it has ended, `_listen` says so.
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
            # Ctrl-C is for the parent, which drains its children. The second line is for Windows.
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
        except Exception:  # Whatever went wrong, nothing more can be read from it.
            process.kill()
        with self._lock, suppress(OSError, ValueError), process:
            lost, self._waiting, self._process = self._waiting, {}, None
        if self._on_loss and not self._is_closed:
            self._on_loss()
        for waiting in lost.values():
            waiting.set_exception(
                LostError(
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
        threads.submit(_or_end, answer, *pickle.load(requests))


def _or_end(function: Callable[..., None], *arguments: Any) -> None:
    """End the whole process at once, if the parent has gone or the fault is not the user's."""
    try:
        function(*arguments)
    except BaseException as error:
        if not isinstance(error, EOFError | BrokenPipeError | MemoryError | pickle.UnpicklingError):
            traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    _or_end(_serve)
