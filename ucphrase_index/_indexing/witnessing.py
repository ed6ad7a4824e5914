"""Keeps a large index's witnesses, and prunes its snapshot by them with no count of all its text.

`_topics/witnesses.py` says what a witness is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Ints
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.settings import MAX_SMALL_INDEX, state_key
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.passes import SliceCounts
from ucphrase_index._pipeline.languages import Languages
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.witnesses import Witnesses, find_witnesses, unwitnessed_keys, witnessed

# Once this share of the witnesses have gone, common keys begin to lose both, so all are renewed.
_MAX_LOST_SHARE = 0.1


def store_witnesses(
    job: Job, learnt: Snapshot, counts: Sequence[SpillHandle[SliceCounts]], documents: int
) -> None:
    """Finds the witnesses in a count of the sample. A small index needs none."""
    key = state_key("witnesses", job.plan.index)
    if documents <= MAX_SMALL_INDEX:
        job.store.state.delete(key)
    else:
        found = job.executor.run_beside_spill(partial(_find, learnt, counts))
        job.store.state.write(key, found.to_bytes())


def pruned_by_witnesses(job: Job, old: Snapshot, texts: Ints) -> Snapshot | None:
    """Returns `old` without what no text has any more. `texts` has the hashes of those that remain.

    Returns None if the job was stopped, or if the whole sample must be counted instead.
    """
    state, key = job.store.state, state_key("witnesses", job.plan.index)
    if not (stored := (data := state.read(key)) and Witnesses.from_bytes(data)):
        return None
    remains = np.isin(stored.texts, texts)
    if not remains.size or 1 - remains.mean() > _MAX_LOST_SHARE:
        return None
    witnesses, parts = stored.select(remains[0] | remains[1]), list(_parts(old, job.languages))
    doubtful = {
        key
        for _, part, spellings in parts
        for key in unwitnessed_keys(part.terms, witnesses, spellings)
    }
    using = job.mentioning(job.destination.in_scope, sorted(doubtful))
    if sum(map(job.store.count, using)) > min(len(texts), snapshot.MAX_SAMPLE_DOCUMENTS):
        return None
    if listed := job.listed(using):
        job.control.progress.begin("Checking the terms", len(listed))
        initial = Snapshot(boilerplate=old.boilerplate, languages=old.languages)
        counts = job.count([listed], len(listed), initial).counts
        found = job.executor.run_beside_spill(partial(_find, old, counts))
        witnesses = Witnesses.joined([witnesses, found])
    if job.control.stop.is_set():
        return None
    state.write(key, witnesses.to_bytes())
    new = {code: witnessed(part, witnesses, spellings) for code, part, spellings in parts}
    return replace(new.pop(job.languages.main), others={**old.others, **new})


def _find(
    learnt: Snapshot, counts: Sequence[SpillHandle[SliceCounts]], worker: WorkerContext
) -> Witnesses:
    found = []
    for code, part, spellings in _parts(learnt, worker.languages):
        batches = (batch for handle in counts for batch, _ in worker.spill.get(handle))
        found.append(find_witnesses(part, (b[code] for b in batches if code in b), spellings))
    return Witnesses.joined(found)


def _parts(learnt: Snapshot, languages: Languages) -> Iterator[tuple[str, Snapshot, Spellings]]:
    """Each language that has a model here, with its part of the snapshot."""
    for code, part in {languages.main: learnt, **learnt.others}.items():
        if model := languages.model_of(code):
            yield code, part, Spellings(model.lexicon)
