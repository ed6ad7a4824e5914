"""Trains a phrase model on a sample of an index."""

import os
from collections.abc import Sequence
from pathlib import Path

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._catalog.sample import check_seed, sample_texts
from ucphrase_index._formats.terms import read_terms
from ucphrase_index._models.phrase_model import CLASSIFIERS, LAYOUT
from ucphrase_index._stores.base import Store
from ucphrase_index._taggers.registry import Hardware


def train(
    store: Store,
    index: str,
    out: Path,
    *,
    fields: Sequence[str] | None,
    hardware: Hardware,
    progress: Progress,
    query: str | None = None,
    max_docs: int = 2000,
    language: str = "en",
    layers: int = 3,
    tagger: str = "fast",
    seed: int = 0,
    classifier: str = "cnn",
    gazetteer: str | os.PathLike[str] | None = None,
) -> TrainingReport:
    check_seed(seed)
    if max_docs < 1:
        raise UsageError("--max-docs must be 1 or more.")
    if tagger not in ("fast", "attention"):
        raise UsageError(f"--tagger must be fast or attention, not '{tagger}'.")
    if classifier not in CLASSIFIERS:
        raise UsageError(
            f"--classifier must be one of {', '.join(CLASSIFIERS)}; not '{classifier}'."
        )
    LAYOUT.check_destination(out)
    terms = read_terms(os.fspath(gazetteer)) if gazetteer else None
    documents = sample_texts(store, index, fields, query, max_docs, seed, progress)

    from ucphrase_index._training.phrases.trainer import Training, train_model

    options = Training(
        language, hardware.encoder, layers, tagger == "fast", seed, classifier, terms
    )
    return train_model(documents, out, options, hardware, progress)
