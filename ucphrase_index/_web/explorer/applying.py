"""Applies the curation file to the index in the background, and tells the page how far it is."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from ucphrase_index._base.control import Control
from ucphrase_index._base.errors import UCPhraseError, reason
from ucphrase_index._base.locks import lock_for
from ucphrase_index._base.options.enriching import EnrichOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import Summary
from ucphrase_index._base.wording import plural
from ucphrase_index._indexing.enrich import enrich
from ucphrase_index._indexing.job import Job
from ucphrase_index._stores.base import Store


class Status(NamedTuple):
    is_running: bool = False
    stage: str = ""
    done: int = 0
    total: int | None = None  # None if the stage's size is not known.
    written: int | None = None  # The documents that the last finished run changed.
    problem: str = ""


class Applier(Progress):
    """Runs `enrich` with the file. Rules that are saved during a run get one more run after it."""

    def __init__(self, open_store: Callable[[], Store], index: str, path: str) -> None:
        self._open_store, self._index, self._path = open_store, index, path
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._is_wanted = False
        self.status = Status()
        self.on_change: Callable[[], None] = lambda: None  # Called after each run.

    def start(self) -> None:
        with self._lock:
            self._is_wanted = True
            if not self.status.is_running:
                self.status = Status(is_running=True, stage="Starting")
                self._thread = threading.Thread(target=self._run_while_wanted, daemon=True)
                self._thread.start()

    def close(self) -> None:
        """Stops a run after the work in flight. The next one does the rest."""
        self._stop.set()
        if self._thread:
            self._thread.join()

    def begin(self, stage: str, total: int | None, unit: str = "documents") -> None:
        self.status = Status(True, stage, 0, total)

    def advance(self, count: int) -> None:
        self.status = self.status._replace(done=self.status.done + count)

    def _run_while_wanted(self) -> None:
        written, problem = 0, ""
        while True:
            with self._lock:
                if not self._is_wanted or self._stop.is_set():
                    self.status = Status(written=written, problem=problem)
                    return
                self._is_wanted = False
            try:
                summary = self._enrich()
                written, problem = written + summary.written, _problem_of(summary)
            except Exception as error:  # Nobody else would hear of it, and the bar would never end.
                if not isinstance(error, UCPhraseError):
                    logging.getLogger("ucphrase_index").exception("Applying the rules failed.")
                problem = str(error) if isinstance(error, UCPhraseError) else f"{reason(error)}."
            self.on_change()

    def _enrich(self) -> Summary:
        options, control = EnrichOptions(curation=self._path), Control(self, self._stop)
        # Two explorers on one file take turns.
        with (
            lock_for(f"{self._path}.applying"),
            closing(self._open_store()) as store,
            Job.planned(store, self._index, options, control) as job,
        ):
            return enrich(job)


def _problem_of(summary: Summary) -> str:
    if not summary.failed:
        return ""
    return (
        f"{plural(summary.failed, 'document')} could not be written: {summary.failures[0].reason}"
    )
