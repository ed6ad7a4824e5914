"""Trains a `SubjectModel` on cataloguers' headings, and scores it on held-out documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.numpy

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._base.arrays import Bools
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.progress import Progress
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.router import Router
from ucphrase_index._subjects.choosing import best_pairs, default_logits
from ucphrase_index._subjects.documents import AnalysedDocument
from ucphrase_index._subjects.features import extract_features
from ucphrase_index._subjects.model import SubjectModel
from ucphrase_index._subjects.parameters import PARAMETERS
from ucphrase_index._subjects.stems import Stems
from ucphrase_index._subjects.thesaurus import Heading, Thesaurus, name_hashes
from ucphrase_index._training.phrases.counting import enricher_of
from ucphrase_index._training.subjects.learning import (
    Catalogued,
    fit_network,
    given_pairs,
    out_of_fold_rows,
)
from ucphrase_index._training.subjects.scoring import mean_f1

_MIN_DOCUMENTS = 50
_HELD_OUT_SHARE = 0.2
_MAX_HELD_OUT_DOCUMENTS = 500
_SHIFTS = (0.0, -0.25, 0.25, -0.5, 0.5, -0.75, 0.75, -1.0)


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
    progress.begin("Learning which headings to give", None)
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
    subject_model, report = _learnt(thesaurus, stems, examples, seed)
    if report["after"] <= report["before"]:
        return {}, report
    return {files.SUBJECTS: safetensors.numpy.save(subject_model.to_arrays())}, report


def _learnt(
    thesaurus: Thesaurus, stems: Stems, examples: Sequence[Catalogued], seed: int
) -> tuple[SubjectModel, dict[str, Any]]:
    """A model of all the examples, and the score of one whose network never saw the first ones."""
    size = min(_MAX_HELD_OUT_DOCUMENTS, round(_HELD_OUT_SHARE * len(examples)))
    rows, counts = out_of_fold_rows(thesaurus, stems, examples)
    given, count = given_pairs(thesaurus, examples), len(thesaurus)

    def with_network(chosen: Bools) -> SubjectModel:
        pairs, inputs, is_given = rows.pairs[chosen], rows.inputs[chosen], rows.is_given[chosen]
        layers = fit_network(inputs, is_given, seed)
        logits = replace(counts, layers=layers).logits(inputs)
        wanted = given[np.isin(given // count, pairs // count)]
        # How many headings to give depends on the cataloguers, so the bias is tuned for F1.
        shift = max(
            _SHIFTS, key=lambda s: mean_f1(best_pairs(pairs, logits + s, count), wanted, count)
        )
        return replace(counts, layers=layers | {"output.bias": layers["output.bias"] + shift})

    is_held = rows.pairs < size * count
    logits = with_network(~is_held).logits(rows.inputs[is_held])
    documents = [example.document for example in examples[:size]]
    words = stems.of_documents([document.tokens for document in documents])
    features = extract_features(thesaurus, stems, documents, words, np.zeros(0, np.int64))
    before, after = (
        round(mean_f1(best_pairs(*scored, count), given[given < size * count], count), 1)
        for scored in (
            (features.pairs, default_logits(features, count, PARAMETERS)),
            (rows.pairs[is_held], logits),
        )
    )
    report = {"documents": len(examples), "held_out": size, "before": before, "after": after}
    return with_network(np.ones(len(is_held), bool)), report
