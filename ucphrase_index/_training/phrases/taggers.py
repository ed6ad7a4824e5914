"""Trains the attention tagger on silver labels, and the fast tagger on its answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.options.training import TrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._tagging.attention import AttentionTagger, SpanScorer
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.devices import find_device
from ucphrase_index._tagging.torch.encoder import Encoder
from ucphrase_index._tagging.torch.maps import MapReader
from ucphrase_index._tagging.torch.sentence_classifiers import SentenceClassifier
from ucphrase_index._training.phrases.ablations import train_sentence_classifier
from ucphrase_index._training.phrases.corpus import TextBatch
from ucphrase_index._training.phrases.distillation import distil
from ucphrase_index._training.phrases.silver import SilverLabels
from ucphrase_index._training.phrases.teacher import Teacher, attention_parts, train_teacher

ENCODERS = {"en": "FacebookAI/roberta-base"}
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


class Taggers(NamedTuple):
    parts: dict[str, bytes]  # The model's files, including the lexicon.
    attention: dict[str, Any]  # The manifest's settings.
    core_phrases: int
    held_out_f1: float | None = None
    agreement: float | None = None


def train_taggers(
    corpus: Sequence[TextBatch],
    labelled: Sequence[tuple[Words, SilverLabels]],
    start: Model | None,
    options: TrainOptions,
    progress: Progress,
) -> Taggers:
    progress.begin("Loading the encoder", None)
    device, lexicon = find_device(options.devices[0]), corpus[0].words.table.lexicon
    name = options.encoder or ENCODERS.get(options.language, MULTILINGUAL_ENCODER)
    checkpoint = Checkpoint(str(Path(name).resolve()) if Path(name).is_dir() else name)
    teacher, scorer = _teach(labelled, checkpoint, options, device, progress)
    parts, attention = attention_parts(teacher, lexicon, checkpoint, options.layers)
    if options.classifier != "cnn":
        attention["classifier"] = options.classifier
    agreement = None
    if options.tagger == "fast":
        tagger = AttentionTagger(scorer, teacher.threshold)
        student, agreement = distil(
            corpus, tagger, start or checkpoint, device, options.seed, progress
        )
        parts |= student
    return Taggers(parts, attention, teacher.core_phrases, round(teacher.held_out_f1, 3), agreement)


def _teach(
    labelled: Sequence[tuple[Words, SilverLabels]],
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
