"""`enrich --dry-run`: the plan, a sample of results, and estimates, with nothing written."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from ucphrase_index._base import jsonio
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, in_order, text_batches
from ucphrase_index._base.wording import plural
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.destination import Item
from ucphrase_index._catalog.remembering import lean_advice
from ucphrase_index._catalog.settings import read_settings
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.tagging_tasks import (
    Batch,
    CountedBatch,
    TaggingConfig,
    TaggingResult,
)
from ucphrase_index._indexing.job import Job
from ucphrase_index._indexing.scope import enriched_out_of_scope
from ucphrase_index._pipeline.corpus_counts import CorpusCounts
from ucphrase_index._topics.snapshot import Snapshot

_SAMPLE_DOCUMENTS = 500
_SHOWN_DOCUMENTS = 5
_MAX_LISTED = 200_000  # A larger index is sampled from its start, to keep a dry run quick.
_GROWING_FIELDS = ("topics", "subjects", "subject_ids", "keyphrases", "phrases", "evidence")
_WRITES_PER_SECOND = 500  # A cautious figure for one small node, with the vocabulary.


def preview(job: Job) -> dict[str, Any]:
    plan, settings = job.plan, job.plan.settings
    total = job.store.count(plan.selection)
    if not read_settings(job.store, plan.index) and (advice := lean_advice(job.store, plan)):
        job.control.progress.note(advice)
    if (outside := enriched_out_of_scope(plan)) and (count := job.store.count(outside)):
        documents = plural(count, "document")
        job.control.progress.note(f"{documents} outside the scope would lose the enrichment.")
    size = _SAMPLE_DOCUMENTS // 10 if job.needs_torch else _SAMPLE_DOCUMENTS
    share = min(1.0, 1.2 * size / max(1, min(total, _MAX_LISTED)))
    with closing(job.store.scan(replace(plan.selection, share=share), plan.view)) as pages:
        items = chain.from_iterable(map(job.destination.items, pages))
        sample = [item for item in islice(items, size) if not item.problem]
    learnt = snapshot.read_snapshot(job.store, plan.index, settings, total)
    if learnt is None and sample:
        learnt = _learnt_from(job, sample)
    config = TaggingConfig(settings.recipe, learnt)

    def tag() -> list[Any]:
        parts = text_batches(sample, lambda item: item.size, BATCH_DOCUMENTS // 3)
        done = in_order(
            lambda b: job.executor.enrich([i.texts for i in b], config, with_fields=True),
            parts,
            job.executor.queue_depth,
        )
        return [result for _, results in done for result in results]

    tag()  # The first round starts the workers and fills their caches.
    started = time.monotonic()
    results = tag()
    seconds_each = (time.monotonic() - started) / max(1, len(sample))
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
        **({"languages": languages} if (languages := _estimated_languages(results, scale)) else {}),
        **({"types": list(settings.type_names)} if settings.type_names else {}),
        "writes_to": f"{settings.dest or plan.index}: {settings.target}",
        "vocabulary": settings.vocabulary(plan.index),
        "documents": total,
        "estimated_writes": stale,
        "estimated_seconds": round(
            stale
            * (
                seconds_each
                + 1 / min(_WRITES_PER_SECOND, job.options.max_rate or _WRITES_PER_SECOND)
            ),
            1,
        ),
        "estimated_added_bytes": round(added),
        "samples": [
            {"id": item.ref.id, "keyphrases": result.fields.get("keyphrases", [])}
            | {"topics": result.fields.get("topics", [])}
            | ({"subjects": result.fields.get("subjects", [])} if settings.thesaurus_id else {})
            | ({"types": result.fields.get("types", {})} if settings.types else {})
            for item, result in zip(sample[:_SHOWN_DOCUMENTS], results, strict=False)
        ],
    }


def _estimated_languages(results: Sequence[TaggingResult], scale: float) -> dict[str, int]:
    """Returns the estimated number of documents in each language."""
    counts = Counter(result.language for result in results).most_common()
    return {code: round(scale * count) for code, count in counts if code}


def _growth(item: Item, result: TaggingResult, is_copied: bool) -> int:
    """The bytes that a document gains. A stored enrichment is read without its spans."""
    if not item.stored:
        return len(result.data) + (item.size if is_copied else 0)
    if item.is_current:
        return 0
    old, new = (
        len(jsonio.dumps([enrichment.get(name) for name in _GROWING_FIELDS]))
        for enrichment in (item.stored, result.fields)
    )
    return max(0, new - old)


def _learnt_from(job: Job, sample: Sequence[Item]) -> Snapshot:
    """A snapshot of the sample alone. The whole index will have more topics."""
    initial = job.languages.initial_snapshot(item.texts for item in sample)
    corpus_counts = CorpusCounts(job.languages)
    config = TaggingConfig(job.plan.settings.recipe, initial)
    for _, counted in in_order(
        lambda batch: job.executor.submit(partial(_count, [item.texts for item in batch], config)),
        text_batches(sample, lambda item: item.size),
        job.executor.queue_depth,
    ):
        corpus_counts.add(counted.counts)
    return corpus_counts.snapshot(initial)


def _count(batch: Batch, config: TaggingConfig, worker: WorkerContext) -> CountedBatch:
    return worker.count(batch, config, share=1.0, keep=False).result()
