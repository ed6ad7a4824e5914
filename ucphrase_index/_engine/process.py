"""One worker process. `python -m` of this module is its other end.

Workers are plain child processes on pipes. Unlike `multiprocessing`'s, they do not import the
caller's main module, and they end with their parent even after `kill -9`.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from ucphrase_index._base.errors import UCPhraseError
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._engine.enricher import Enricher
from ucphrase_index._engine.recipe import Recipe
from ucphrase_index._models.phrase_model import Model

R = TypeVar("R")
Task = Callable[[Enricher], R]  # It must pickle, as a `partial` of a function in `tasks` does.

_ONE_THREAD = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
}


class LostError(UCPhraseError):
    """A worker process has ended."""


class WorkerProcess:
    """Starts on its first call, so a small job pays for one worker at most."""

    def __init__(self, model: Model, recipe: Recipe, device: DeviceOptions) -> None:
        self._setup = (replace(model), recipe, device)  # The copy leaves out what is cached.
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = threading.Event()

    def call(self, task: Task[R]) -> R:
        """The task's result. Raises `LostError` if the process ends first."""
        messages = [pickle.dumps(task, pickle.HIGHEST_PROTOCOL)]
        if self._child is None and not self._closed.is_set():
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the parent, which drains the workers.
            )
            messages.insert(0, pickle.dumps(self._setup, pickle.HIGHEST_PROTOCOL))
        if self._closed.is_set():
            raise UCPhraseError("The workers have been stopped.")
        assert self._child and self._child.stdin and self._child.stdout
        try:
            self._child.stdin.writelines(messages)
            self._child.stdin.flush()
            result: R = pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(OSError, ValueError), self._child as ended:
                self._child = None  # The next call starts another.
            raise LostError(
                f"A worker process ended with status {ended.wait()}, perhaps for lack of "
                "memory. Run again, with fewer `workers` if it recurs."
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
    enricher = None
    with suppress(EOFError, BrokenPipeError, MemoryError, pickle.UnpicklingError), replies:
        model, recipe, device = pickle.load(requests)
        gc.set_threshold(100_000)  # A batch makes many small objects and no cycles.
        while True:
            task = pickle.load(requests)
            try:
                enricher = enricher or Enricher(model, recipe, device)
                result = task(enricher)
            except UCPhraseError as error:
                result = error
            pickle.dump(result, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()


if __name__ == "__main__":
    _serve()
