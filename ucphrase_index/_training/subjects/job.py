"""Trains a `SubjectModel` on cataloguers' headings, and scores it on held-out documents."""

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
from ucphrase_index._training.subjects.learning import Catalogued, learn_subject_model

_MIN_DOCUMENTS = 50
_HELD_OUT_SHARE = 0.2
_MAX_HELD_OUT_DOCUMENTS = 500


def headings_to_learn(
    documents: Sequence[Sampled], listed: Sequence[Heading] | None, field: str
) -> tuple[Sequence[Heading], list[Sampled]]:
    """The thesaurus, which defaults to the field's values, and the documents that use it."""
    values = sorted({value for document in documents for value in document.subjects})
    headings = listed or list(map(Heading, values))
    named = {h.id: h.label for h in headings} | {h.label: h.label for h in headings}
    by_hash = dict(zip(name_hashes(list(named)).tolist(), named.values(), strict=True))
    known = dict(zip(values, map(by_hash.get, name_hashes(values).tolist()), strict=True))
    catalogued = [
        document._replace(subjects=labels)
        for document in documents
        if (labels := [label for value in document.subjects if (label := known[value])])
    ]
    if len(catalogued) < _MIN_DOCUMENTS:
        which = "a heading of the thesaurus, or its id," if listed else "a heading"
        raise ModelError(
            f"Only {len(catalogued):,} of the {len(documents):,} sampled documents have {which} in "
            f"'{field}', and {_MIN_DOCUMENTS} are needed. Choose those that do with `query`, or "
            "check `subjects`."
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
    progress.begin("Learning which headings to subject_model", None)
    thesaurus, stems = Thesaurus.of(headings, model.lexicon), Stems(model.lexicon)
    enricher, documents = enricher_of(replace(model, thesaurus=thesaurus)), list[AnalysedDocument]()
    enrich_together(
        Router(enricher.model, enricher.recipe, enricher.device),
        [as_texts(*sampled.texts) for sampled in catalogued],
        documents.extend,
    )
    examples = [
        Catalogued(document, np.unique(thesaurus.numbers(name_hashes(sampled.subjects))))
        for document, sampled in zip(documents, catalogued, strict=True)
    ]
    size = min(_MAX_HELD_OUT_DOCUMENTS, round(_HELD_OUT_SHARE * len(examples)))

    def score(subject_model: SubjectModel | None) -> float:
        chosen = choose_subjects(thesaurus, subject_model, stems, documents[:size])
        found = ({heading.label for heading in suggested} for suggested in chosen)
        pairs = zip(found, (set(sampled.subjects) for sampled in catalogued), strict=False)
        return round(100 * sum(2 * len(a & b) / (len(a) + len(b)) for a, b in pairs) / size, 1)

    before, after = score(None), score(learn_subject_model(thesaurus, stems, examples[size:], seed))
    report = {"documents": len(examples), "held_out": size, "before": before, "after": after}
    if after <= before:
        return {}, report
    subject_model = learn_subject_model(thesaurus, stems, examples, seed)
    return {files.SUBJECTS: safetensors.numpy.save(subject_model.to_arrays())}, report
