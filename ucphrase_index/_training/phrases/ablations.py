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
from ucphrase_index._training.phrases.silver import SilverLabels
from ucphrase_index._training.phrases.teacher import Teacher, calibrated, held_out, train_until_best

_MAX_SENTENCES = 8000
_BATCH_SIZE = 16
_MAX_STEPS = 2500
_TUNING_STEPS = 100  # Fine-tuning for longer would memorise the labels.
_TUNING_LEARNING_RATE = 5e-5


class _Example(NamedTuple):
    sentence: Sentence
    is_core: Tensor
    group: int


def train_sentence_classifier(
    labelled: Sequence[tuple[Words, SilverLabels]],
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
    held, training = ([examples[i] for i in torch.where(mask)[0]] for mask in (is_held, ~is_held))
    answers = torch.cat([example.is_core for example in held])

    def loss() -> Tensor:
        batch = [
            training[i] for i in torch.randint(len(training), (_BATCH_SIZE,), generator=generator)
        ]
        logits = network.logits([example.sentence for example in batch])
        targets = torch.cat([example.is_core for example in batch]).to(logits)
        return functional.binary_cross_entropy_with_logits(logits, targets)

    def held_logits() -> Tensor:
        parts = batches((example.sentence for example in held), _BATCH_SIZE)
        return torch.cat([network.logits(part) for part in parts])

    groups: list[dict[str, Any]] = [
        {
            "params": module.parameters(),
            "lr": 2e-3 if name == "classifier" else _TUNING_LEARNING_RATE,
        }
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
    labelled: Sequence[tuple[Words, SilverLabels]], network: SentenceClassifier, progress: Progress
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
