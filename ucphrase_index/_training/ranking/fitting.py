"""Fits the ranker's network, so that a keyword outscores the other candidates of its document."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._training.ranking.examples import Rows

Layers = Mapping[str, Floats]

_HIDDEN = 24
_KEYWORDS, _RIVALS = 48, 24  # For each set, at each step.
_RATE, _DECAY = 1e-2, 0.1


class Lesson(NamedTuple):
    rows: Rows
    weight: float = 1.0
    start: Floats | None = None  # For each row, a logit that the network adds to.


def fit(lessons: Sequence[Lesson], steps: int, seed: int) -> dict[str, Floats]:
    """Of several sets, each has its own liking for single words, which is not passed on."""
    sample = np.concatenate([lesson.rows.inputs[::3] for lesson in lessons])
    mean, spread = sample.mean(0), sample.std(0).clip(min=0.1)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        hidden, output = nn.Linear(len(mean), _HIDDEN), nn.Linear(_HIDDEN, 1, bias=False)
    direct = torch.zeros(len(mean), requires_grad=True)
    liking = torch.zeros(len(lessons), requires_grad=True)
    optimiser = torch.optim.AdamW(
        [
            {"params": [*hidden.parameters(), output.weight], "weight_decay": _DECAY},
            {"params": [direct, liking], "weight_decay": 0},
        ]
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps)
    random, keywords = np.random.default_rng(seed), [np.flatnonzero(x.rows[1]) for x in lessons]

    def loss(number: int) -> Tensor:
        rows, weight, start = lessons[number]
        drawn = _with_rivals(rows.document, random.choice(keywords[number], _KEYWORDS), random)
        inputs = torch.from_numpy((rows.inputs[drawn] - mean) / spread)
        logits = output(hidden(inputs).relu())[..., 0] + inputs @ direct
        is_word = torch.from_numpy(rows.inputs[drawn, rows.names.index("is_word")])
        logits = logits + (liking[number] - liking.mean()) * is_word
        if start is not None:
            logits = logits + torch.from_numpy(start[drawn])
        is_no_rival = torch.from_numpy(rows.is_keyword[drawn] & (np.arange(1 + _RIVALS) > 0))
        chance: Tensor = logits.masked_fill(is_no_rival, -1e4).log_softmax(1)[:, 0]
        return -weight * chance.mean()

    for _ in range(steps):
        optimiser.zero_grad()
        torch.autograd.backward(torch.stack(list(map(loss, range(len(lessons))))).sum())
        optimiser.step()
        schedule.step()
    # The scaling of the inputs is folded into the weights.
    weight = hidden.weight.detach().numpy() / spread
    return {
        "hidden.weight": weight,
        "hidden.bias": hidden.bias.detach().numpy() - weight @ mean,
        "output.weight": output.weight.detach().numpy()[0],
        "direct.weight": direct.detach().numpy() / spread,
    }


def added(first: Layers, second: Layers) -> dict[str, Floats]:
    """The network whose logit is the sum of theirs."""
    summed = {name: np.concatenate([first[name], second[name]]) for name in first}
    return summed | {"direct.weight": first["direct.weight"] + second["direct.weight"]}


def _with_rivals(document: Ints, keywords: Ints, random: np.random.Generator) -> Ints:
    """A row for each keyword: itself, and some candidates of its document."""
    low = np.searchsorted(document, document[keywords])
    high = np.searchsorted(document, document[keywords], "right")
    rivals = random.integers(low[:, None], high[:, None], (len(keywords), _RIVALS))
    return np.column_stack([keywords, rivals])
