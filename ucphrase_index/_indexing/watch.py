"""Keeps an index enriched as it changes, at a cost that follows the changes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.enriching import Schedule
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.neighbours import rivalry
from ucphrase_index._indexing.enrich import enrich
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.new_terms import LEAST_DOCUMENTS, NewTerms
from ucphrase_index._indexing.scope import remove_out_of_scope
from ucphrase_index._stores.base import is_mapped_date, listing_of
from ucphrase_index._stores.errors import NotNowError
from ucphrase_index._trends.table import keep_trends

_MOST_PHRASES = 300_000
_CLOCK_SLACK = 300  # Seconds by which a writer's timestamps may lag behind this machine's clock.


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
    if problem := rivalry(job.store, job.plan.index, job.plan.indices, job.plan.settings):
        raise StoreError(problem)  # Two watchers would rewrite the documents without end.
    if not schedule.modified_field and not all(i.has_sequence_numbers for i in job.plan.indices):
        job.control.progress.note(
            "An index has no sequence numbers, so every cycle reads all of it. Give "
            "--modified-field to read only what has changed."
        )
    # A write can become visible after one with a higher number, so cycles overlap by one.
    older = newer = _fingerprint(job, schedule)
    job.check_tagger()
    job.begin()
    full_due, trouble, new_terms, version = 0.0, "", NewTerms(job), None
    while not job.control.stop.is_set():
        job.executor.spill.clear()
        try:
            if job.refresh_indices().lost:
                full_due = 0.0
            now = _fingerprint(job, schedule)
            total = job.store.count(job.plan.selection)
            if version != (version := snapshot.version_of(job.store, job.plan.index)):
                job.snapshot = snapshot.read_snapshot(job.store, job.plan.index, job.plan.settings)
            outgrown = not job.snapshot or snapshot.is_outgrown(job.snapshot, total)
            if outgrown or time.monotonic() >= full_due:
                summary, full_due = enrich(job), time.monotonic() + schedule.full_every
                job.options = replace(job.options, force=False, rerank=False)
                counts = _common_phrases(job)
            else:
                summary, counts = _catch_up(job, schedule, older)
            if not job.control.stop.is_set() and new_terms.take_in(counts, summary):
                keep_trends(job.store, job.plan.index, b"%f" % time.time(), job.control.progress)
        except NotNowError as error:
            if str(error) != trouble:
                job.control.progress.note(f"{error} --watch keeps trying.")
            trouble = str(error)
        else:
            older, newer, trouble = newer, now, ""
            yield summary
        job.control.stop.wait(schedule.interval)


def _fingerprint(job: Job, schedule: Schedule) -> _Mark:
    return _Mark(
        time.time(), {} if schedule.modified_field else job.store.checkpoint(job.plan.indices)
    )


def _catch_up(job: Job, schedule: Schedule, since: _Mark) -> tuple[Summary, dict[str, int]]:
    """Its summary, and the index's counts of the phrases of the documents that changed."""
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
    summary.seconds = round(time.monotonic() - started, 2)
    return summary, builder.patched


def _common_phrases(job: Job) -> dict[str, int]:
    name = job.plan.settings.vocabulary(job.plan.index)
    if job.store.tables.size(name) is None:
        return {}
    rows = islice(job.store.tables.rows(name, LEAST_DOCUMENTS), _MOST_PHRASES)
    return {row["phrase"]: row["doc_count"] for row in rows}
