"""Trains the attention tagger's classifier on silver labels."""

import copy
import itertools
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.words import Words
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.progress import Progress
from ucphrase_index._models import phrase_model as files
from ucphrase_index._tagging.attention import SpanScorer, scorer_of
from ucphrase_index._tagging.passages import windows_with
from ucphrase_index._tagging.torch.attention import AttentionNetwork, SpanClassifier
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.maps import SIDE, MapReader
from ucphrase_index._training.phrases.corpus import TextBatch
from ucphrase_index._training.phrases.silver import (
    SilverLabels,
    core_phrases,
    listed_phrases,
    with_negatives,
)

MIN_LABELS = 200
_MIN_DOCUMENTS = 10
_MAX_FEATURE_BYTES = 200_000_000
_BATCH_SIZE = 128
_CHECK_EVERY = 100  # Steps between measurements of the held-out loss.
_PATIENCE = 6  # Training stops after this many measurements without a gain.
_MAX_STEPS = 6000
_TARGET_RECALL = 0.86  # The share of held-out core phrases that the threshold lets through.
_THRESHOLD_MARGIN = 0.01
_AVERAGING = 0.99  # The decay of the moving average of the weights.
_MIN_LOSS_GAIN = 0.005


class TooFewLabels(ModelError):
    def __init__(self, message: str, found: int = 0) -> None:
        super().__init__(message)
        self.found = found


@dataclass(frozen=True)
class Teacher:
    weights: dict[str, Tensor]
    core_phrases: int
    threshold: float
    held_out_f1: float


def draw_labels(
    corpus: Sequence[TextBatch], seed: int, listed: Container[str] | None = None
) -> list[tuple[Words, SilverLabels]]:
    """Silver labels for each batch, from the keys `listed` if there are any.

    Raises if the labels are too few to learn from.
    """
    random = np.random.default_rng(seed)
    mine = core_phrases if listed is None else partial(listed_phrases, listed=listed)
    labels = [with_negatives(mine(p.words, p.document_of), random) for p in corpus]
    found = sum(int(part.is_core.sum()) for part in labels)
    others = sum(int((~part.is_core).sum()) for part in labels)
    documents = sum(len(np.unique(part.document[part.is_core])) for part in labels)
    if found < MIN_LABELS or documents < _MIN_DOCUMENTS or others < MIN_LABELS // 2:
        what, fix = (
            (
                "core phrases (phrases that a document repeats)",
                "About 500 abstracts are enough. Add documents, or enrich with the shipped model.",
            )
            if listed is None
            else (
                "uses of the gazetteer's phrases of two or more words",
                "Raise `max_docs`, give a list that is nearer the subject, or leave it out.",
            )
        )
        raise TooFewLabels(
            f"Too little text to train on: found {found:,} {what} in {documents:,} documents and "
            f"{others:,} other spans, and need {MIN_LABELS} in {_MIN_DOCUMENTS} documents and "
            f"{MIN_LABELS // 2} others. {fix}",
            found,
        )
    return [(text_batch.words, part) for text_batch, part in zip(corpus, labels, strict=True)]


def train_teacher(
    labelled: Sequence[tuple[Words, SilverLabels]], reader: MapReader, seed: int, progress: Progress
) -> tuple[Teacher, SpanScorer]:
    maps, lengths, is_core, groups = _features(labelled, reader, progress)
    generator = torch.Generator().manual_seed(seed)
    is_held = held_out(groups, is_core, generator)
    held, training = torch.where(is_held)[0], torch.where(~is_held)[0]

    device = reader.encoder.device
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        classifier = SpanClassifier(reader.encoder.channels).to(device)

    # The tagger is a moving average of the weights, which varies less from one sample to the next.
    learner = copy.deepcopy(classifier)
    optimiser = torch.optim.Adam(learner.parameters(), 2e-3)
    steps = itertools.count(1)

    def average(*_: object) -> None:
        share = max(1 - _AVERAGING, 1 / next(steps))
        for kept, latest in zip(classifier.parameters(), learner.parameters(), strict=True):
            kept.data.lerp_(latest.data, share)

    optimiser.register_step_post_hook(average)

    def logits(network: SpanClassifier, rows: Tensor) -> Tensor:
        result: Tensor = network(maps[rows].to(device), lengths[rows].to(device))
        return result

    def loss() -> Tensor:
        rows = training[torch.randint(len(training), (_BATCH_SIZE,), generator=generator)]
        outputs = logits(learner, rows)
        return functional.binary_cross_entropy_with_logits(outputs, is_core[rows].to(outputs))

    outputs = train_until_best(
        classifier,
        optimiser,
        loss,
        lambda: torch.cat([logits(classifier, part) for part in held.split(1024)]),
        is_core[held],
        _MAX_STEPS,
        progress,
        _MIN_LOSS_GAIN,
    )
    weights = {name: tensor.cpu() for name, tensor in classifier.state_dict().items()}
    teacher = Teacher(weights, int(is_core.sum()), *calibrated(outputs, is_core[held]))
    return teacher, scorer_of(AttentionNetwork(reader, classifier))


