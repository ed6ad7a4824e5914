"""Keeps an index enriched as it changes, at a cost that follows the changes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.enriching import Schedule
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.drift import MIN_NEW_SHARE
from ucphrase_index._catalog.neighbours import conflict_warning
from ucphrase_index._indexing.enrich import enrich
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.learning import needs_revision
from ucphrase_index._indexing.new_terms import NewTerms
from ucphrase_index._indexing.scheme_changes import reporting_changes
from ucphrase_index._indexing.scope import remove_out_of_scope
from ucphrase_index._stores.base import is_mapped_date, listing_of
from ucphrase_index._stores.errors import NotNowError
from ucphrase_index._trends.table import keep_trends

_CLOCK_SLACK = 300  # Seconds by which a writer's timestamps may lag behind this machine's clock.


@dataclass(frozen=True)
class _WatchPosition:
    time: float
    shards: dict[str, int]


class _Turnover:
    """Counts the documents that change, so that drift is measured only when there may be some."""

    def __init__(self, job: Job) -> None:
        self._job, self._size, self.documents = job, 0, 0

    def needs_revision(self) -> bool:
        job = self._job
        if job.snapshot is None:
            return True
        size = job.store.count(job.plan.selection)
        if job.plan.query or self.documents + abs(size - self._size) <= size * MIN_NEW_SHARE / 4:
            return False
        self._size, self.documents = size, 0
        return needs_revision(job, job.snapshot)


def watch(job: Job, schedule: Schedule) -> Iterator[Summary]:
    """A summary for each cycle, until the job is stopped. The first cycle is a full pass."""
    if schedule.modified_field and not is_mapped_date(job.plan.indices, schedule.modified_field):
        raise UsageError(
            "`modified_field` needs a field mapped as a date on a cluster, not "
            f"'{schedule.modified_field}'."
        )
    if problem := conflict_warning(job.store, job.plan.index, job.plan.indices, job.plan.settings):
        raise StoreError(problem)  # Two watchers would rewrite the documents without end.
    if not schedule.modified_field and not all(i.has_sequence_numbers for i in job.plan.indices):
        job.control.progress.note(
            "An index has no sequence numbers, so every cycle reads all of it. Give "
            "`modified_field` to read only what has changed."
        )
    # A write may become visible after one with a higher sequence number, so each cycle reads again
    # what the cycle before it read.
    older = newer = _position(job, schedule)
    job.check_tagger()
    job.begin()
    full_due, last_error, new_terms, version = 0.0, "", NewTerms(job), None
    turnover = _Turnover(job)
    while not job.control.stop.is_set():
        job.executor.spill.clear()
        try:
            if job.refresh_indices().lost:
                full_due = 0.0
            now = _position(job, schedule)
            if version != (version := snapshot.version_of(job.store, job.plan.index)):
                job.snapshot = snapshot.read_snapshot(job.store, job.plan.index, job.plan.settings)
            if time.monotonic() >= full_due or turnover.needs_revision():
                summary, full_due = enrich(job, new_terms), time.monotonic() + schedule.full_every
                job.options = replace(job.options, force=False, rerank=False)
            else:
                summary = _catch_up(job, schedule, older, new_terms)
                turnover.documents += summary.documents
        except NotNowError as error:
            if str(error) != last_error:
                job.control.progress.note(f"{error} `watch` keeps trying.")
            last_error = str(error)
        else:
            older, newer, last_error = newer, now, ""
            yield summary
        job.control.stop.wait(schedule.interval)


def _position(job: Job, schedule: Schedule) -> _WatchPosition:
    return _WatchPosition(
        time.time(), {} if schedule.modified_field else job.store.checkpoint(job.plan.indices)
    )


def _catch_up(job: Job, schedule: Schedule, since: _WatchPosition, new_terms: NewTerms) -> Summary:
    """Enriches the documents that have changed `since` an earlier cycle, and learns their terms."""
    started, summary, plan = time.monotonic(), Summary(), job.plan
    view = listing_of(plan.view)
    if schedule.modified_field:
        recent = replace(plan.selection, since=(schedule.modified_field, since.time - _CLOCK_SLACK))
        pages = job.store.scan(recent, view)
    else:
        pages = job.store.changes(plan.selection, plan.indices, since.shards, view)
    builder = job.new_builder()
    job.control.progress.begin("Watching", None)
    job.write(pages, None, summary, builder)
    remove_out_of_scope(job, summary)
    if summary.written:
        job.store.refresh(plan.settings.dest or plan.index)
    summary.vocabulary = builder.patch()
    with reporting_changes(job, summary):
        if not job.control.stop.is_set() and new_terms.update(builder.patched, summary):
            keep_trends(job.store, plan.index, b"%f" % time.time(), job.control.progress)
    summary.seconds = round(time.monotonic() - started, 2)
    return summary
