"""Trains a model on unlabelled documents."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from ucphrase_index._base import jsonio
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._engine.enricher import Enricher
from ucphrase_index._engine.recipe import Recipe
from ucphrase_index._formats.terms import forms_of
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.ranker import candidate_hashes
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, mixed
from ucphrase_index._taggers.registry import choose_tagger
from ucphrase_index._taggers.torch.attention import AttentionTagger, SpanScorer
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.maps import MapReader
from ucphrase_index._taggers.torch.precision import find_device
from ucphrase_index._taggers.torch.sentence_classifiers import SentenceClassifier
from ucphrase_index._text.fields import as_texts
from ucphrase_index._text.lexicon import Lexicon
from ucphrase_index._text.words import Splitter, Words
from ucphrase_index._training.phrases.ablations import train_sentence_classifier
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.distillation import distil
from ucphrase_index._training.phrases.language import base_lexicon, collocations, learn_lexicon
from ucphrase_index._training.phrases.silver import Labels
from ucphrase_index._training.phrases.teacher import Teacher, draw_labels, train_teacher

BACKGROUND_KEYS = 120_000
ENCODERS = {"en": "FacebookAI/roberta-base"}
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


def train_model(
    documents: Sequence[Sequence[str]],
    gazetteer: Sequence[str] | None,
    options: TrainOptions,
    progress: Progress,
) -> TrainingReport:
    started, device = time.monotonic(), find_device(options.devices[0])
    shipped = Model.load(files.SHIPPED)
    start = shipped if options.language == shipped.lexicon.language else None
    lexicon = start.lexicon if start else base_lexicon(options.language)
    progress.begin("Mining core phrases", None)
    all_words = [text_batch.words for text_batch in to_text_batches(documents, Splitter(lexicon))]
    lexicon = learn_lexicon(lexicon, all_words)
    if start:
        linked = lexicon.linked_phrases | collocations(all_words, lexicon)
        lexicon = replace(lexicon, linked_phrases=linked)
    del all_words
    corpus = to_text_batches(documents, Splitter(lexicon))
    key, terms = Splitter(lexicon).key, gazetteer
    listed = None if terms is None else {key(form) for term in terms for form in forms_of(term)}
    labelled = draw_labels(corpus, options.seed, listed)

    progress.begin("Loading the encoder", None)
    name = options.encoder or ENCODERS.get(options.language, MULTILINGUAL_ENCODER)
    checkpoint = Checkpoint(str(Path(name).resolve()) if Path(name).is_dir() else name)
    teacher, scorer = _teach(labelled, checkpoint, options, device, progress)
    parts, attention = attention_parts(teacher, lexicon, checkpoint, options.layers)
    if options.classifier != "cnn":
        attention["classifier"] = options.classifier
    tagger = AttentionTagger(scorer, teacher.threshold)
    agreement = None
    if options.tagger == "fast":
        student, agreement = distil(
            corpus, tagger, start or checkpoint, device, options.seed, progress
        )
        parts |= student

    progress.begin("Counting phrases", None)
    # The shipped fast tagger finds much the same phrases as an attention tagger, far sooner.
    borrowed = {name: start.files[name] for name in (files.FAST, files.TOKENIZER)} if start else {}
    del scorer, tagger
    own = count_phrases(Model.build(borrowed | parts, attention, {}), documents, options)
    parts[files.BACKGROUND] = mixed(
        [own, start.background] if start else [own], BACKGROUND_KEYS
    ).to_bytes()
    facts: dict[str, Any] = {
        "documents": len(documents),
        "core_phrases": teacher.core_phrases,
        "held_out_f1": round(teacher.held_out_f1, 3),
        "agreement": agreement,
    }
    model = Model.build(
        parts, attention, {"language": options.language, "seed": options.seed, **facts}
    )
    model.save(out := Path(options.out))
    return TrainingReport(
        model=str(out), model_id=model.id, seconds=round(time.monotonic() - started, 1), **facts
    )


def _teach(
    labelled: Sequence[tuple[Words, Labels]],
    checkpoint: Checkpoint,
    options: TrainOptions,
    device: torch.device,
    progress: Progress,
) -> tuple[Teacher, SpanScorer]:
    if options.classifier == "cnn":
        reader = MapReader(Encoder(checkpoint, options.layers, device, options.precision))
        return train_teacher(labelled, reader, options.seed, progress)
    with torch.random.fork_rng([]):
        torch.manual_seed(options.seed)
        network = SentenceClassifier(
            options.classifier, checkpoint, options.layers, device, options.precision
        )
        return train_sentence_classifier(labelled, network, options.seed, progress), network


def attention_parts(
    teacher: Teacher, lexicon: Lexicon, checkpoint: Checkpoint, layers: int
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files and the manifest's settings that the attention tagger needs."""
    weights = {name: tensor.contiguous() for name, tensor in teacher.weights.items()}
    parts = {
        files.LEXICON: files.packed(jsonio.dumps(lexicon.to_json())),
        files.ATTENTION: safetensors.torch.save(weights),
    }
    return parts, {
        "encoder": checkpoint.name,
        "fingerprint": checkpoint.fingerprint,
        "layers": layers,
        "threshold": round(teacher.threshold, 4),
    }


def count_phrases(
    model: Model, documents: Sequence[Sequence[str]], device: DeviceOptions
) -> Statistics:
    recipe = Recipe(model=model.id, tagger=choose_tagger(model, None), fields=("text",))
    enricher = Enricher(model, recipe, device)
    counter = StatisticsCounter()
    for batch in text_batches(documents, lambda texts: sum(map(len, texts))):
        analyses = enricher.analyse([as_texts(*texts) for texts in batch])
        counter.add(len(batch), candidate_hashes(analyses))
    return counter.finish()
