"""Trains one of the paper's alternative classifiers, on the labels that its CNN would get."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.parallel import batches
from ucphrase_index._base.progress import Progress
from ucphrase_index._tagging.torch.sentence_classifiers import Sentence, SentenceClassifier
from ucphrase_index._training.phrases.silver import Labels
from ucphrase_index._training.phrases.teacher import Teacher, calibrated, held_out, train_until_best

_MAX_SENTENCES = 8000
_BATCH, _MAX_STEPS = 16, 2500
_TUNING_STEPS, _TUNING_RATE = 100, 5e-5  # Few steps, or it learns the labels by heart.


class _Example(NamedTuple):
    sentence: Sentence
    is_core: Tensor
    group: int


def train_sentence_classifier(
    labelled: Sequence[tuple[Words, Labels]],
    network: SentenceClassifier,
    seed: int,
    progress: Progress,
) -> Teacher:
    examples = _examples(labelled, network, progress)
    generator = torch.Generator().manual_seed(seed)
    is_held = held_out(
        torch.tensor([example.group for example in examples]),
        torch.tensor([bool(example.is_core.any()) for example in examples]),
        generator,
    )
    held, taught = ([examples[i] for i in torch.where(own)[0]] for own in (is_held, ~is_held))
    answers = torch.cat([example.is_core for example in held])

    def loss() -> Tensor:
        batch = [taught[i] for i in torch.randint(len(taught), (_BATCH,), generator=generator)]
        logits = network.logits([example.sentence for example in batch])
        targets = torch.cat([example.is_core for example in batch]).to(logits)
        return functional.binary_cross_entropy_with_logits(logits, targets)

    def held_logits() -> Tensor:
        parts = batches((example.sentence for example in held), _BATCH)
        return torch.cat([network.logits(part) for part in parts])

    groups: list[dict[str, Any]] = [
        {"params": module.parameters(), "lr": 2e-3 if name == "classifier" else _TUNING_RATE}
        for name, module in network.trained.items()
    ]
    outputs = train_until_best(
        network.trained,
        torch.optim.Adam(groups, fused=True),
        loss,
        held_logits,
        answers,
        _TUNING_STEPS if network.is_fine_tuned else _MAX_STEPS,
        progress,
    )
    weights = network.trained.state_dict()
    found = sum(int(example.is_core.sum()) for example in examples)
    return Teacher({k: v.cpu() for k, v in weights.items()}, found, *calibrated(outputs, answers))


def _examples(
    labelled: Sequence[tuple[Words, Labels]], network: SentenceClassifier, progress: Progress
) -> list[_Example]:
    examples: list[_Example] = []
    progress.begin("Reading sentences", sum(len(labels.first) for _, labels in labelled), "spans")
    for words, labels in labelled:
        if len(examples) < _MAX_SENTENCES:
            for sentence in network.sentences(words, labels.first, labels.after):
                is_core = torch.from_numpy(labels.is_core[sentence.spans])
                leading = sentence.spans[int(is_core.byte().argmax())]
                examples.append(_Example(sentence, is_core, int(labels.group[leading])))
        progress.advance(len(labels.first))
    return examples
