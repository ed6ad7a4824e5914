"""Adds the terms that have arisen since the snapshot, and rewrites the documents that use them."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ucphrase_index._analysis.boilerplate import Boilerplate, wording_of
from ucphrase_index._analysis.fields import Text
from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.sampling import readable
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._indexing.job import Job, add_failures
from ucphrase_index._indexing.learning import sum_counts
from ucphrase_index._indexing.passes import SliceCounts
from ucphrase_index._phrases.statistics import hashes_of
from ucphrase_index._stores.base import Document, Selection, View
from ucphrase_index._topics.repeats import MAX_SENTENCES
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Term
from ucphrase_index._vocabulary.builder import VocabularyBuilder

_MIN_DOCUMENTS = 5
_MAX_KEYS_PER_PASS = 500
_MAX_KEYS_PER_CYCLE = 100
_DOCUMENTS_PER_FETCH = 50
# New keys are scored on a sample of the documents that use them, and one of the whole index.
_FOREGROUND_DOCUMENTS = 2000
_BACKGROUND_DOCUMENTS = 1000
_BACKGROUND_CACHE_SECONDS = 6 * 3600


class NewTerms:
    """Judges the phrases whose use has risen. Under `watch`, one lasts from cycle to cycle."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._scored: dict[str, int] = {}  # Each key's document count when last scored.
        self._waiting: dict[str, int] = {}
        self._sample: list[Document] = []
        self._sampled_until = 0.0

    def update_from_tally(self, builder: VocabularyBuilder, summary: Summary) -> bool:
        """As `update`, for all the phrases of a `builder` that has seen every document."""
        job, added = self._job, Summary()
        job.control.progress.begin("Looking for new terms", None)
        counts = builder.prose_counts(math.ceil(_min_documents(job.store.count(self._selection))))
        has_changed = self.update(counts, added, _MAX_KEYS_PER_PASS)
        job.add_rewrites(summary, added)
        return has_changed

    def update(
        self, counts: Mapping[str, int], summary: Summary, most: int = _MAX_KEYS_PER_CYCLE
    ) -> bool:
        """Learns terms from `counts`, each phrase's document count. Returns whether any changed."""
        job, old = self._job, self._job.snapshot
        if old is None:
            return False
        total = job.store.count(self._selection)
        waiting = self._rising_keys({**self._waiting, **counts}, old, total)
        keys = sorted(waiting, key=lambda key: (-waiting[key], key))[:most]
        self._waiting = {key: waiting[key] for key in waiting.keys() - set(keys)}
        if keys:
            self._learn(keys, old, total)
            if len(self._scored) > snapshot.MAX_SAMPLE_DOCUMENTS:
                self._scored.clear()
            self._scored |= {key: waiting[key] for key in keys}
        return self._apply(summary)

    @property
    def _selection(self) -> Selection:
        return replace(self._job.plan.selection, query=None)

    def _rising_keys(
        self, counts: Mapping[str, int], known: Snapshot, total: int
    ) -> dict[str, int]:
        """Returns the counts of the keys that are not topics, and whose share has doubled."""
        keys = [key for key in counts if key not in known.weights]
        shares = np.zeros(len(keys))
        for code in {self._job.languages.main, *known.others}:
            if not (spellings := self._spellings(code)):
                continue
            part = known.others.get(code, known)
            assert part.statistics
            documents = part.statistics.frequencies(hashes_of(keys))
            numbers = part.terms.numbers(keys, spellings)
            in_language = part.terms.columns["share"][numbers[numbers >= 0]]
            as_terms = in_language * part.statistics.documents
            documents[numbers >= 0] = np.maximum(documents[numbers >= 0], as_terms)
            shares += documents / max(1, known.documents)
        before = np.maximum(shares * total, [self._scored.get(key, 0) for key in keys])
        thresholds = np.maximum(_min_documents(total), 2 * before + 3).tolist()
        return {
            key: counts[key]
            for key, threshold in zip(keys, thresholds, strict=True)
            if counts[key] >= threshold
        }

    def _learn(self, keys: Sequence[str], old: Snapshot, total: int) -> None:
        """Scores `keys` as the counting pass would, on their documents and a background sample."""
        job, settings = self._job, self._job.plan.settings
        using = job.mentioning(self._selection, keys)
        share = snapshot.sample_share(sum(map(job.store.count, using)), _FOREGROUND_DOCUMENTS)
        listed = job.listed(replace(selection, share=share) for selection in using)
        background = self._background_sample(total)
        listed = list({d.ref.identity: d for d in (*background, *listed)}.values())
        found = job.languages.initial_snapshot(self._texts(listed)).boilerplate
        boilerplate, changed = _with_new_wordings(old.boilerplate, found, keys)
        initial = Snapshot(boilerplate=boilerplate, languages=old.languages)
        counts = job.count([listed], len(listed), initial).counts
        if job.control.stop.is_set():
            return
        size = max(len(listed), round(total * share))
        # Another run may have revised the terms meanwhile.
        stored = snapshot.read_terms(job.store, job.plan.index, settings) or old
        new = job.executor.run_beside_spill(partial(_extended, counts, stored, keys, size))
        new = replace(new, statistics=old.statistics, boilerplate=boilerplate)
        job.destination.check_settings_unchanged()
        before = {_uses(term) for part in stored.parts for term in part.terms}
        after = {_uses(term) for part in new.parts for term in part.terms}
        changed += sorted({closed(key) for variants, *_ in after - before for key in variants})
        if changed:
            snapshot.write_terms(job.store, job.plan.index, settings, new, changed)
            job.snapshot = new

    def _background_sample(self, total: int) -> list[Document]:
        """Returns a sample of the whole index. Sampling lists every id, so the sample is cached."""
        if time.monotonic() > self._sampled_until or total <= _BACKGROUND_DOCUMENTS * 10:
            share = snapshot.sample_share(total, _BACKGROUND_DOCUMENTS)
            self._sample = self._job.listed([replace(self._selection, share=share)])
            self._sampled_until = time.monotonic() + _BACKGROUND_CACHE_SECONDS
        return self._sample

    def _spellings(self, code: str) -> Spellings | None:
        model = self._job.languages.model_of(code)
        return Spellings(model.lexicon) if model else None

    def _apply(self, summary: Summary) -> bool:
        """Enrich again the documents that may use a pending term, and write those that change."""
        job = self._job
        pending = snapshot.read_pending(job.store, job.plan.index)
        if not (keys := [key for key in pending if key != snapshot.EVERY_TERM]):
            return False
        done, builder = Summary(), job.new_builder()
        listed = job.listed(job.mentioning(self._selection, keys))
        job.write([listed], len(listed), done, builder, pending=[snapshot.EVERY_TERM])
        job.store.refresh(job.plan.settings.dest or job.plan.index)
        builder.patch()
        if not job.control.stop.is_set():
            snapshot.clear_pending(
                job.store, job.plan.index, failed=done.failed > 0 or keys != pending
            )
        summary.written += done.written
        summary.documents += done.written
        add_failures(summary, done)
        return True

    def _texts(self, listed: Sequence[Document]) -> Iterator[list[Text]]:
        job, fields = self._job, self._job.plan.settings.fields
        parts = job.control.paced(batches(listed, _DOCUMENTS_PER_FETCH), job.read_rate, len)
        pages = (job.store.fetch([d.ref for d in part], View(fields)) for part in parts)
        return readable((list(filter(None, page)) for page in pages), fields)


