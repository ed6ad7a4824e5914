"""Runs a type model over labelled documents."""

from collections.abc import Sequence

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._base.progress import Progress
from ucphrase_index._evaluation.type_scores import TypeScores
from ucphrase_index._formats.labels.labelled import Labelled
from ucphrase_index._formats.labels.type_names import respelt
from ucphrase_index._pipeline.enricher import Enricher


def score_types(
    enricher: Enricher, documents: Sequence[Labelled], progress: Progress
) -> TypeScores:
    documents = respelt(documents, enricher.type_names, progress)
    analyses = enricher.analyse_all(as_texts(document.text) for document in documents)
    typed_spans = (spans for batch in analyses for spans in batch.typed_spans or ())
    return TypeScores.of(documents, typed_spans)
