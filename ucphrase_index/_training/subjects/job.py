"""Adds to a model what cataloguers' headings teach, and scores it on held-out documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.numpy

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.progress import Progress
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.router import Router
from ucphrase_index._subjects.choosing import choose_subjects
from ucphrase_index._subjects.features import AnalysedDocument
from ucphrase_index._subjects.model import SubjectModel
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Heading, Thesaurus, name_hashes
from ucphrase_index._training.phrases.counting import enricher_of
from ucphrase_index._training.subjects.learning import Catalogued, learn_trust

_LEAST = 50  # Documents.
_HELD_SHARE, _MOST_HELD = 0.2, 500


def headings_to_learn(
    documents: Sequence[Sampled], listed: Sequence[Heading] | None, field: str
) -> tuple[Sequence[Heading], list[Sampled]]:
    """The thesaurus, which defaults to the field's values, and the documents that use it."""
    values = sorted({value for document in documents for value in document.subjects})
    headings = listed or list(map(Heading, values))
    named = {own.id: own.label for own in headings} | {own.label: own.label for own in headings}
    by_hash = dict(zip(name_hashes(list(named)).tolist(), named.values(), strict=True))
    known = dict(zip(values, map(by_hash.get, name_hashes(values).tolist()), strict=True))
    catalogued = [
        document._replace(subjects=own)
        for document in documents
        if (own := [label for value in document.subjects if (label := known[value])])
    ]
    if len(catalogued) < _LEAST:
        which = "a heading of the thesaurus, or its id," if listed else "a heading"
        raise ModelError(
            f"Only {len(catalogued):,} of the {len(documents):,} sampled documents have {which} in "
            f"'{field}', and {_LEAST} are needed. Choose those that do with `query`, or check "
            "`subjects`."
        )
    return headings, catalogued


def with_subjects(
    model: Model,
    headings: Sequence[Heading],
    catalogued: Sequence[Sampled],
    seed: int,
    progress: Progress,
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The file to add, if learning helped, and the report's `subjects`."""
    progress.begin("Learning which headings to trust", None)
    thesaurus, stems = Thesaurus.of(headings, model.lexicon), Stems(model.lexicon)
    enricher, documents = enricher_of(replace(model, thesaurus=thesaurus)), list[AnalysedDocument]()
    enrich_together(
        Router(enricher.model, enricher.recipe, enricher.device),
        [as_texts(*own.texts) for own in catalogued],
        documents.extend,
    )
    examples = [
        Catalogued(document, np.unique(thesaurus.numbers(name_hashes(own.subjects))))
        for document, own in zip(documents, catalogued, strict=True)
    ]
    size = min(_MOST_HELD, round(_HELD_SHARE * len(examples)))

    def score(trust: SubjectModel | None) -> float:
        chosen = choose_subjects(thesaurus, trust, stems, documents[:size])
        found = ({heading.label for heading in own} for own in chosen)
        pairs = zip(found, (set(own.subjects) for own in catalogued), strict=False)
        return round(100 * sum(2 * len(a & b) / (len(a) + len(b)) for a, b in pairs) / size, 1)

    before, after = score(None), score(learn_trust(thesaurus, stems, examples[size:], seed))
    report = {"documents": len(examples), "held_out": size, "before": before, "after": after}
    if after <= before:
        return {}, report
    trust = learn_trust(thesaurus, stems, examples, seed)
    return {files.SUBJECTS: safetensors.numpy.save(trust.to_arrays())}, report
