"""Runs a type model over labelled documents."""

from collections.abc import Sequence

from ucphrase_index._enricher import Enricher
from ucphrase_index._labels.marks import Labelled
from ucphrase_index._parallel import text_batches
from ucphrase_index._progress import Progress
from ucphrase_index._text.fields import Text
from ucphrase_index._types.names import respelt
from ucphrase_index._types.scoring import Tally


def tally_types(enricher: Enricher, documents: Sequence[Labelled], progress: Progress) -> Tally:
    documents = respelt(documents, enricher.type_names, progress)
    analyses = (
        analysis
        for part in text_batches(documents, lambda document: len(document.text))
        for analysis in enricher.analyse([[Text("text", 0, document.text)] for document in part])
    )
    return Tally.of(documents, (analysis.typed_spans or [] for analysis in analyses))
