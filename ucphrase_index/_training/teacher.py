"""Trains the attention tagger's classifier on silver labels."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ucphrase_index._errors import ModelError
from ucphrase_index._progress import Progress
from ucphrase_index._tagging.attention import SpanClassifier
from ucphrase_index._tagging.maps import SIDE, MapReader
from ucphrase_index._text.words import Words
from ucphrase_index._training.corpus import Passage
from ucphrase_index._training.silver import Labels, core_phrases, with_negatives

MIN_LABELS = 200
_MIN_DOCUMENTS = 10
_MAX_FEATURE_BYTES = 200_000_000
_BATCH, _CHECK_EVERY, _PATIENCE, _MAX_STEPS = 128, 100, 6, 6000
_RECALL = 0.86


@dataclass(frozen=True)
class Teacher:
    classifier: SpanClassifier
    threshold: float
    core_phrases: int
    held_out_f1: float


def draw_labels(passages: Sequence[Passage], seed: int) -> list[tuple[Words, Labels]]:
    """Silver labels for each passage. Raises if they are too few to learn from."""
    random = np.random.default_rng(seed)
    labels = [with_negatives(core_phrases(p.words, p.document_of), random) for p in passages]
    found = sum(int(part.is_core.sum()) for part in labels)
    others = sum(int((~part.is_core).sum()) for part in labels)
    documents = sum(len(np.unique(part.document[part.is_core])) for part in labels)
    if found < MIN_LABELS or documents < _MIN_DOCUMENTS or others < MIN_LABELS // 2:
        raise ModelError(
            f"Too little text to train on: found {found:,} core phrases (phrases that a document "
            f"repeats) in {documents:,} documents and {others:,} other spans, and need "
            f"{MIN_LABELS} in {_MIN_DOCUMENTS} documents and {MIN_LABELS // 2} others. About 500 "
            "abstracts are enough. Add documents, or enrich with the shipped model."
        )
    return [(passage.words, part) for passage, part in zip(passages, labels, strict=True)]


def train_teacher(
    labelled: Sequence[tuple[Words, Labels]], reader: MapReader, seed: int, progress: Progress
) -> Teacher:
    maps, lengths, is_core, documents = _features(labelled, reader, progress)
    sources = documents[is_core].unique()
    generator = torch.Generator().manual_seed(seed)
    shuffled = sources[torch.randperm(len(sources), generator=generator)]
    is_held = torch.isin(documents, shuffled[: max(1, len(sources) // 10)])
    held, taught = torch.where(is_held)[0], torch.where(~is_held)[0]

    device = reader.encoder.device
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        classifier = SpanClassifier(reader.encoder.channels).to(device)
    optimiser = torch.optim.Adam(classifier.parameters(), 2e-3)

    def logits(rows: Tensor) -> Tensor:
        result: Tensor = classifier(maps[rows].to(device), lengths[rows].to(device))
        return result

    def loss(outputs: Tensor, rows: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(outputs, is_core[rows].to(outputs))

    best: tuple[float, SpanClassifier, Tensor] | None = None
    waited = 0
    progress.begin("Training the attention tagger", None, "steps")
    for step in range(1, _MAX_STEPS + 1):
        rows = taught[torch.randint(len(taught), (_BATCH,), generator=generator)]
        optimiser.zero_grad()
        torch.autograd.backward(loss(logits(rows), rows))
        optimiser.step()
        if step % _CHECK_EVERY:
            continue
        progress.advance(_CHECK_EVERY)
        with torch.no_grad():
            outputs = torch.cat([logits(part) for part in held.split(1024)]).cpu()
        held_loss, waited = float(loss(outputs, held)), waited + 1
        if best is None or held_loss < best[0]:
            best, waited = (held_loss, copy.deepcopy(classifier), outputs), 0
        elif waited >= _PATIENCE:
            break
    assert best is not None
    _, classifier, outputs = best
    # Core phrases are a sample of the true ones, while the negatives hide true phrases. So
    # recall can be measured without gold labels, and precision cannot.
    threshold = float(outputs[is_core[held]].quantile(1 - _RECALL))
    accepted = outputs > threshold
    f1 = 2 * (accepted & is_core[held]).sum() / (accepted.sum() + is_core[held].sum())
    return Teacher(classifier.cpu(), threshold, int(is_core.sum()), float(f1))


def _features(
    labelled: Sequence[tuple[Words, Labels]], reader: MapReader, progress: Progress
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
            maps[done : done + count] = reader.span_maps(words, first, after, lambda m, _: m.half())
            columns.append([after - first, labels.is_core[:count], labels.document[:count]])
            done += count
            progress.advance(count)
    lengths, is_core, documents = torch.from_numpy(np.concatenate(columns, 1))
    return maps, lengths, is_core.bool(), documents
