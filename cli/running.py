"""What surrounds a long job: the progress bar, Ctrl-C, the failures file and the exit status."""

import gc
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

import typer

import ucphrase_index
from ucphrase_index import (
    Control,
    Failure,
    Progress,
    Summary,
    UsageError,
)
from ucphrase_index.frontend import (
    LANGUAGES,
    StoreOptions,
    for_command_line,
    given,
    has_extra,
    json_bytes,
    language_counts,
    plural,
    reason,
    require_extra,
)

from .app import INTERRUPTED, SOME_FAILED
from .output import Format, say, show_record

_LOG_EVERY, _DRAW_EVERY = 10.0, 0.2
_FAILURES_SHOWN = 5

_NAMED_CHANGES = 12  # Of the topics that came or went, so many are named.


class Meter(Progress):
    """A bar on a terminal, and a line now and then in a log."""

    def __init__(self, has_bar: bool) -> None:
        self._has_bar = has_bar
        self._bar: Any = None
        self._stage, self._unit, self._done = "", "", 0
        self._total: int | None = None
        self._started = self._shown = time.monotonic()

    def begin(self, stage: str, total: int | None, unit: str = "documents") -> None:
        self.close()
        if not self._has_bar and stage != self._stage:
            say(f"{stage}: {total:,} {unit}" if total else stage)
        self._stage, self._total, self._unit, self._done = stage, total, unit, 0
        self._started = self._shown = time.monotonic()
        if self._has_bar:
            from rich import progress
            from rich.console import Console

            columns = ("{task.description}", progress.BarColumn(20), "{task.fields[figures]}")
            console = Console(stderr=True)
            self._bar = progress.Progress(
                *columns, console=console, transient=True, redirect_stdout=False
            )
            self._bar.add_task(stage, total=total, figures="")
            self._bar.start()

    def advance(self, count: int) -> None:
        self._done += count
        now = time.monotonic()
        if now - self._shown < (_DRAW_EVERY if self._bar else _LOG_EVERY):
            return
        self._shown, rate = now, self._done / (now - self._started)
        figures = (
            f"{self._done:,}{f' of {self._total:,}' if self._total else ''} {self._unit}, "
            f"{rate:,.0f}/s"
        )
        if self._total and rate:
            figures += f", {timedelta(seconds=round(max(0, self._total - self._done) / rate))} left"
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done, figures=figures)
        else:
            say(f"{self._stage}: {figures}")

    def note(self, message: str) -> None:
        say(message)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


@contextmanager
def metered(has_bar: bool = True) -> Iterator[Control]:
    """A control that only shows progress."""
    with closing(Meter(has_bar and sys.stderr.isatty())) as meter:
        yield Control(meter)


@contextmanager
def opened(
    name: str, store: StoreOptions, control: Control | None = None
) -> Iterator["ucphrase_index.Index"]:
    """The index, reporting to `control` or else only showing its progress."""
    with (
        metered() as shown,
        ucphrase_index.Index(name, **given(store), control=control or shown) as index,
    ):
        yield index


@contextmanager
def controlled(failures: Path | None, has_bar: bool = True) -> Iterator[Control]:
    """The first Ctrl-C or SIGTERM lets the job drain; the second stops it at once."""
    gc.set_threshold(50_000)  # Batches make many small objects and no cycles.
    with metered(has_bar) as shown, ExitStack() as stack:
        control = Control(shown.progress, on_failure=_FailureLog(failures, stack).add)

        def stop(*_: object) -> None:
            if control.stop.is_set():
                raise KeyboardInterrupt
            control.stop.set()
            say(
                "Stopping after the work in flight. Ctrl-C again stops at once, which is also safe."
            )

        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        yield control


class _FailureLog:
    """Made by the first failure. If it cannot be written, every failure goes to the terminal."""

    def __init__(self, path: Path | None, stack: ExitStack) -> None:
        self._path, self._stack = path, stack
        self._file: IO[bytes] | None = None
        self._count = 0

    def add(self, failure: Failure) -> None:
        self._count += 1
        if self._path and not self._file:
            try:
                self._file = self._stack.enter_context(self._path.open("wb", buffering=0))
                self._stack.callback(lambda: say(f"Failed documents are listed in {self._path}."))
            except OSError as error:
                say(
                    f"Cannot write {self._path}: {reason(error)}. Failures are listed here instead."
                )
                self._path = None
        if self._file:
            row = asdict(failure) | {"reason": for_command_line(failure.reason)}
            self._file.write(json_bytes(row) + b"\n")
        if not self._file or self._count <= _FAILURES_SHOWN:
            say(f"Failed: {failure.index}, {failure.id}: {failure.reason}")


def show_summary(summary: Summary, form: Format, names: Sequence[str] = ()) -> None:
    record = {
        k: v for k, v in asdict(summary).items() if k != "failures" and (k in names or not names)
    }
    if form is Format.TABLE:
        always = ("documents", "written", "seconds")
        record = {name: value for name, value in record.items() if value or name in always}
        record = {name: len(v) if isinstance(v, list) else v for name, v in record.items()}
        if "languages" in record:
            record["languages"] = language_counts(summary.languages)
        if summary.seconds and summary.documents:
            record["documents_a_second"] = round(summary.documents / summary.seconds)
    show_record(record, form)
    _say_scheme_changes(summary)
    warn_of(summary)


def _say_scheme_changes(summary: Summary) -> None:
    for keys, one, many in (
        (summary.new_areas, "area is new", "areas are new"),
        (summary.lost_areas, "area has gone", "areas have gone"),
        (summary.new_topics, "topic is new", "topics are new"),
        (summary.lost_topics, "topic has gone", "topics have gone"),
    ):
        if keys:
            more = ". --format json lists them all" if len(keys) > _NAMED_CHANGES else ""
            say(f"{plural(len(keys), one, many)}: {'; '.join(keys[:_NAMED_CHANGES])}{more}.")


def say_if_cjk_is_missing() -> None:
    try:
        require_extra("cjk", "Chinese or Japanese")
    except UsageError as error:
        say(f"{error}\nThe next run then tags those documents.")


def warn_of(summary: Summary) -> None:
    waiting = (
        0 if has_extra("cjk") else sum(summary.languages.get(code, 0) for code in ("zh", "ja"))
    )
    others = {code: count for code, count in summary.languages.items() if code not in LANGUAGES}
    if unknown := min(sum(others.values()), summary.unsupported):
        say(
            f"{plural(unknown, 'document is', 'documents are')} in a language that has no model "
            f"({language_counts(others)}), and got no phrases. `train --language` makes a model "
            "for most others, and --language overrules detection."
        )
    if (foreign := summary.unsupported - unknown - waiting) > 0:
        say(
            f"{plural(foreign, 'document is', 'documents are')} largely in a script that its "
            "language's model does not read, and that text got no phrases. With --language auto, "
            "each document finds its own language."
        )
    if waiting:
        say(f"{plural(waiting, 'document waits', 'documents wait')} for a segmenter.")
        say_if_cjk_is_missing()
    if summary.undated:
        say(
            f"{plural(summary.undated, 'document has', 'documents have')} no readable date, or a "
            "placeholder for one, and will be left out of trends. If such dates are only spelt "
            "oddly, `load --date-field` respells them."
        )


def finish(summary: Summary) -> None:
    if summary.interrupted:
        say("Interrupted. Run the same command again to do the rest.")
        raise typer.Exit(INTERRUPTED)
    if summary.failed:
        raise typer.Exit(SOME_FAILED)
