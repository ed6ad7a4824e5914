"""Keeps an index enriched as it changes, at a cost that follows the changes."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ucphrase_index._errors import StoreError, UsageError
from ucphrase_index._jobs import preflight, snapshot
from ucphrase_index._jobs.enrich import Job
from ucphrase_index._jobs.passes import Mode
from ucphrase_index._jobs.plan import check_plan
from ucphrase_index._jobs.settings import read_settings
from ucphrase_index._jobs.vocabulary import VocabularyBuilder
from ucphrase_index._results import Summary
from ucphrase_index._stores.base import Document, is_mapped_date
from ucphrase_index._stores.cluster.connection import UnavailableError

_CLOCK_SLACK = 300  # Seconds by which a writer's timestamps may lag behind this machine's clock.


@dataclass(frozen=True)
class Schedule:
    interval: float = 10
    full_every: float = 6 * 3600
    modified_field: str | None = None

    def __post_init__(self) -> None:
        if self.interval <= 0 or self.full_every <= 0:
            raise UsageError("--interval and --full-every must be above zero.")


@dataclass(frozen=True)
class _Mark:
    time: float
    shards: dict[str, int]


def watch(job: Job, schedule: Schedule) -> Iterator[Summary]:
    """A summary for each cycle, until the job is stopped. The first cycle is a full pass."""
    if schedule.modified_field and not is_mapped_date(job.plan.indices, schedule.modified_field):
        raise UsageError(
            "--modified-field needs a field mapped as a date on a cluster, not "
            f"'{schedule.modified_field}'."
        )
    # A write can become visible after one with a higher number, so cycles overlap by one.
    older = newer = _mark(job, schedule)
    yield job.run()
    job.mode, last_full = Mode(max_rate=job.mode.max_rate), time.monotonic()
    while not job.control.stop.wait(schedule.interval):
        try:
            _look_again(job)
            now = _mark(job, schedule)
            total = job.store.count(job.plan.selection)
            outgrown = min(total, snapshot.SAMPLE) > 2 * job.counted
            if outgrown or time.monotonic() - last_full >= schedule.full_every:
                summary, last_full = job.run(), time.monotonic()
            else:
                summary = _catch_up(job, schedule, older)
        except UnavailableError as error:
            job.control.progress.note(f"{error} Trying again in the next cycle.")
            continue
        older, newer = newer, now
        yield summary


def _mark(job: Job, schedule: Schedule) -> _Mark:
    return _Mark(
        time.time(), {} if schedule.modified_field else job.store.checkpoint(job.plan.indices)
    )


def _look_again(job: Job) -> None:
    """Take in indices that have rolled over, and stop if someone has changed the settings."""
    if read_settings(job.store, job.plan.index) != job.plan.settings:
        raise StoreError(
            f"Another run changed or cleaned the settings of '{job.plan.index}'. "
            "Start --watch again to follow them."
        )
    indices = preflight.find_indices(job.store, job.plan.index)
    if indices != job.plan.indices:
        plan = replace(job.plan, indices=indices)
        preflight.check_readable(job.store, plan.index, indices, allow_empty=True)
        check_plan(job.store, plan, probe=True)
        job.adopt(plan)
        job.where.prepare()


def _catch_up(job: Job, schedule: Schedule, since: _Mark) -> Summary:
    started, summary, plan = time.monotonic(), Summary(), job.plan
    pages: Iterable[list[Document]]
    if schedule.modified_field:
        recent = replace(plan.selection, since=(schedule.modified_field, since.time - _CLOCK_SLACK))
        pages = job.store.scan(recent, plan.view)
    else:
        pages = job.store.changes(plan.selection, plan.indices, since.shards, plan.view)
    builder = VocabularyBuilder(job.where, job.control)
    job.control.progress.begin("Watching", None)
    job.new_pass(summary, builder).tag_and_write(job.items_of(pages))
    if summary.written:
        job.store.refresh(plan.settings.dest or plan.index)
    summary.vocabulary = builder.patch()
    summary.seconds = round(time.monotonic() - started, 2)
    return summary
