"""A part-of-speech teacher: a small head on the encoder's sixth layer. It is never shipped."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from scripts.shipped.corpora import Tag
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._tagging.passages import windows_of
from ucphrase_index._tagging.torch.maps import Encoded, MapReader

LAYERS = 6
_RUN, _BATCH, _STEPS = 64, 24, 2500


def word_states(words: Words, reader: MapReader) -> Tensor:
    """The encoder's state for each word: the mean over its subwords."""

    def pool(batch: Encoded) -> tuple[Encoded, Tensor]:
        return batch, batch.pooled(batch.states).half().cpu()

    states, windows = torch.zeros(len(words), 768, dtype=torch.float16), windows_of(words)
    for batch, pooled in reader.each_batch(reader.passages(words, windows), pool):
        for start, _, first, after, rows in zip(*windows.select(batch.chosen), pooled, strict=True):
            states[first:after] = rows[first - start + 1 : after - start + 1]
    return states


class TagHead(nn.Module):
    def __init__(self, states: Tensor, classes: int) -> None:
        super().__init__()
        self.mean, self.spread = states.float().mean(0), states.float().std(0)
        self.reduce = nn.Sequential(nn.Dropout(0.15), nn.Linear(768, 192), nn.GELU())
        self.context = nn.LSTM(192, 96, batch_first=True, bidirectional=True)
        self.output = nn.Linear(192, classes)

    def forward(self, states: Tensor) -> Tensor:
        reduced = self.reduce((states.float() - self.mean) / self.spread)
        logits: Tensor = self.output(reduced + self.context(reduced)[0])
        return logits.log_softmax(-1)

    @torch.no_grad()
    def probabilities(self, states: Tensor) -> Floats:
        result: Floats = self(states[None])[0].exp().numpy()
        return result


def train_head(states: Sequence[Tensor], tags: Sequence[Ints], classes: int = len(Tag)) -> TagHead:
    """Fit to runs of words. A word's loss is that of the whole set of tags it is allowed."""
    torch.manual_seed(0)
    inputs = torch.cat(list(states))
    allowed = torch.from_numpy(np.concatenate(tags)[:, None] >> np.arange(classes) & 1).bool()
    head = TagHead(inputs[::20], classes)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=_STEPS, pct_start=0.1
    )
    for _ in range(_STEPS):
        rows = torch.randint(len(inputs) - _RUN, (_BATCH, 1)) + torch.arange(_RUN)
        loss = -head(inputs[rows]).masked_fill(~allowed[rows], -1e4).logsumexp(-1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return head.eval()
