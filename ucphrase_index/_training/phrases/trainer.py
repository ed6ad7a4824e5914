"""Trains a model on unlabelled documents."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from ucphrase_index._base import jsonio
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TrainingReport
from ucphrase_index._engine.enricher import Enricher, Recipe
from ucphrase_index._formats.terms import forms_of
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.ranker import candidate_hashes
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, mixed
from ucphrase_index._taggers.registry import Hardware
from ucphrase_index._taggers.torch.attention import AttentionTagger, Judge
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.maps import MapReader
from ucphrase_index._taggers.torch.precision import find_device
from ucphrase_index._taggers.torch.sentence_classifiers import Alternative
from ucphrase_index._text.fields import Text
from ucphrase_index._text.lexicon import Lexicon
from ucphrase_index._text.words import Splitter, Words
from ucphrase_index._training.phrases.ablations import train_alternative
from ucphrase_index._training.phrases.corpus import to_passages
from ucphrase_index._training.phrases.distillation import distil
from ucphrase_index._training.phrases.language import base_lexicon, collocations, learn_lexicon
from ucphrase_index._training.phrases.silver import Labels
from ucphrase_index._training.phrases.teacher import Teacher, draw_labels, train_teacher

BACKGROUND_KEYS = 120_000
ENCODERS = {"en": "FacebookAI/roberta-base"}
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class Training:
    language: str = "en"
    encoder: str | None = None
    layers: int = 3
    fast: bool = True  # Distil a fast tagger too.
    seed: int = 0
    classifier: str = "cnn"
    gazetteer: Sequence[str] | None = None


def train_model(
    documents: Sequence[Sequence[str]],
    out: Path,
    options: Training,
    hardware: Hardware,
    progress: Progress,
) -> TrainingReport:
    started, device = time.monotonic(), find_device(hardware.devices[0])
    shipped = Model.load(files.SHIPPED)
    start = shipped if options.language == shipped.lexicon.language else None
    lexicon = start.lexicon if start else base_lexicon(options.language)
    progress.begin("Mining core phrases", None)
    corpus = [passage.words for passage in to_passages(documents, Splitter(lexicon))]
    lexicon = learn_lexicon(lexicon, corpus)
    if start:
        linked = lexicon.linked_phrases | collocations(corpus, lexicon)
        lexicon = replace(lexicon, linked_phrases=linked)
    del corpus
    passages = to_passages(documents, Splitter(lexicon))
    key, terms = Splitter(lexicon).key, options.gazetteer
    listed = None if terms is None else {key(form) for term in terms for form in forms_of(term)}
    labelled = draw_labels(passages, options.seed, listed)

    progress.begin("Loading the encoder", None)
    name = options.encoder or ENCODERS.get(options.language, MULTILINGUAL_ENCODER)
    checkpoint = Checkpoint(str(Path(name).resolve()) if Path(name).is_dir() else name)
    teacher, judge = _teach(labelled, checkpoint, options, device, hardware.precision, progress)
    parts, attention = attention_parts(teacher, lexicon, checkpoint, options.layers)
    if options.classifier != "cnn":
        attention["classifier"] = options.classifier
    tagger = AttentionTagger(judge, teacher.threshold)
    agreement = None
    if options.fast:
        student, agreement = distil(
            passages, tagger, start or checkpoint, device, options.seed, progress
        )
        parts |= student

    progress.begin("Counting phrases", None)
    # The shipped fast tagger finds much the same phrases as an attention tagger, far sooner.
    borrowed = {name: start.files[name] for name in (files.FAST, files.TOKENIZER)} if start else {}
    del judge, tagger
    own = count_phrases(Model.build(borrowed | parts, attention, {}), documents, hardware)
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
    model.save(out)
    return TrainingReport(
        model=str(out), model_id=model.id, seconds=round(time.monotonic() - started, 1), **facts
    )


def _teach(
    labelled: Sequence[tuple[Words, Labels]],
    checkpoint: Checkpoint,
    options: Training,
    device: torch.device,
    precision: str,
    progress: Progress,
) -> tuple[Teacher, Judge]:
    if options.classifier == "cnn":
        reader = MapReader(Encoder(checkpoint, options.layers, device, precision))
        return train_teacher(labelled, reader, options.seed, progress)
    with torch.random.fork_rng([]):
        torch.manual_seed(options.seed)
        network = Alternative(options.classifier, checkpoint, options.layers, device, precision)
        return train_alternative(labelled, network, options.seed, progress), network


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
    model: Model, documents: Sequence[Sequence[str]], hardware: Hardware
) -> Statistics:
    enricher = Enricher(model, Recipe(model.id, model.taggers[0], ("text",)), hardware)
    counter = StatisticsCounter()
    for batch in text_batches(documents, lambda texts: sum(map(len, texts))):
        analyses = enricher.analyse(
            [[Text("text", *item) for item in enumerate(texts)] for texts in batch]
        )
        counter.add(len(batch), candidate_hashes(analyses))
    return counter.finish()
