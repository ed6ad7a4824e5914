"""Removes from the snapshot the words that only deleted or edited documents contained.

When any text has gone, the documents are counted again, and what they no longer contain is dropped.
Nothing is added or reweighted. A large index's witnesses usually spare it most of that count.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from ucphrase_index._analysis.boilerplate import Boilerplate
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.drift import is_borrowed
from ucphrase_index._catalog.sampling import sampled_texts
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.learning import keys_in_use, sum_counts
from ucphrase_index._indexing.passes import SliceCounts
from ucphrase_index._indexing.witnessing import pruned_by_witnesses, store_witnesses
from ucphrase_index._topics.repeats import remaining_boilerplate
from ucphrase_index._topics.snapshot import FORMAT, Snapshot
from ucphrase_index._vocabulary.builder import VocabularyBuilder


def erase_lost_text(job: Job, seen: VocabularyBuilder, summary: Summary) -> bool:
    """Prunes the snapshot if any text has gone. Returns whether an enrichment was rewritten.

    `seen` must have tallied every enrichment in the index.
    """
    state, key, written = job.store.state, state_key("pruned", job.plan.index), 0
    # If no text has gone, the hashes of the texts that are not new have the same sum as last time.
    if (last := state.read(key)) != _fingerprint(job, seen.texts - seen.new_texts):
        if summary.deleted or not job.is_freshly_learnt:
            old = snapshot.read_snapshot(job.store, job.plan.index, job.plan.settings)
            if (
                old is None
                or old.format < FORMAT
                or is_borrowed(job.store, job.plan.index, job.plan.settings)
            ):
                return False
            if (new := _pruned(job, old, seen.text_hashes)) is None:
                return False
            written = _adopt(job, old, new, summary)
        state.sweep(
            [state_key(kind, job.plan.index) for kind in (*snapshot.KINDS, "months", "witnesses")]
        )
    if not job.control.stop.is_set() and (fingerprint := _fingerprint(job, seen.texts)) != last:
        state.write(key, fingerprint)
    return bool(written)


def _fingerprint(job: Job, texts: int) -> bytes:
    return f"{texts} {snapshot.version_of(job.store, job.plan.index)}".encode()


def _pruned(job: Job, old: Snapshot, texts: Ints) -> Snapshot | None:
    """Returns `old` pruned, or None if the job was stopped. `texts` has the texts' hashes."""
    total = job.store.count(job.destination.in_scope)
    new = pruned_by_witnesses(job, old, texts) or _pruned_by_counting(job, old, total)
    boilerplate = _remaining_boilerplate(job, old.boilerplate, total)
    return replace(new, boilerplate=boilerplate) if new and not job.control.stop.is_set() else None


def _pruned_by_counting(job: Job, old: Snapshot, total: int) -> Snapshot | None:
    selection, share = job.destination.in_scope, snapshot.sample_share(total)
    documents = round(total * share)
    job.control.progress.begin("Checking the terms", documents)
    initial = Snapshot(boilerplate=old.boilerplate, languages=old.languages)
    counts = job.count(job.listing(replace(selection, share=share), total), documents, initial)
    if job.control.stop.is_set():
        return None
    new = job.executor.run_beside_spill(partial(_prune, counts.counts, old, share < 1))
    store_witnesses(job, new, counts.counts, total)
    return new


def _prune(
    counts: Sequence[SpillHandle[SliceCounts]],
    old: Snapshot,
    is_sample: bool,
    worker: WorkerContext,
) -> Snapshot:
    return sum_counts(counts, worker).pruned(old, keys_in_use(worker, is_sample))


def _remaining_boilerplate(job: Job, old: Boilerplate, total: int) -> Boilerplate:
    if not (old.sentences or old.endings):
        return old

    settings = job.plan.settings
    texts = sampled_texts(job.store, settings, job.destination.in_scope, total, job.paced)
    remaining = remaining_boilerplate(old, texts, job.plan.model.lexicon)
    curation = settings.recipe.curation
    return curation.overruling(remaining) if curation else remaining


def _adopt(job: Job, old: Snapshot, new: Snapshot, summary: Summary) -> int:
    """Store `new`, and enrich again the documents whose terms it changes. Returns their number."""
    store, index, destination = job.store, job.plan.index, job.destination
    destination.check_settings_unchanged()
    was_pending = bool(snapshot.read_pending(store, index))
    snapshot.write_snapshot(store, index, job.plan.settings, new)
    job.snapshot, done = new, Summary()
    changed = sorted({closed(key) for key, _ in _keys_and_acronyms(old) - _keys_and_acronyms(new)})
    changed += sorted(old.area_keys - new.area_keys)
    # A document has a topic but not its phrase where it uses only a related word.
    listings = (
        destination.holding(facet, key)
        for facet in ("phrases", "topics", "areas")
        for key in store.counts.of(
            destination.enriched, f"{job.plan.settings.target}.{facet}", changed
        )
    )
    job.write(chain.from_iterable(listings), None, done, pending=[snapshot.EVERY_TERM])
    if done.written:
        store.refresh(job.plan.settings.dest or index)
    if not (was_pending or done.failed or job.control.stop.is_set()):
        snapshot.clear_pending(store, index)
    job.add_rewrites(summary, done)
    return done.written


def _keys_and_acronyms(learnt: Snapshot) -> set[tuple[str, str]]:
    """Other variants are left out, since dropping an unused variant changes no enrichment."""
    return {(term.keys[0], term.acronym) for part in learnt.parts for term in part.terms}
