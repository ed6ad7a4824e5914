"""Trains a phrase model on a sample of an index."""

from pathlib import Path

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._catalog.sample import sample_documents
from ucphrase_index._formats.terms import read_terms
from ucphrase_index._models.phrase_model import LAYOUT
from ucphrase_index._stores.base import Store


def train(store: Store, index: str, options: TrainOptions, progress: Progress) -> TrainingReport:
    require("torch", "Training", also=["spacy", "simplemma"])
    LAYOUT.check_destination(Path(options.out))
    if options.keywords and options.language != "en":
        raise UsageError("`keywords` needs a learnt ranker, which only English has. Leave it out.")
    terms = read_terms(options.gazetteer) if options.gazetteer else None
    documents = sample_documents(
        store,
        index,
        options.fields,
        options.query,
        options.max_docs,
        options.seed,
        progress,
        options.keywords,
    )
    # PyTorch takes seconds to import, so a mistake in the options is reported first.
    from ucphrase_index._training.phrases.trainer import train_model

    return train_model(documents, terms, options, progress)
