"""Trains a type model on labelled documents."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ucphrase_index._base.progress import Progress
from ucphrase_index._base.results import TypeTrainingReport
from ucphrase_index._evaluation.type_scores import Tally
from ucphrase_index._formats.labels.marks import Labelled
from ucphrase_index._models.type_model import LAYOUT
from ucphrase_index._phrases.typed_decoding import decode
from ucphrase_index._phrases.typed_spans import typed_spans
from ucphrase_index._taggers.subwords import Subwords
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.precision import find_device
from ucphrase_index._taggers.torch.type_networks import LstmEncoder, Network, TransformerEncoder
from ucphrase_index._taggers.torch.type_tagger import TypeTagger
from ucphrase_index._text.fields import Text
from ucphrase_index._text.words import Splitter
from ucphrase_index._training.types import fitting
from ucphrase_index._training.types.datasets import Lessons

ENCODER = "intfloat/e5-small-v2"
BILSTM = "bilstm"
_EAGERNESS = {0.5: 1.0, 0.0: 0.0, 1.0: 0.0}  # Each with a head start, as the scores are noisy.


@dataclass(frozen=True)
class Labels:
    types: Sequence[str]
    taught: Sequence[Labelled]
    held: Sequence[Labelled]  # For stopping early, and for nothing else.
    auxiliary: Mapping[str, Sequence[Labelled]]


def open_encoder(encoder: str | None) -> tuple[Checkpoint, bool]:
    """The pretrained weights, and whether only their word vectors are wanted, for a BiLSTM."""
    kind, _, source = (encoder or "").partition(":")
    is_lstm = kind == BILSTM
    return Checkpoint((source if is_lstm else encoder) or ENCODER), is_lstm


def train_type_model(
    labels: Labels,
    splitter: Splitter,
    out: Path,
    *,
    checkpoint: Checkpoint,
    is_lstm: bool,
    epochs: int | None,
    seed: int,
    device: str,
    progress: Progress,
) -> TypeTrainingReport:
    started, subwords = time.monotonic(), Subwords(checkpoint.tokenizer_json)
    regime = fitting.LSTM if is_lstm else fitting.TRANSFORMER
    words = splitter.split([document.text for document in labels.held])
    texts = [[Text("text", 0, document.text)] for document in labels.held]
    # A model that is taught on lone sentences must be given lone sentences.
    context = regime.context if words.opens.sum() > 1.5 * len(texts) else 0

    def lessons(documents: Sequence[Labelled], types: Sequence[str] = ()) -> Lessons:
        types = types or sorted({mark.type for document in documents for mark in document.marks})
        return Lessons.of(documents, types, splitter, subwords, context)

    def calibrate() -> Tally:
        """Set the tagger's eagerness to the one that does best on the held-out documents."""
        opinion, tallies = tagger.opinion(words), {}
        for eagerness in _EAGERNESS:
            found = typed_spans(texts, words, decode(words, opinion, eagerness), labels.types)
            tallies[eagerness] = Tally.of(labels.held, found)
        tagger.eagerness = max(tallies, key=lambda e: _merit(tallies[e]) + _EAGERNESS[e])
        return tallies[tagger.eagerness]

    main = lessons(labels.taught, labels.types)
    main.check(progress)
    auxiliary = [task for task in map(lessons, labels.auxiliary.values()) if task.passages]
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        encoder = (
            LstmEncoder.pretrained(checkpoint)
            if is_lstm
            else TransformerEncoder.pretrained(checkpoint)
        )
        network = Network(encoder, len(labels.types)).to(find_device(device))
        tagger = TypeTagger(network, subwords, context)
        best = fitting.fit(
            network,
            main,
            auxiliary,
            epochs or regime.epochs(main.size, bool(auxiliary)),
            lambda: _merit(calibrate()),
            np.random.default_rng(seed),
            progress,
        )
    figures: dict[str, Any] = {
        "documents": len(labels.taught),
        "held_out": len(labels.held),
        "epoch": best,
        **calibrate().scores(),
    }
    source = Path(checkpoint.name).name if Path(checkpoint.name).is_dir() else checkpoint.name
    facts = {"encoder": source, "auxiliary": list(labels.auxiliary), "seed": seed}
    model = tagger.as_model(labels.types, facts | figures)
    LAYOUT.write(out, model.manifest, model.files)
    return TypeTrainingReport(
        model=str(out),
        model_id=model.id,
        types=list(labels.types),
        **figures,
        seconds=round(time.monotonic() - started, 1),
    )


def _merit(tally: Tally) -> float:
    return (tally.f1("unlabelled") + tally.f1("labelled")) / 2
