"""Removes the enrichments of documents that have left the scope, or left a side index behind."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ucphrase_index._base.results import Summary
from ucphrase_index._base.wording import plural
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.destination import SideIndex
from ucphrase_index._catalog.neighbours import neighbours
from ucphrase_index._catalog.plan import Plan
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.scheduler import ScheduledTask
from ucphrase_index._execution.slices import ListedDocument, Slicer
from ucphrase_index._indexing.job import Job, add_failures
from ucphrase_index._indexing.removal import Removal
from ucphrase_index._stores.base import Guard, Ref, Selection, View, selected_among, writable


def enriched_out_of_scope(plan: Plan) -> Selection | None:
    """The documents whose enrichment is to be removed, or None if there can be none."""
    settings, indices = plan.settings, writable(plan.indices)
    if not settings.scope or settings.dest or not indices:
        return None
    everything = preflight.select(plan.index, indices)
    return replace(everything, excluding=settings.scope, enriched=settings.target)


def remove_out_of_scope(job: Job, summary: Summary) -> None:
    """A document that is in the scope of another name for the same index keeps its enrichment."""
    plan, settings, indices = job.plan, job.plan.settings, writable(job.plan.indices)
    if not (outside := enriched_out_of_scope(plan)) or not job.store.count(outside):
        return
    spared = [
        Selection(other.name, (other.info.name,), scope=other.settings.scope)
        for other in neighbours(job.store, plan.index, indices, settings.target)
    ]
    removal = Removal(job.store, settings.target, Guard(indices), Summary(), job.control)
    for page in job.control.paced(job.store.scan(outside, removal.view), job.options.max_rate, len):
        refs = [document.ref for document in page]
        kept = {found for scope in spared for found in selected_among(job.store, scope, refs)}
        job.destination.check_settings_unchanged()
        removal.unset([document for document in page if document.ref.identity not in kept])
    add_failures(summary, removal.summary)
    if removal.summary.written:
        job.store.refresh(plan.index)
        documents = plural(removal.summary.written, "document")
        job.control.progress.note(f"Removed the enrichment of {documents} outside the scope.")


def prune_side_index(job: Job) -> None:
    """Delete the copies of documents that were deleted, or that have left the scope."""
    if not (side := job.plan.settings.dest):
        return
    job.store.refresh(job.plan.index)
    job.store.refresh(side)
    slicer, before = Slicer(), job.store.count(job.destination.enriched)
    copies = slicer.split(job.store.scan(job.destination.enriched, View(is_listing=True)))
    for count in job.scheduler.run(ScheduledTask(partial(_prune, listed)) for listed in copies):
        slicer.adapt(count, 0)
    job.store.refresh(side)
    if (removed := before - job.store.count(job.destination.enriched)) > 0:
        documents = plural(removed, "document")
        job.control.progress.note(f"Removed from {side} {documents} deleted or outside the scope.")


def _prune(listed: Sequence[ListedDocument], worker: WorkerContext) -> int:
    assert isinstance(worker.destination, SideIndex)
    worker.destination.prune([Ref._make(ref) for *ref, _, _ in listed])
    return len(listed)
