"""The first pass, which learns an index's languages, boilerplate, statistics and terms."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from ucphrase_index._base.options.enriching import STEPS
from ucphrase_index._base.parallel import BATCH_DOCUMENTS
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.sampling import survey
from ucphrase_index._execution.context import Desk
from ucphrase_index._execution.spill_file import Parcel
from ucphrase_index._indexing.job import FirstPass, Job
from ucphrase_index._indexing.passes import BatchCounts
from ucphrase_index._pipeline.corpus_counts import Censuses
from ucphrase_index._pipeline.device_placement import runs_full_types
from ucphrase_index._stores.base import Document, Pages, Selection
from ucphrase_index._tagging.registry import TAGGERS
from ucphrase_index._topics.snapshot import Snapshot


def learn(
    job: Job, steps: tuple[str, ...], selection: Selection, total: int
) -> tuple[Snapshot | None, FirstPass]:
    """The snapshot unless the job was stopped, and any analyses that were kept on the way."""
    settings, progress = job.plan.settings, job.control.progress
    # The terms of a whole index are never given up for those of one query.
    is_widened = selection.query and snapshot.read_terms(job.store, job.plan.index, settings)
    if is_widened:
        total = job.store.count(selection := replace(selection, query=None))
    share = 1.0 if job.options.rerank else snapshot.sample_share(total)
    documents = round(total * share)
    keep = _may_keep(job, steps, documents) and not is_widened
    surveyed = _surveyed(job, selection, total)
    progress.begin("Tagging" if keep else "Counting phrases", documents)
    listing, sampled = job.listing(replace(selection, share=share), total), set[tuple[Any, ...]]()
    if keep and share < 1:
        listing = _noting(listing, sampled)
    for_terms = snapshot.sample_share(total) / share
    done = job.count(listing, documents, surveyed, for_terms, keep)
    done.sampled = None if keep and share == 1 else sampled
    if job.control.stop.is_set():
        return None, done
    return job.dealer.crew.near_shelf(partial(snapshot_of, done.counts, surveyed)), done


def census_of(counts: Sequence[Parcel[BatchCounts]], desk: Desk) -> Censuses:
    censuses = Censuses(desk.office.languages)
    for parcel in counts:
        for batch in desk.shelf.get(parcel):
            censuses.add(*batch)
    return censuses


def snapshot_of(counts: Sequence[Parcel[BatchCounts]], surveyed: Snapshot, desk: Desk) -> Snapshot:
    return census_of(counts, desk).snapshot(surveyed)


def _surveyed(job: Job, selection: Selection, total: int) -> Snapshot:
    """One worker does it while the others load the model. Only this process can keep a pace."""
    (crew := job.assign()).start(1 + total // BATCH_DOCUMENTS)
    if not job.light_rate:
        return crew.near_shelf(partial(_survey, selection, total))

    def paced(pages: Pages) -> Iterator[list[Document]]:
        return job.control.paced(pages, job.light_rate, len)

    return survey(job.store, job.plan.settings, job.languages, selection, total, paced)


def _survey(selection: Selection, total: int, desk: Desk) -> Snapshot:
    own = desk.office
    return survey(own.store, own.assignment.settings, own.languages, selection, total, iter)


def _noting(pages: Pages, identities: set[tuple[Any, ...]]) -> Pages:
    with closing(pages):
        for page in pages:
            identities.update(document.ref.identity for document in page)
            yield page


def _may_keep(job: Job, steps: tuple[str, ...], documents: int) -> bool:
    """Whether to keep the analyses from counting, so that no document is tagged twice."""
    recipe = job.plan.settings.recipe
    # A full type model takes so much longer than a fast count that each write should keep its work.
    is_slow = runs_full_types(job.plan.model, recipe) and not TAGGERS[recipe.tagger].needs_torch
    return steps == STEPS and documents <= snapshot.SAMPLE and not is_slow
