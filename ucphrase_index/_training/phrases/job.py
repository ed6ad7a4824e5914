"""Trains a phrase model on a sample of an index."""

from dataclasses import replace
from pathlib import Path

from ucphrase_index._analysis import segmenting
from ucphrase_index._analysis.detection import Detector
from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.languages import NAMES, name_of
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._catalog.training_sample import Sampled, sample_documents
from ucphrase_index._formats.headings import read_headings
from ucphrase_index._formats.terms import read_terms
from ucphrase_index._models.phrase_model import LAYOUT
from ucphrase_index._pipeline.languages import lacks_segmenter
from ucphrase_index._stores.base import Store
from ucphrase_index._subjects.thesaurus import Heading

_NEGLIGIBLE_SHARE = 0.02
_MIN_ENGLISH_SHARE = 0.1


def train(store: Store, index: str, options: TrainOptions, progress: Progress) -> TrainingReport:
    require("torch", "Training", also=["spacy", "simplemma"])
    LAYOUT.check_destination(Path(options.out))
    if options.language in segmenting.LANGUAGES:
        require("cjk", name_of(options.language))
    if options.keywords and options.language not in NAMES:
        raise UsageError(
            f"`keywords` needs a learnt ranker, which only {', '.join(NAMES)} have. Leave it out."
        )
    if options.thesaurus and not options.subjects:
        options = replace(options, subjects=options.keywords, keywords=None)
        if not options.subjects:
            raise UsageError("`thesaurus` needs `subjects`: the field that has its headings.")
    headings = _headings(options)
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
        options.subjects,
    )
    if options.subjects and (language := _language_of(documents, options)) != options.language:
        # `enrich` would give these documents to their own language's model, and so not use this.
        progress.note(
            f"These documents are in {name_of(language)}, so that is the model's language."
        )
        options = replace(options, language=language)
        headings = _headings(options)
    documents = _in_language(documents, options.language, progress)
    # PyTorch takes seconds to import, so a mistake in the options is reported first.
    from ucphrase_index._training.phrases.trainer import train_model

    return train_model(documents, terms, headings, options, progress)


def _headings(options: TrainOptions) -> list[Heading] | None:
    return read_headings(options.thesaurus, options.language) if options.thesaurus else None


def _language_of(documents: list[Sampled], options: TrainOptions) -> str:
    """The options' language, unless most documents are in another shipped one and few in it."""
    if options.language != "en":  # Any other was asked for.
        return options.language
    shares = Detector({"en": 0.5}, NAMES).shares([document.texts for document in documents[:500]])
    commonest = next(iter(shares), "en")
    is_other = commonest in NAMES and shares.get("en", 0) < _MIN_ENGLISH_SHARE
    return commonest if is_other and not lacks_segmenter(commonest) else "en"


def _in_language(documents: list[Sampled], language: str, progress: Progress) -> list[Sampled]:
    """Returns the documents in `language`, or all of them if nearly all or nearly none are.

    The detector does not know every language, so finding nearly none proves nothing.
    """
    detector = Detector({language: 1}, NAMES)
    matching = [document for document in documents if detector.language(document.texts) == language]
    if not _NEGLIGIBLE_SHARE < len(matching) / max(1, len(documents)) < 1 - _NEGLIGIBLE_SHARE:
        return documents
    progress.note(f"Using the {len(matching):,} sampled documents that are in {name_of(language)}.")
    return matching
