"""Tells how far an index's documents have moved from those that its scheme was learnt from.

It compares a sample of the texts with the same sample then, so its cost is the same at any size,
and it sees documents that were tagged at ingest, edited or replaced.
"""

from dataclasses import replace
from typing import NamedTuple

from ucphrase_index._analysis.fields import text_hash
from ucphrase_index._catalog import snapshot
from ucphrase_index._catalog.sampling import readable
from ucphrase_index._catalog.settings import Settings, state_key
from ucphrase_index._stores.base import Selection, Store, View
from ucphrase_index._topics.snapshot import Baseline

_SAMPLE_DOCUMENTS = 1000
# The scheme is revised once this share of the documents are new, or `_MIN_GONE_SHARE` have gone.
MIN_NEW_SHARE = 0.1
_MIN_GONE_SHARE = 0.3
_MIN_DOCUMENTS = 30  # Fewer than this count only if they are most of the index.


class Drift(NamedTuple):
    documents: int
    new: float  # The share of today's documents that the scheme was not learnt from.
    gone: float  # The share of those it was learnt from that are no longer there.

    @property
    def is_mostly_new(self) -> bool:
        return self.new > 0.5

    @property
    def needs_revision(self) -> bool:
        has_moved = self.new >= MIN_NEW_SHARE or self.gone >= _MIN_GONE_SHARE
        changed = max(self.new, self.gone) * self.documents
        return self.is_mostly_new or (has_moved and changed >= _MIN_DOCUMENTS)


def baseline_of(store: Store, settings: Settings, selection: Selection, total: int) -> Baseline:
    share = snapshot.sample_share(total, _SAMPLE_DOCUMENTS)
    return Baseline(total, share, _text_hashes(store, settings, replace(selection, share=share)))


def drift_since(
    then: Baseline, store: Store, index: str, settings: Settings, selection: Selection
) -> Drift:
    if not (total := store.count(selection)):
        return Drift(0, 0, 0)
    # Samples are drawn by a hash of the ids, so a smaller one lies inside a larger one.
    share = min(then.share, snapshot.sample_share(total, 2 * _SAMPLE_DOCUMENTS))
    now, known = _text_hashes(store, settings, replace(selection, share=share)), set(then.texts)
    new = sum(text not in known for text in now) / max(1, len(now))
    gone = 1 - (1 - new) * total / max(1, then.documents)
    return Drift(total, new, 0 if is_borrowed(store, index, settings) else max(0, gone))


def is_borrowed(store: Store, index: str, settings: Settings) -> bool:
    """Whether the snapshot is still a copy from an index whose documents may be on their way."""
    if not settings.like or not store.describe(settings.like):
        return False
    return all(
        store.state.read(state_key(kind, index)) == store.state.read(state_key(kind, settings.like))
        for kind in snapshot.KINDS
    )


def _text_hashes(store: Store, settings: Settings, sample: Selection) -> list[int]:
    """The first 32 bits of each text's hash, which tell texts apart and give nothing away."""
    texts = readable(store.scan(sample, View(settings.fields)), settings.fields)
    return sorted(int(text_hash(document)[:8], 16) for document in texts)
