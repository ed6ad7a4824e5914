"""Runs a type model over labelled documents."""

from collections.abc import Sequence

from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._engine.enricher import Enricher
from ucphrase_index._evaluation.type_scores import Tally
from ucphrase_index._formats.labels.marks import Labelled
from ucphrase_index._phrases.type_names import respelt
from ucphrase_index._text.fields import Text


def tally_types(enricher: Enricher, documents: Sequence[Labelled], progress: Progress) -> Tally:
    documents = respelt(documents, enricher.type_names, progress)
    analyses = (
        analysis
        for part in text_batches(documents, lambda document: len(document.text))
        for analysis in enricher.analyse([[Text("text", 0, document.text)] for document in part])
    )
    return Tally.of(documents, (analysis.typed_spans or [] for analysis in analyses))