def _min_documents(total: int) -> float:
    """The documents that a new term needs. The count rises when the snapshot is from a sample."""
    return _MIN_DOCUMENTS / snapshot.sample_share(total)


def _extended(
    counts: Sequence[SpillHandle[SliceCounts]],
    old: Snapshot,
    keys: Sequence[str],
    documents: int,
    worker: WorkerContext,
) -> Snapshot:
    return sum_counts(counts, worker).extended(old, keys, documents)


def _uses(term: Term) -> tuple[tuple[str, ...], float, str, bool, str]:
    """What of a term shows in its documents."""
    return tuple(term.keys), term.prior, term.credits, term.is_counted, term.broader


def _with_new_wordings(
    old: Boilerplate, found: Boilerplate, keys: Sequence[str]
) -> tuple[Boilerplate, list[str]]:
    """Adds to `old` each sentence in `found` that has one of `keys`. Also returns those keys.

    Every document that has such a sentence is found by its key.
    """
    added, covered = {}, []
    if len(old.sentences) < 2 * MAX_SENTENCES:
        for wording in found.sentences.keys() - old.sentences.keys():
            if held := [key for key in keys if f" {wording_of(key)}" in f" {wording}"]:
                added[wording] = found.sentences[wording]
                covered += held
    return replace(old, sentences={**old.sentences, **dict(sorted(added.items()))}), covered
