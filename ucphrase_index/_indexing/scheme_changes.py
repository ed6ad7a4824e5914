"""Records in a summary the topics and areas that a run has added to the facet or taken out."""

from collections.abc import Iterator
from contextlib import contextmanager

from ucphrase_index._analysis.segmenting import closed
from ucphrase_index._base.results import Summary
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._indexing.job import Job
from ucphrase_index._topics.snapshot import Snapshot


@contextmanager
def reporting_changes(job: Job, summary: Summary) -> Iterator[None]:
    """Compares the stored scheme before and after. A first scheme is no change."""
    store, index = job.store, job.plan.index
    version = store.state.version(state_key("terms", index))
    old = snapshot.cached_terms(store, index, job.plan.settings) or snapshot.read_any_terms(
        store, index
    )
    yield
    if old is None or store.state.version(state_key("terms", index)) == version:
        return
    new = snapshot.read_any_terms(store, index) or Snapshot()
    summary.new_topics = [key for key in _commonest_first(new) if key not in old.weights]
    summary.lost_topics = [key for key in _commonest_first(old) if key not in new.weights]
    summary.new_areas = sorted(new.area_keys - old.area_keys)
    summary.lost_areas = sorted(old.area_keys - new.area_keys)


def _commonest_first(learnt: Snapshot) -> list[str]:
    topics = [term for part in learnt.parts for term in part.terms if term.weight]
    topics.sort(key=lambda term: (-term.share * term.weight, term.keys[0]))
    return list(dict.fromkeys(closed(term.keys[0]) for term in topics))
