"""Trains a type model on labelled documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.options.training import TypeTrainOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._evaluation.type_scores import TypeScores
from ucphrase_index._formats.labels.labelled import Labelled
from ucphrase_index._models.phrase_model import packed
from ucphrase_index._models.type_model import (
    DILATIONS,
    LAYOUT,
    SPAN_BIAS,
    STUDENT,
    TOKENIZER,
    TYPE_SMOOTHING,
    WEIGHTS,
    TypeModel,
)
from ucphrase_index._phrases.typed_decoding import decode
from ucphrase_index._phrases.typed_spans import typed_spans
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.devices import deterministic, find_device, with_cpu_fallback
from ucphrase_index._tagging.torch.type_networks import LstmEncoder, TransformerEncoder, TypeNetwork
from ucphrase_index._tagging.torch.typed import PassageScorer, packed_network
from ucphrase_index._tagging.type_student import StudentScorer
from ucphrase_index._tagging.typed import TypeTagger, WordScorer, scorer_of
from ucphrase_index._training.types import fitting
from ucphrase_index._training.types.datasets import TaskData
from ucphrase_index._training.types.distillation import STUDENT_DILATIONS, distil

ENCODER = "intfloat/e5-small-v2"
BILSTM = "bilstm"
# The span biases to try, each with a bonus in F1 points. The scores are noisy, so 0.5 is kept
# unless another bias is clearly better.
_SPAN_BIASES = {0.5: 1.0, 0.0: 0.0, 1.0: 0.0}
_TYPE_SMOOTHING = 0.5  # The share of a word's type that comes from all its uses in the string.


@dataclass(frozen=True)
class TypeLabels:
    types: Sequence[str]
    training: Sequence[Labelled]
    held: Sequence[Labelled]  # Never trained on: used to choose the epoch and the span bias.
    auxiliary: Mapping[str, Sequence[Labelled]]
    unlabelled: Sequence[str]  # Passages that only the student learns from.


def open_encoder(encoder: str | None) -> tuple[Checkpoint, bool]:
    """The pretrained weights, and whether only their word vectors are wanted, for a BiLSTM."""
    kind, _, source = (encoder or "").partition(":")
    is_lstm = kind == BILSTM
    return Checkpoint((source if is_lstm else encoder) or ENCODER), is_lstm


def train_type_model(
    labels: TypeLabels,
    splitter: Splitter,
    checkpoint: Checkpoint,
    is_lstm: bool,
    options: TypeTrainOptions,
    progress: Progress,
) -> tuple[TypeModel, dict[str, Any]]:
    """The model, and the figures for its report."""

    def train_on(device: str) -> tuple[TypeModel, dict[str, Any]]:
        with deterministic(device):
            moved = replace(options, device=device)
            return _train(labels, splitter, checkpoint, is_lstm, moved, progress)

    device = str(find_device(options.device.partition(",")[0], progress.note))
    return with_cpu_fallback(train_on, device, progress.note)


def _train(
    labels: TypeLabels,
    splitter: Splitter,
    checkpoint: Checkpoint,
    is_lstm: bool,
    options: TypeTrainOptions,
    progress: Progress,
) -> tuple[TypeModel, dict[str, Any]]:
    subwords, seed = Subwords(checkpoint.tokenizer_json), options.seed
    settings = fitting.LSTM if is_lstm else fitting.TRANSFORMER
    words = splitter.split([document.text for document in labels.held])
    texts = [as_texts(document.text) for document in labels.held]
    # A model that is taught on lone sentences must be given lone sentences.
    context = settings.context if words.opens.sum() > 1.5 * len(texts) else 0

    def task_data(documents: Sequence[Labelled], types: Sequence[str] = ()) -> TaskData:
        types = types or sorted({mark.type for document in documents for mark in document.spans})
        return TaskData.of(documents, types, splitter, subwords, context)

    by_epoch: list[tuple[float, TypeScores]] = []

    def best_bias(scorer: WordScorer) -> tuple[float, TypeScores]:
        """The span bias at which the held-out documents score best, and those scores."""
        tagger = TypeTagger(scorer, smoothing=_TYPE_SMOOTHING)
        log_probabilities, scores = tagger.log_probabilities(words), {}
        for bias in _SPAN_BIASES:
            found = typed_spans(texts, words, decode(words, log_probabilities, bias), labels.types)
            scores[bias] = TypeScores.of(labels.held, found)
        best = max(scores, key=lambda bias: _mean_f1(scores[bias]) + _SPAN_BIASES[bias])
        return best, scores[best]

    def validate() -> float:
        by_epoch.append(best_bias(scorer_of(PassageScorer(network), subwords, context)))
        return _mean_f1(by_epoch[-1][1])

    main = task_data(labels.training, labels.types)
    main.check(progress)
    auxiliary = [task for task in map(task_data, labels.auxiliary.values()) if len(task.words)]
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        encoder = (
            LstmEncoder.pretrained(checkpoint)
            if is_lstm
            else TransformerEncoder.pretrained(checkpoint)
        )
        network = TypeNetwork(encoder, len(labels.types)).to(options.device)
        best = fitting.fit(
            network,
            main,
            auxiliary,
            options.epochs or settings.epochs(main.size, bool(auxiliary)),
            validate,
            np.random.default_rng(seed),
            progress,
        )
    bias, scores = by_epoch[best - 1]
    shape, weights = packed_network(network)
    student, unlabelled_words = distil(
        network, main, labels.unlabelled, checkpoint, context, seed, progress
    )
    student_bias, student_scores = best_bias(
        StudentScorer(subwords, safetensors.numpy.load(student), STUDENT_DILATIONS)
    )
    figures: dict[str, Any] = {
        "documents": len(labels.training),
        "held_out": len(labels.held),
        "epoch": best,
        **scores.scores(),
        **{f"fast_{name}": score for name, score in student_scores.scores().items()},
    }
    source = Path(checkpoint.name).name if Path(checkpoint.name).is_dir() else checkpoint.name
    facts = {"encoder": source, "auxiliary": list(labels.auxiliary), "seed": seed}
    facts["unlabelled_words"] = unlabelled_words
    shape |= {"context": context, SPAN_BIAS: bias, TYPE_SMOOTHING: _TYPE_SMOOTHING}
    shape["student"] = {SPAN_BIAS: student_bias, DILATIONS: list(STUDENT_DILATIONS)}
    files = {WEIGHTS: weights, STUDENT: student, TOKENIZER: packed(subwords.json.encode())}
    entries = {"types": list(labels.types), "network": shape, "training": facts | figures}
    return TypeModel(LAYOUT.sealed(LAYOUT.format, files, entries), files), figures


def _mean_f1(tally: TypeScores) -> float:
    return (tally.f1("unlabelled") + tally.f1("labelled")) / 2
