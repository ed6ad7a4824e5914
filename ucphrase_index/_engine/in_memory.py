"""Both passes over documents that are all in memory, as `enrich` would make them."""

from collections.abc import Sequence
from typing import Any

from ucphrase_index._engine.enricher import Enricher, Watch
from ucphrase_index._terms.counting import Census, counts_of
from ucphrase_index._terms.repeats import learn_boilerplate
from ucphrase_index._terms.snapshot import Snapshot
from ucphrase_index._text.fields import Text


def enrich_together(
    enricher: Enricher, documents: Sequence[Sequence[Text]], watch: Watch | None = None
) -> tuple[list[dict[str, Any]], Snapshot]:
    lexicon, curation = enricher.model.lexicon, enricher.recipe.curation
    boilerplate = learn_boilerplate(documents, lexicon, curation)
    analyses = list(enricher.analyse_all(documents, Snapshot(boilerplate=boilerplate)))
    census = Census(lexicon, curation)
    for analysis in analyses:
        census.add(len(analysis), counts_of(analysis, enricher.spellings))
    snapshot = census.snapshot(boilerplate)
    finished = (enricher.finish(analysis, snapshot, watch) for analysis in analyses)
    return [enrichment for part in finished for enrichment in part], snapshot
