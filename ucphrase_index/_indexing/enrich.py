"""The main job: learn the snapshot, write the documents, and then build the vocabulary."""

import time
from dataclasses import replace

from ucphrase_index._base.options.enriching import STEPS
from ucphrase_index._base.results import Summary
from ucphrase_index._base.wording import plural
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.idle_rules import idle_rules
from ucphrase_index._catalog.settings import CleanedError
from ucphrase_index._execution.slices import without_documents
from ucphrase_index._indexing.clean import drop_derived
from ucphrase_index._indexing.erasing import erase_lost_text
from ucphrase_index._indexing.job import FirstPass, Job
from ucphrase_index._indexing.learning import learn, needs_revision
from ucphrase_index._indexing.new_terms import NewTerms
from ucphrase_index._indexing.scheme_changes import reporting_changes
from ucphrase_index._indexing.scope import prune_side_index, remove_out_of_scope
from ucphrase_index._stores.base import Selection
from ucphrase_index._stores.errors import MissingIndexError, NotNowError
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._trends.table import keep_trends
from ucphrase_index._vocabulary.builder import VocabularyBuilder

# If an alias keeps getting new indices while the job runs, it stops after this many passes.
_MAX_ROUNDS = 4


def enrich(job: Job, new_terms: NewTerms | None = None) -> Summary:
    """`watch` passes its `new_terms`, which remember what they have judged."""
    started, summary, steps = time.monotonic(), Summary(), job.options.steps
    if steps != ("vocabulary",):
        job.check_tagger()
    job.begin()
    job.forget_writes()
    try:
        with reporting_changes(job, summary):
            _run_steps(job, summary, steps, new_terms or NewTerms(job))
        job.destination.check_settings_unchanged()
    except CleanedError:  # The `clean` that is running cannot know what this run has made since.
        drop_derived(job.store, job.plan.index, job.plan.settings)
        raise
    except MissingIndexError as error:
        raise NotNowError(
            f"The index '{error.index}' was deleted during the run. Run again when it is back."
        ) from None
    for sentence in idle_rules(job.store, job.plan, job.snapshot):
        job.control.progress.note(sentence)
    summary.interrupted = job.control.stop.is_set()
    summary.seconds = round(time.monotonic() - started, 2)
    return summary


def _run_steps(job: Job, summary: Summary, steps: tuple[str, ...], new_terms: NewTerms) -> None:
    settings, stop = job.plan.settings, job.control.stop
    # A pass that sees every document tallies the vocabulary on its way.
    builder = job.new_builder() if steps == STEPS and not job.plan.query else None
    job.is_freshly_learnt = False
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
    has_rewritten = not stop.is_set() and erase_lost_text(job, builder, summary)
    job.destination.check_settings_unchanged()
    is_settled = job.plan.query or job.is_freshly_learnt or builder.is_published
    if steps == STEPS and not (is_settled or stop.is_set()):
        has_rewritten |= new_terms.update_from_tally(builder, summary)
    if has_rewritten and not stop.is_set():
        builder = _tally_stored(job)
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
    """Learn or revise the snapshot if need be, and then write the selected documents.

    Returns whether the terms or the rules have changed since some document was last written.
    """
    every_slice, progress = replace(selection, part=(0, 1)), job.control.progress
    store, index, settings = job.store, job.plan.index, job.plan.settings
    total, first = store.count(every_slice), FirstPass(sampled=set())
    version = snapshot.version_of(store, index)
    learnt, pending = snapshot.read_snapshot(store, index, settings), set[str]()
    if learnt is None or _should_revise(job, learnt, steps):
        learnt, first = learn(job, steps, every_slice, total)
        if learnt is None:
            return False
        # If another `--slice` has stored a snapshot meanwhile, this one uses that too.
        is_overtaken = "statistics" not in steps and snapshot.version_of(store, index) != version
        if is_overtaken and (stored := snapshot.read_snapshot(store, index, settings)):
            learnt = stored
        else:
            job.destination.check_settings_unchanged()
            snapshot.write_snapshot(store, index, settings, learnt)
            # A revision from a sample keeps the keys that stored enrichments have, stale or not.
            job.is_freshly_learnt = not any(version) or snapshot.sample_share(total) == 1
        pending.add(snapshot.EVERY_TERM)
    if "documents" not in steps:
        progress.note(f"Stored the statistics of {plural(learnt.documents, 'document')}.")
        return False
    pending.update(snapshot.read_pending(store, index))
    job.snapshot, documents = learnt, total // selection.part[1]
    progress.begin("Writing" if first.analysed else "Enriching", documents)
    if first.sampled is None:  # The first pass kept every document's analysis, so none is listed.
        job.write((), documents, summary, builder, pending, first.analysed)
    else:
        rest = without_documents(job.listing(selection, total), first.sampled)
        job.write(rest, documents, summary, builder, pending, first.analysed)
    return bool(pending)


def _should_revise(job: Job, stored: Snapshot, steps: tuple[str, ...]) -> bool:
    is_asked_for = job.options.rerank or job.options.force or steps == ("statistics",)
    if "statistics" in steps and is_asked_for:
        return True
    # A run on part of the documents leaves the revision to one that can write them all.
    return not job.plan.query and needs_revision(job, stored)
