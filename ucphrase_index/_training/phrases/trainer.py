"""Trains a model on a collection's documents. It starts from the language's shipped one."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base import jsonio
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._formats.terms import forms_of
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.statistics import mixed
from ucphrase_index._subjects.thesaurus import Heading
from ucphrase_index._tagging.torch.devices import deterministic, find_device, with_cpu_fallback
from ucphrase_index._training.phrases.adapting import (
    BACKGROUND_KEYS,
    adapted,
    adapted_lexicon,
    check_keywords,
)
from ucphrase_index._training.phrases.corpus import TextBatch, to_text_batches
from ucphrase_index._training.phrases.counting import count_phrases
from ucphrase_index._training.phrases.language import base_lexicon, learn_lexicon
from ucphrase_index._training.phrases.listings import is_listings, tagger_for_listings
from ucphrase_index._training.phrases.taggers import Taggers, train_taggers
from ucphrase_index._training.phrases.teacher import TooFewLabels, draw_labels
from ucphrase_index._training.subjects.job import headings_to_learn, with_subjects

_MIN_SPELLINGS_TO_ADAPT = 200


def train_model(
    documents: Sequence[Sampled],
    gazetteer: Sequence[str] | None,
    headings: Sequence[Heading] | None,
    options: TrainOptions,
    progress: Progress,
) -> TrainingReport:
    def train_on(device: str) -> TrainingReport:
        with deterministic(device):
            return _train(documents, gazetteer, headings, replace(options, device=device), progress)

    device = str(find_device(options.devices[0], progress.note))
    return with_cpu_fallback(train_on, device, progress.note)


def _train(
    documents: Sequence[Sampled],
    gazetteer: Sequence[str] | None,
    headings: Sequence[Heading] | None,
    options: TrainOptions,
    progress: Progress,
) -> TrainingReport:
    started = time.monotonic()
    start = Model.load(location) if (location := files.shipped_for(options.language)) else None
    if start and options.keywords:
        check_keywords(start, documents, options.keywords)
    catalogue = options.subjects and headings_to_learn(documents, headings, options.subjects)
    facts: dict[str, Any] = {"documents": len(documents), "core_phrases": 0}
    facts |= {"held_out_f1": None, "agreement": None}
    comparison: dict[str, Any] = {}
    if start and catalogue and not (options.keywords or _asks_for_a_tagger(options)):
        # Headings are matched by their words, so a tagger of the collection's own adds nothing.
        parts, attention = dict(start.files), start.manifest["attention"]
    else:
        parts, taggers, comparison = _phrase_model(documents, gazetteer, start, options, progress)
        attention = taggers.attention
        facts |= {k: getattr(taggers, k) for k in ("core_phrases", "held_out_f1", "agreement")}
    if catalogue:
        subject_files, comparison["subjects"] = with_subjects(
            Model.build(parts, attention, {}), *catalogue, options.seed, progress
        )
        parts |= subject_files
    training = {"language": options.language, "seed": options.seed, **facts}
    model = Model.build(parts, attention, training)
    model.save(out := Path(options.out))
    seconds = round(time.monotonic() - started, 1)
    return TrainingReport(model=str(out), model_id=model.id, seconds=seconds, **facts, **comparison)


def _phrase_model(
    documents: Sequence[Sampled],
    gazetteer: Sequence[str] | None,
    start: Model | None,
    options: TrainOptions,
    progress: Progress,
) -> tuple[dict[str, bytes], Taggers, dict[str, Any]]:
    """The model's files, its taggers, and the report's comparison with the shipped model."""
    texts = [document.texts for document in documents]
    progress.begin("Learning the collection's words", None)
    if start:
        lexicon = adapted_lexicon(start, texts)
    else:
        base = base_lexicon(options.language)
        lexicon = learn_lexicon(
            base, [batch.words for batch in to_text_batches(texts, Splitter(base))]
        )
    progress.begin("Mining core phrases", None)
    splitter = Splitter(lexicon)
    listed = (
        None if gazetteer is None else {splitter.key(f) for t in gazetteer for f in forms_of(t)}
    )
    taggers = _taggers(to_text_batches(texts, splitter), listed, start, options, progress)
    if start:
        parts, comparison = adapted(start, taggers, documents, options, progress)
        parts |= {name: part for name, part in start.files.items() if name == files.EMBEDDINGS}
    else:
        progress.begin("Counting phrases", None)
        counted = count_phrases(Model.build(taggers.parts, taggers.attention, {}), texts, options)
        background = mixed([counted], BACKGROUND_KEYS).to_bytes()
        parts, comparison = taggers.parts | {files.BACKGROUND: background}, {}
    return parts, taggers, comparison


def _asks_for_a_tagger(options: TrainOptions) -> bool:
    return bool(options.gazetteer) or (options.tagger, options.classifier) != ("fast", "cnn")


def _taggers(
    corpus: Sequence[TextBatch],
    listed: set[str] | None,
    start: Model | None,
    options: TrainOptions,
    progress: Progress,
) -> Taggers:
    """Trains the taggers, or keeps the shipped ones if the text repeats too few phrases.

    A collection of titles is such a case. One of listings teaches only the fast tagger. Neither
    holds if the options ask for a gazetteer, or for another tagger or classifier.
    """
    is_asked = _asks_for_a_tagger(options)
    if start and not is_asked and is_listings(corpus):
        progress.note("These documents are listings, so the phrases that they share are learnt.")
        learnt = tagger_for_listings(corpus, start, options.seed, progress)
        return Taggers(_shipped_parts(start, corpus) | learnt, start.manifest["attention"], 0)
    try:
        labelled = draw_labels(corpus, options.seed, listed)
    except TooFewLabels as error:
        if (
            not start
            or is_asked
            or not corpus
            or max(len(batch.words.table) for batch in corpus) < _MIN_SPELLINGS_TO_ADAPT
        ):
            raise
        progress.note(
            "These documents repeat too few phrases to teach a tagger, so the shipped one is kept."
        )
        return Taggers(_shipped_parts(start, corpus), start.manifest["attention"], error.found)
    return train_taggers(corpus, labelled, start, options, progress)


def _shipped_parts(start: Model, corpus: Sequence[TextBatch]) -> dict[str, bytes]:
    """The shipped taggers' files, with the lexicon that was learnt from the corpus."""
    lexicon = files.packed(jsonio.dumps(corpus[0].words.table.lexicon.to_json()))
    parts = {name: start.files[name] for name in (files.ATTENTION, files.FAST, files.TOKENIZER)}
    return parts | {files.LEXICON: lexicon}
