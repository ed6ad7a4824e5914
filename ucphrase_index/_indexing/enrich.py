"""The main job: learn the snapshot, write the documents, and then build the vocabulary."""

import time
from dataclasses import replace

from ucphrase_index._base.options.enriching import STEPS
from ucphrase_index._base.results import Summary
from ucphrase_index._base.wording import plural
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.settings import CleanedError
from ucphrase_index._execution.slices import without_documents
from ucphrase_index._indexing.clean import drop_derived
from ucphrase_index._indexing.erasing import erase_lost_text
from ucphrase_index._indexing.job import FirstPass, Job
from ucphrase_index._indexing.learning import learn
from ucphrase_index._indexing.scope import prune_side_index, remove_out_of_scope
from ucphrase_index._stores.base import Selection
from ucphrase_index._stores.errors import MissingIndexError, NotNowError
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._trends.table import keep_trends
from ucphrase_index._vocabulary.builder import VocabularyBuilder

# If an alias keeps getting new indices while the job runs, it stops after this many passes.
_MAX_ROUNDS = 4


def enrich(job: Job) -> Summary:
    started, summary, steps = time.monotonic(), Summary(), job.options.steps
    if steps != ("vocabulary",):
        job.check_tagger()
    job.begin()
    try:
        _run_steps(job, summary, steps)
        job.destination.check_settings_unchanged()
    except CleanedError:  # The `clean` that is running cannot know what this run has made since.
        drop_derived(job.store, job.plan.index, job.plan.settings)
        raise
    except MissingIndexError as error:
        raise NotNowError(
            f"The index '{error.index}' was deleted during the run. Run again when it is back."
        ) from None
    summary.interrupted = job.control.stop.is_set()
    summary.seconds = round(time.monotonic() - started, 2)
    return summary


def _run_steps(job: Job, summary: Summary, steps: tuple[str, ...]) -> None:
    settings, stop = job.plan.settings, job.control.stop
    # A pass that sees every document tallies the vocabulary on its way.
    builder = job.new_builder() if steps == STEPS and not job.plan.query else None
    job.has_learnt = False
    if steps != ("vocabulary",) and not _enrich_every_index(job, summary, steps, builder):
        builder = None
    builds_vocabulary = "vocabulary" in steps and not stop.is_set()
    if summary.written or (builds_vocabulary and not builder):
        job.store.refresh(settings.dest or job.plan.index)
    if not builds_vocabulary:
        return
    job.configure_workers()
    remove_out_of_scope(job, summary)
    prune_side_index(job)
    if steps == ("vocabulary",):
        _warn_of_missing(job)
    builder = builder or _tally_stored(job)
    if not stop.is_set() and erase_lost_text(job, builder, summary):
        builder = _tally_stored(job)
    job.destination.check_settings_unchanged()
    if not stop.is_set():
        summary.vocabulary = builder.publish()
    if not stop.is_set():
        keep_trends(job.store, job.plan.index, builder.trends_fingerprint, job.control.progress)


def _tally_stored(job: Job) -> VocabularyBuilder:
    builder = job.new_builder()
    builder.add_stored()
    return builder


def _warn_of_missing(job: Job) -> None:
    """Some `--slice` may have been forgotten, or may still be running."""
    enriched = replace(job.destination.enriched, enriched=job.plan.settings.target)
    missing = job.store.count(job.destination.in_scope) - job.store.count(enriched)
    if missing > 0:
        job.control.progress.note(
            f"{plural(missing, 'document has', 'documents have')} no enrichment, so the vocabulary "
            "leaves that text out. If a slice is missing, run it and then this step again."
        )


def _enrich_every_index(
    job: Job, summary: Summary, steps: tuple[str, ...], builder: VocabularyBuilder | None
) -> bool:
    """Enrich the documents, and then those of any index that the name has come to stand for.

    Returns whether the indices stayed the same, so that `builder` has seen every document.
    """
    part, note = job.options.part or (0, 1), job.control.progress.note
    selection = replace(job.plan.selection, part=part)
    for number in range(_MAX_ROUNDS):
        terms_changed = _enrich_selection(job, summary, steps, selection, builder)
        if job.control.stop.is_set() or "documents" not in steps:
            return True
        # No term is pending once every document has been compared with the stored terms.
        if terms_changed and selection == job.destination.in_scope and not summary.failed:
            snapshot.clear_pending(job.store, job.plan.index)
        change = job.refresh_indices()
        if not (names := tuple(info.name for info in change.new)):
            return number == 0 and not change.lost
        note(f"Going on with what is new or rebuilt since the start: {', '.join(names)}.")
        job.store.refresh(job.plan.index)
        selection = replace(job.plan.selection, part=part, within=names)
        steps, builder = ("documents",), None
    note("It keeps changing. Run again for the rest.")
    return False


def _enrich_selection(
    job: Job,
    summary: Summary,
    steps: tuple[str, ...],
    selection: Selection,
    builder: VocabularyBuilder | None,
) -> bool:
    """Learn a snapshot if none is stored, and then write the selected documents.

    Returns whether the terms have changed since some document was last written.
    """
    every_slice, progress = replace(selection, part=(0, 1)), job.control.progress
    total, first = job.store.count(every_slice), FirstPass(sampled=set())
    is_new = (learnt := _stored_snapshot(job, steps, total)) is None
    if learnt is None:
        learnt, first = learn(job, steps, every_slice, total)
        if learnt is None:
            return False
        learnt = _store_snapshot(job, learnt, steps, total)
    if "documents" not in steps:
        progress.note(f"Stored the statistics of {plural(learnt.documents, 'document')}.")
        return False
    terms_changed = is_new or bool(snapshot.read_pending(job.store, job.plan.index))
    job.snapshot, documents = learnt, total // selection.part[1]
    progress.begin("Writing" if first.analysed else "Enriching", documents)
    if first.sampled is None:  # The first pass kept every document's analysis, so none is listed.
        job.write((), documents, summary, builder, terms_changed, first.analysed)
    else:
        rest = without_documents(job.listing(selection, total), first.sampled)
        job.write(rest, documents, summary, builder, terms_changed, first.analysed)
    return terms_changed


def _stored_snapshot(job: Job, steps: tuple[str, ...], total: int) -> Snapshot | None:
    """The snapshot to enrich with, or None if a new one must be learnt first."""
    is_asked_for = job.options.rerank or job.options.force or steps == ("statistics",)
    if "statistics" in steps and is_asked_for:
        return None
    return snapshot.read_snapshot(job.store, job.plan.index, job.plan.settings, total)


def _store_snapshot(job: Job, learnt: Snapshot, steps: tuple[str, ...], total: int) -> Snapshot:
    """Returns the snapshot to use. If another `--slice` has stored one meanwhile, it is that."""
    if "statistics" not in steps and (stored := _stored_snapshot(job, steps, total)):
        return stored
    job.destination.check_settings_unchanged()
    snapshot.write_snapshot(job.store, job.plan.index, job.plan.settings, learnt)
    job.has_learnt = True
    return learnt
