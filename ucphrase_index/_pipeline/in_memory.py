"""Both passes over documents that are all in memory, as `enrich` would make them."""

from collections.abc import Sequence
from typing import Any

from ucphrase_index._analysis.fields import Text, characters
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._pipeline.corpus_counts import CorpusCounts
from ucphrase_index._pipeline.enricher import SubjectObserver
from ucphrase_index._pipeline.router import Router
from ucphrase_index._topics.snapshot import Snapshot


def enrich_together(
    router: Router, documents: Sequence[Sequence[Text]], observer: SubjectObserver | None = None
) -> tuple[list[dict[str, Any]], Snapshot]:
    initial = router.languages.initial_snapshot(documents)
    corpus_counts = CorpusCounts(router.languages)
    routed = []
    for batch in text_batches(documents, characters):
        counts, analysis = router.count(batch, initial, keep=True)
        corpus_counts.add(counts)
        routed += [analysis] if analysis else []
    snapshot = corpus_counts.snapshot(initial)
    finished = (router.finish(batch, snapshot, observer) for batch in routed)
    return [enrichment for part in finished for enrichment in part], snapshot
