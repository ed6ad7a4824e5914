"""`enrich --dry-run`: the plan, a sample of results, and estimates, with nothing written."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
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
from ucphrase_index._catalog.idle_rules import idle_rules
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
from ucphrase_index._indexing.learning import learn, needs_revision
from ucphrase_index._indexing.scope import enriched_out_of_scope
from ucphrase_index._pipeline.corpus_counts import CorpusCounts
from ucphrase_index._topics.snapshot import Snapshot

_SAMPLE_DOCUMENTS = 500
_CHANGE_SAMPLE_DOCUMENTS = 5000  # A rule or a revision may touch few documents.
_SHOWN_DOCUMENTS = 5
_SHOWN_VALUES = 20
_MAX_LISTED = 200_000  # A larger index is sampled from its start, to keep a dry run quick.
_GROWING_FIELDS = (
    "areas",
    "topics",
    "subjects",
    "subject_ids",
    "keyphrases",
    "phrases",
    "evidence",
)
_WRITES_PER_SECOND = 500  # A cautious figure for one small node, with the vocabulary.


def preview(job: Job) -> dict[str, Any]:
    plan, settings = job.plan, job.plan.settings
    total = job.store.count(plan.selection)
    if not read_settings(job.store, plan.index) and (advice := lean_advice(job.store, plan)):
        job.control.progress.note(advice)
    if (outside := enriched_out_of_scope(plan)) and (count := job.store.count(outside)):
        documents = plural(count, "document")
        job.control.progress.note(f"{documents} outside the scope would lose the enrichment.")
    past, learnt = read_settings(job.store, plan.index), _snapshot_to_use(job, total)
    stored = snapshot.read_terms(job.store, plan.index, settings)
    is_changing = past and (past.rules != settings.rules or job.is_freshly_learnt or not stored)
    size = _CHANGE_SAMPLE_DOCUMENTS if is_changing else _SAMPLE_DOCUMENTS
    size = _SAMPLE_DOCUMENTS // 10 if job.needs_torch else size
    share = min(1.0, 1.2 * size / max(1, min(total, _MAX_LISTED)))
    with closing(job.store.scan(replace(plan.selection, share=share), plan.view)) as pages:
        items = chain.from_iterable(map(job.destination.items, pages))
        sample = [item for item in islice(items, size) if not item.problem]
    for sentence in idle_rules(job.store, plan, learnt):
        job.control.progress.note(sentence)
    if learnt is None and sample:
        learnt = _learnt_from(job, sample)
    config = TaggingConfig(settings.recipe, learnt)

    def tag(items: Sequence[Item]) -> list[Any]:
        parts = text_batches(items, lambda item: item.size, BATCH_DOCUMENTS // 3)
        done = in_order(
            lambda b: job.executor.enrich([i.texts for i in b], config, with_fields=True),
            parts,
            job.executor.queue_depth,
        )
        return [result for _, results in done for result in results]

    tag(sample[:_SAMPLE_DOCUMENTS])  # The first round starts the workers and fills their caches.
    started = time.monotonic()
    results = tag(sample)
    seconds_each = (time.monotonic() - started) / max(1, len(sample))
    scale = total / max(1, len(sample))
    pairs = [
        (item.stored or {}, result.fields) for item, result in zip(sample, results, strict=True)
    ]
    is_stale = [
        job.options.force
        or job.options.rerank
        or not item.is_current
        or (is_changing and _differ(*pair))
        for item, pair in zip(sample, pairs, strict=True)
    ]
    stale = round(scale * sum(map(bool, is_stale)))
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
        **{facet: _before_and_after(job, facet, pairs, scale) for facet in ("areas", "topics")},
        "samples": [
            {"id": item.ref.id, "keyphrases": result.fields.get("keyphrases", [])}
            | {"topics": result.fields.get("topics", [])}
            | ({"subjects": result.fields.get("subjects", [])} if settings.thesaurus_id else {})
            | ({"types": result.fields.get("types", {})} if settings.types else {})
            for item, result in zip(sample[:_SHOWN_DOCUMENTS], results, strict=False)
        ],
    }


def _snapshot_to_use(job: Job, total: int) -> Snapshot | None:
    """The stored snapshot, or the revision that a run would make of it, which is not stored."""
    plan = job.plan
    stored = snapshot.read_snapshot(job.store, plan.index, plan.settings)
    is_asked_for = job.options.rerank or job.options.force
    if stored and not (is_asked_for or (not plan.query and needs_revision(job, stored))):
        return stored
    if not snapshot.read_any_terms(job.store, plan.index):
        return None
    job.snapshot, job.is_freshly_learnt = (
        learn(job, ("statistics",), plan.selection, total)[0],
        True,
    )
    return job.snapshot


def _differ(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    facets_differ = any(old.get(name) != new.get(name) for name in ("topics", "areas"))
    return facets_differ or set(old.get("phrases", ())) != set(new.get("phrases", ()))


def _before_and_after(
    job: Job, facet: str, pairs: Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]], scale: float
) -> list[dict[str, Any]]:
    """The facet's commonest values and those that change most, with their numbers of documents.

    `pairs` has a sample's old and new enrichments. The numbers before are exact.
    """
    old, new = (Counter(v for pair in pairs for v in pair[side].get(facet, ())) for side in (0, 1))
    changed = sorted(old.keys() | new.keys(), key=lambda v: (-abs(new[v] - old[v]), v))
    values = {value for value in changed[:_SHOWN_VALUES] if new[value] != old[value]}
    values.update(sorted(new, key=lambda value: (-new[value], value))[:_SHOWN_VALUES])
    path, before = f"{job.plan.settings.target}.{facet}", {}
    if old:
        before = job.store.counts.of(job.destination.enriched, path, sorted(values))
    rows = [
        {
            "value": value,
            "before": (count := before.get(value, 0)),
            "after": new[value]
            and max(new[value], count + round(scale * (new[value] - old[value]))),
        }
        for value in sorted(values)
    ]
    return sorted(rows, key=lambda row: -max(row["before"], row["after"]))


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