def held_out(groups: Tensor, is_core: Tensor, generator: torch.Generator) -> Tensor:
    """Whether each example is from the tenth of the groups that is not trained on."""
    if len(sources := groups[is_core].unique()) < 2:
        raise ModelError("The gazetteer's matches are nearly all one phrase. Give a longer list.")
    shuffled = sources[torch.randperm(len(sources), generator=generator)]
    return torch.isin(groups, shuffled[: max(1, len(sources) // 10)])


def train_until_best(
    module: nn.Module,
    optimiser: torch.optim.Optimizer,
    loss: Callable[[], Tensor],
    held_logits: Callable[[], Tensor],
    answers: Tensor,
    steps: int,
    progress: Progress,
    min_gain: float = 0.0,
) -> Tensor:
    """Trains with early stopping. Restores the best state, and returns its held-out logits.

    The loss must fall by `min_gain` to count as better. Smaller gains come from learning the quirks
    of the silver labels, and make the tagger worse on gold labels.
    """
    best: tuple[float, dict[str, Any], Tensor] | None = None
    waited = 0
    progress.begin("Training the attention tagger", None, "steps")
    for step in range(1, steps + 1):
        module.train()
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        optimiser.step()
        progress.advance(1)
        if step % _CHECK_EVERY:
            continue
        module.eval()
        with torch.no_grad():
            outputs = held_logits().cpu()
        held_loss = float(functional.binary_cross_entropy_with_logits(outputs, answers.float()))
        waited += 1
        if best is None or held_loss < best[0] - min_gain:
            best, waited = (held_loss, copy.deepcopy(module.state_dict()), outputs), 0
        elif waited >= _PATIENCE:
            break
    assert best is not None
    module.load_state_dict(best[1])
    return best[2]


def calibrated(logits: Tensor, is_core: Tensor) -> tuple[float, float]:
    """A threshold for held-out logits, and the F1 that it gives."""
    # Core phrases are a sample of the true ones, while the negatives hide true phrases. So
    # recall can be measured without gold labels, and precision cannot.
    # The margin lets ties pass, as all the uses of one phrase may have the same logit.
    threshold = float(logits[is_core].quantile(1 - _TARGET_RECALL)) - _THRESHOLD_MARGIN
    accepted = logits > threshold
    return threshold, float(2 * (accepted & is_core).sum() / (accepted.sum() + is_core.sum()))


def _features(
    labelled: Sequence[tuple[Words, SilverLabels]], reader: MapReader, progress: Progress
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    channels = reader.encoder.channels
    room = _MAX_FEATURE_BYTES // (2 * SIDE * SIDE * channels)
    total = min(room, sum(len(labels.first) for _, labels in labelled))
    maps = torch.empty(total, SIDE, SIDE, channels, dtype=torch.float16)
    columns, done = [], 0
    progress.begin("Reading attention maps", total, "spans")
    for words, labels in labelled:
        count = min(len(labels.first), total - done)
        if count:
            first, after = labels.first[:count], labels.after[:count]
            windows, spans = windows_with(words, first, after)
            passages = reader.passages(words, windows)
            maps[done : done + count] = reader.span_maps(passages, spans, lambda m, _: m.half())
            columns.append([after - first, labels.is_core[:count], labels.group[:count]])
            done += count
            progress.advance(count)
    lengths, is_core, groups = torch.from_numpy(np.concatenate(columns, 1))
    return maps, lengths, is_core.bool(), groups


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
