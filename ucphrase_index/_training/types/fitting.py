"""Multi-task training: one encoder, a head for each task, and a random task at each step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._base.progress import Progress
from ucphrase_index._tagging.passages import Windows
from ucphrase_index._tagging.torch.type_networks import (
    Encoder,
    Head,
    TransformerEncoder,
    TypeNetwork,
)
from ucphrase_index._training.types.datasets import TaskData

_PATIENCE = 2
_LEARNING_RATE = 3e-4  # For the transformer's last layer.
_HEAD_LEARNING_RATE = 2e-3
_LAYER_RATE_DECAY = 0.85  # Each earlier layer's learning rate is multiplied by this.
_WARM_UP_SHARE = 0.08


@dataclass(frozen=True)
class Hyperparameters:
    """How one kind of encoder is trained."""

    context: int  # Subwords in a passage; 0 for one sentence.
    batch: int  # Subwords in a step.
    main_share: float  # The main task's share of the steps, when there are auxiliary tasks.
    clip: float  # The maximum norm of the gradient.
    budget: float  # The subwords to read in all, unless the user names the epochs.
    max_epochs: int
    # An epoch is kept though it scores this far below the best. While the rate is still falling,
    # a lead on a few held-out documents is more often luck than a better model.
    tolerance: float = 0.0

    def epochs(self, size: int, has_auxiliary: bool) -> int:
        affordable = self.budget * (self.main_share if has_auxiliary else 1) / size
        return max(1, round(min(affordable, self.max_epochs)))


TRANSFORMER = Hyperparameters(
    context=256, batch=256, main_share=0.8, clip=1.0, budget=200_000, max_epochs=10, tolerance=2.0
)
LSTM = Hyperparameters(context=0, batch=256, main_share=0.5, clip=40.0, budget=inf, max_epochs=10)


def fit(
    network: TypeNetwork,
    main: TaskData,
    auxiliary: Sequence[TaskData],
    epochs: int,
    validate: Callable[[], float],
    random: np.random.Generator,
    progress: Progress,
) -> int:
    """Returns the last epoch that `validate` scored well, and leaves `network` as it was then."""
    encoder, device = network.encoder, network.head.kind.weight.device
    is_lstm = not isinstance(encoder, TransformerEncoder)
    settings = LSTM if is_lstm else TRANSFORMER
    heads = [Head(encoder.width, max(1, int(task.types.max()) + 1)) for task in auxiliary]
    trained = nn.ModuleList([network, *heads]).to(device)
    optimiser = _optimiser(encoder, trained)
    rates = [group["lr"] for group in optimiser.param_groups]

    def endless(task: TaskData) -> Iterator[Windows]:
        while True:
            yield from task.epoch(random, settings.batch, is_lstm)

    def step(task: TaskData, head: Head, batch: Windows) -> None:
        loss = _loss(encoder, head, task, batch)
        optimiser.zero_grad()
        torch.autograd.backward(loss if is_lstm else loss / settings.batch)
        dense = [p for p in trained.parameters() if p.grad is not None and not p.grad.is_sparse]
        nn.utils.clip_grad_norm_(dense, settings.clip, foreach=True)
        optimiser.step()

    streams = [endless(task) for task in auxiliary]
    plan = [main.epoch(random, settings.batch, is_lstm) for _ in range(epochs)]
    done, total = 0, sum(map(len, plan))
    best_score, best_epoch, best_state = -1.0, 0, {}
    progress.begin("Training", total, "steps")
    for epoch, epoch_batches in enumerate(plan, 1):
        trained.train()
        for batch in epoch_batches:
            if not is_lstm:
                share = min(
                    (done + 1) / (_WARM_UP_SHARE * total + 1),
                    (1 - done / total) / (1 - _WARM_UP_SHARE),
                )
                for group, rate in zip(optimiser.param_groups, rates, strict=True):
                    group["lr"] = rate * min(1.0, share)
            while auxiliary and random.random() > settings.main_share:
                task = int(random.integers(len(auxiliary)))
                step(auxiliary[task], heads[task], next(streams[task]))
            step(main, network.head, batch)
            done += 1
            progress.advance(1)
        if (score := validate()) >= best_score - settings.tolerance:
            best_score, best_epoch = max(score, best_score), epoch
            best_state = {
                name: value.detach().clone()
                for name, value in network.named_parameters()
                if value.requires_grad
            }
        elif epoch - best_epoch >= _PATIENCE and 2 * epoch > epochs:
            break
    network.load_state_dict(best_state, strict=False)
    return best_epoch


def _optimiser(encoder: Encoder, trained: nn.Module) -> torch.optim.Optimizer:
    if not isinstance(encoder, TransformerEncoder):
        # Word vectors get ten times the rate instead of momentum, so unused vectors cost no update.
        vectors: dict[str, Any] = {"params": [encoder.words.weight], "lr": 0.01, "momentum": 0.0}
        dense = [weight for weight in trained.parameters() if weight is not encoder.words.weight]
        return torch.optim.SGD([{"params": dense}, vectors], lr=0.001, momentum=0.9)
    depths = encoder.transformer.depths()
    pretrained = {parameter for depth in depths for parameter in depth}
    groups: list[dict[str, Any]] = [
        {"params": depth, "lr": _LEARNING_RATE * _LAYER_RATE_DECAY**number}
        for number, depth in enumerate(depths)
    ]
    new = [
        parameter
        for parameter in trained.parameters()
        if parameter.requires_grad and parameter not in pretrained
    ]
    return torch.optim.AdamW([*groups, {"params": new, "lr": _HEAD_LEARNING_RATE}], fused=True)


def _loss(encoder: Encoder, head: Head, task: TaskData, batch: Windows) -> Tensor:
    """Cross-entropy, summed over the words."""
    (rows, places), states = batch.answered(), encoder(task.pieces.passages(batch))
    states = states.index_select(0, torch.as_tensor(places, device=states.device))
    positions, types = (
        torch.as_tensor(answers[rows], device=states.device)
        for answers in (task.positions, task.types)
    )
    inside = types >= 0
    loss = functional.cross_entropy(head.position(states), positions, reduction="sum")
    return loss + functional.cross_entropy(
        head.kind(states[inside]), types[inside], reduction="sum"
    )
