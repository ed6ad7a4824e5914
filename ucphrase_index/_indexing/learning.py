"""Learns an index's snapshot: its languages, boilerplate, statistics and terms."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.options.enriching import STEPS
from ucphrase_index._base.parallel import BATCH_DOCUMENTS
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.drift import Drift, baseline_of, drift_since
from ucphrase_index._catalog.sampling import sampled_texts
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._indexing.job import FirstPass, Job
from ucphrase_index._indexing.passes import SliceCounts
from ucphrase_index._indexing.witnessing import store_witnesses
from ucphrase_index._pipeline.corpus_counts import CorpusCounts
from ucphrase_index._pipeline.device_placement import runs_full_types
from ucphrase_index._stores.base import Pages, Selection
from ucphrase_index._tagging.registry import TAGGERS
from ucphrase_index._topics.counting import Revision
from ucphrase_index._topics.pruning import KeysInUse
from ucphrase_index._topics.snapshot import Snapshot


def learn(
    job: Job, steps: tuple[str, ...], selection: Selection, total: int
) -> tuple[Snapshot | None, FirstPass]:
    """The new snapshot, or None if the job was stopped; and what the counting pass has kept.

    If the index has a scheme, the new one is a revision of it.
    """
    settings, progress = job.plan.settings, job.control.progress
    # Terms that came from a whole index must not be replaced by those of one query's documents.
    stored = snapshot.read_terms(job.store, job.plan.index, settings)
    ignores_query = selection.query and stored
    if ignores_query:
        total = job.store.count(selection := replace(selection, query=None))
    share = 1.0 if job.options.rerank else snapshot.sample_share(total)
    documents = round(total * share)
    keep = _may_keep_analyses(job, steps, documents) and not ignores_query
    rejudge_all = not stored or drift_of(job, stored).is_mostly_new
    job.configure_workers()
    job.executor.start_workers(1 + total // BATCH_DOCUMENTS)  # They load while this process reads.
    baseline = baseline_of(job.store, settings, selection, total)
    start = _languages_and_boilerplate(job, selection, total)
    progress.begin("Tagging" if keep else "Counting phrases", documents)
    listing, sampled = job.listing(replace(selection, share=share), total), set[tuple[Any, ...]]()
    if keep and share < 1:
        listing = _recording_identities(listing, sampled)
    share_for_terms = snapshot.sample_share(total) / share
    counted = job.count(listing, documents, start, share_for_terms, keep)
    counted.sampled = None if keep and share == 1 else sampled
    if job.control.stop.is_set():
        return None, counted
    is_sample = share * share_for_terms < 1
    task = partial(_snapshot_of, counted.counts, start, is_sample, rejudge_all)
    learnt = job.executor.run_beside_spill(task)
    store_witnesses(job, learnt, counted.counts, total)
    return replace(learnt, baseline=baseline), counted


def drift_of(job: Job, stored: Snapshot) -> Drift:
    plan = job.plan
    selection = job.destination.in_scope
    return drift_since(stored.baseline, job.store, plan.index, plan.settings, selection)


def needs_revision(job: Job, stored: Snapshot) -> bool:
    return snapshot.is_overgrown(stored) or drift_of(job, stored).needs_revision


def keys_in_use(worker: WorkerContext, is_sample: bool) -> KeysInUse:
    """Looks keys up in the index's enrichments. After a count of every document, none need be."""
    destination = worker.destination

    def in_use(keys: Sequence[str]) -> list[str]:
        if not is_sample:
            return []
        path = f"{destination.settings.target}.phrases"
        found = destination.store.counts.of(destination.enriched, path, list(map(closed, keys)))
        return [key for key in keys if closed(key) in found]

    return in_use


def sum_counts(slices: Sequence[SpillHandle[SliceCounts]], worker: WorkerContext) -> CorpusCounts:
    total = CorpusCounts(worker.languages)
    for handle in slices:
        for batch in worker.spill.get(handle):
            total.add(*batch)
    return total


def _snapshot_of(
    slices: Sequence[SpillHandle[SliceCounts]],
    start: Snapshot,
    is_sample: bool,
    rejudge_all: bool,
    worker: WorkerContext,
) -> Snapshot:
    old = snapshot.read_any_terms(worker.store, worker.job.index_name)
    revision = Revision(old, keys_in_use(worker, is_sample), rejudge_all) if old else None
    return sum_counts(slices, worker).snapshot(start, revision)


def _languages_and_boilerplate(job: Job, selection: Selection, total: int) -> Snapshot:
    texts = sampled_texts(job.store, job.plan.settings, selection, total, job.paced)
    return job.languages.initial_snapshot(texts)


def _recording_identities(pages: Pages, identities: set[tuple[Any, ...]]) -> Pages:
    with closing(pages):
        for page in pages:
            identities.update(document.ref.identity for document in page)
            yield page


def _may_keep_analyses(job: Job, steps: tuple[str, ...], documents: int) -> bool:
    """Whether the counting pass should keep its analyses, so that no document is tagged twice."""
    recipe = job.plan.settings.recipe
    # A full type model is slow. It runs in the writing pass, where an interruption loses no work.
    is_slow = runs_full_types(job.plan.model, recipe) and not TAGGERS[recipe.tagger].needs_torch
    return steps == STEPS and documents <= snapshot.MAX_SAMPLE_DOCUMENTS and not is_slow
