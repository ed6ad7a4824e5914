"""`enrich --dry-run`: the plan, a sample of results, and estimates, with nothing written."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, in_order, text_batches
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.destination import Item
from ucphrase_index._engine.tasks import Result
from ucphrase_index._indexing.enrich import Job
from ucphrase_index._terms.counting import Census
from ucphrase_index._terms.repeats import learn_boilerplate
from ucphrase_index._terms.snapshot import Snapshot

_SAMPLE, _SHOWN = 500, 5
_GROWING = ("topics", "subjects", "subject_ids", "keyphrases", "phrases", "evidence")
_WRITES_A_SECOND = 500  # A cautious figure for one small node, with the vocabulary.


def preview(job: Job) -> dict[str, Any]:
    plan, settings = job.plan, job.plan.settings
    total = job.store.count(plan.selection)
    size = _SAMPLE // 10 if settings.recipe.needs_torch else _SAMPLE
    share = min(1.0, 1.2 * size / max(1, total))
    sample = [
        item
        for item in islice(job.items(replace(plan.selection, share=share)), size)
        if not item.problem
    ]
    learnt = snapshot.read_snapshot(job.store, plan.index, settings, total)
    if learnt is None and settings.has_topics and sample:
        learnt = _learnt_from(job, sample)
    job.use(learnt)

    def tag() -> list[Any]:
        parts = text_batches(sample, lambda item: item.size, BATCH_DOCUMENTS // 3)
        done = in_order(
            lambda b: job.workers.enrich([i.texts for i in b], job.context),
            parts,
            job.workers.depth,
        )
        return [result for _, results in done for result in results]

    tag()  # The first round starts the workers and fills their caches.
    started = time.monotonic()
    results = tag()
    each = (time.monotonic() - started) / max(1, len(sample))
    scale = total / max(1, len(sample))
    stale = round(
        scale
        * sum(job.options.force or job.options.rerank or not item.is_current for item in sample)
    )
    added = scale * sum(
        _growth(item, result, bool(settings.dest))
        for item, result in zip(sample, results, strict=True)
    )
    return {
        "indices": [info.name for info in plan.indices],
        "fields": list(settings.fields),
        "model": settings.model,
        "tagger": settings.tagger,
        **({"types": list(settings.type_names)} if settings.type_names else {}),
        "writes_to": f"{settings.dest or plan.index}: {settings.target}",
        "vocabulary": settings.vocabulary(plan.index),
        "documents": total,
        "estimated_writes": stale,
        "estimated_seconds": round(
            stale * (each + 1 / min(_WRITES_A_SECOND, job.options.max_rate or _WRITES_A_SECOND)), 1
        ),
        "estimated_added_bytes": round(added),
        "samples": [
            {"id": item.ref.id, "keyphrases": result.brief.get("keyphrases", [])}
            | ({"topics": result.brief.get("topics", [])} if settings.has_topics else {})
            | ({"subjects": result.brief.get("subjects", [])} if settings.thesaurus_id else {})
            | ({"types": result.brief.get("types", {})} if settings.types else {})
            for item, result in zip(sample[:_SHOWN], results, strict=False)
        ],
    }


def _growth(item: Item, result: Result, is_copied: bool) -> int:
    """The bytes that a document gains. A stored enrichment is read without its spans."""
    if not item.stored:
        return len(result.data) + item.size * is_copied
    if item.is_current:
        return 0
    old, new = (
        len(jsonio.dumps([own.get(name) for name in _GROWING]))
        for own in (item.stored, result.brief)
    )
    return max(0, new - old)


def _learnt_from(job: Job, sample: Sequence[Item]) -> Snapshot:
    """A snapshot of the sample alone. The whole index will have more topics."""
    lexicon, curation = job.plan.model.lexicon, job.plan.settings.recipe.curation
    boilerplate = learn_boilerplate((item.texts for item in sample), lexicon, curation)
    job.use(Snapshot(boilerplate=boilerplate))
    census = Census(lexicon, curation)
    job.new_pass(Summary()).count(sample, census.add, None)
    return census.snapshot(boilerplate)
