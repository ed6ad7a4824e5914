"""Fits the ranker's network, so that a keyword outscores the other candidates of its document."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._training.ranking.examples import Rows

Layers = Mapping[str, Floats]

_HIDDEN_UNITS = 24
_KEYWORDS_PER_STEP = 48  # Drawn from each data set.
_NEGATIVES_PER_KEYWORD = 24
_LEARNING_RATE = 1e-2
_WEIGHT_DECAY = 0.1


class Lesson(NamedTuple):
    rows: Rows
    weight: float = 1.0
    start: Floats | None = None  # For each row, a logit that the network adds to.


def fit(lessons: Sequence[Lesson], steps: int, seed: int) -> dict[str, Floats]:
    """Fits one network to all the data sets.

    Each data set gets a bias for single words during training, which is not saved.
    """
    sample = np.concatenate([lesson.rows.inputs[::3] for lesson in lessons])
    mean, spread = sample.mean(0), sample.std(0).clip(min=0.1)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        hidden = nn.Linear(len(mean), _HIDDEN_UNITS)
        output = nn.Linear(_HIDDEN_UNITS, 1, bias=False)
    direct = torch.zeros(len(mean), requires_grad=True)
    word_bias = torch.zeros(len(lessons), requires_grad=True)
    optimiser = torch.optim.AdamW(
        [
            {"params": [*hidden.parameters(), output.weight], "weight_decay": _WEIGHT_DECAY},
            {"params": [direct, word_bias], "weight_decay": 0},
        ]
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    random, keywords = np.random.default_rng(seed), [np.flatnonzero(x.rows[1]) for x in lessons]

    def loss(number: int) -> Tensor:
        rows, weight, start = lessons[number]
        drawn = _with_negatives(
            rows.document, random.choice(keywords[number], _KEYWORDS_PER_STEP), random
        )
        inputs = torch.from_numpy((rows.inputs[drawn] - mean) / spread)
        logits = output(hidden(inputs).relu())[..., 0] + inputs @ direct
        is_word = torch.from_numpy(rows.inputs[drawn, rows.names.index("is_word")])
        logits = logits + (word_bias[number] - word_bias.mean()) * is_word
        if start is not None:
            logits = logits + torch.from_numpy(start[drawn])
        is_false_negative = torch.from_numpy(
            rows.is_keyword[drawn] & (np.arange(1 + _NEGATIVES_PER_KEYWORD) > 0)
        )
        log_probability: Tensor = logits.masked_fill(is_false_negative, -1e4).log_softmax(1)[:, 0]
        return -weight * log_probability.mean()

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
    """Returns a network whose logit is the sum of the two networks' logits."""
    summed = {name: np.concatenate([first[name], second[name]]) for name in first}
    return summed | {"direct.weight": first["direct.weight"] + second["direct.weight"]}


def _with_negatives(document: Ints, keywords: Ints, random: np.random.Generator) -> Ints:
    """Returns a row for each keyword: the keyword, then random candidates of its document."""
    low = np.searchsorted(document, document[keywords])
    high = np.searchsorted(document, document[keywords], "right")
    negatives = random.integers(
        low[:, None], high[:, None], (len(keywords), _NEGATIVES_PER_KEYWORD)
    )
    return np.column_stack([keywords, negatives])
