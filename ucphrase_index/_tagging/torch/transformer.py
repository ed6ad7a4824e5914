"""A pretrained encoder's first layers, in a form that can be trained further."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._base.arrays import runs
from ucphrase_index._tagging.passages import Passages
from ucphrase_index._tagging.torch.batches import PaddedBatch
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.devices import upload
from ucphrase_index._tagging.torch.precision import DTYPES, fastest_precision, make_linear

Attend = Callable[[Tensor], Tensor]  # Takes `[subword, (query, key, value), head, :]`.
_DROPOUT = 0.1
_PRETRAINED = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Shape:
    """All that is needed to build a transformer before its weights are read."""

    vocabulary: int
    positions: int
    width: int
    inner: int
    layers: int
    frozen: int  # The number of first layers that, like the embeddings, are not trained.
    heads: int
    epsilon: float
    activation: str


class Transformer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding.from_pretrained(torch.empty(shape.vocabulary, shape.width))
        self.positions = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.layers = nn.ModuleList(
            _Layer(shape, _DROPOUT * (number >= shape.frozen)) for number in range(shape.layers)
        )
        for module in (self.words, self.positions, self.norm, self.layers[: shape.frozen]):
            module.requires_grad_(False)

    @classmethod
    def pretrained(cls, checkpoint: Checkpoint, layers: int, frozen: int = 0) -> "Transformer":
        words, positions = checkpoint["embeddings.word_embeddings.weight"], checkpoint.positions()
        state = {"words.weight": words, "positions.weight": positions}
        for part in ("weight", "bias"):
            state[f"norm.{part}"] = checkpoint[f"embeddings.LayerNorm.{part}"]
            for number in range(layers):
                ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
                for name, pretrained in _PRETRAINED.items():
                    state[f"{ours}.{name}.{part}"] = checkpoint[f"{theirs}.{pretrained}.{part}"]
                names = [f"{theirs}.attention.self.{n}.{part}" for n in ("query", "key", "value")]
                state[f"{ours}.project.{part}"] = torch.cat([checkpoint[name] for name in names])
        shape = Shape(
            len(words),
            len(positions),
            words.shape[1],
            len(state["layers.0.expand.bias"]),
            layers,
            frozen,
            checkpoint.heads,
            checkpoint.epsilon,
            checkpoint.activation,
        )
        transformer = cls(shape)
        transformer.load_state_dict(state)
        return transformer

    def forward(self, passages: Passages, extra: Tensor | None = None) -> Tensor:
        """Returns each word's mean state. `extra[word]` is added before the first trained layer.

        The passages lie end to end, so no work goes on padding.
        """
        tokens, device = passages.tokens, self.words.weight.device
        owners = np.repeat(np.arange(len(passages.sizes)), passages.sizes)
        columns = np.stack([passages.ids, runs(np.zeros_like(tokens), tokens), owners])
        ids, places, words = upload(columns, device)
        attend = partial(_attend_apart, tokens.tolist())
        states = self._run(
            ids, places, None if extra is None else extra.index_select(0, words), attend
        )
        return _means(states, words, len(passages.sizes))

    def padded(self, batch: PaddedBatch, extra: Tensor) -> Tensor:
        """Does the work of `forward` on a padded batch, with one fused attention call per layer.

        `extra` has a row for each subword. The result has the same number of rows, and each
        passage's word states come first among that passage's rows.
        """
        rows, width = batch.ids.shape
        flat, is_there = torch.arange(rows * width, device=extra.device), batch.owners >= 0
        places = (flat % width).clamp(max=self.shape.positions - 1)
        states = self._run(batch.ids.flatten(), places, extra, partial(_attend_together, is_there))
        words = torch.where(is_there.flatten(), flat - flat % width + batch.owners.flatten(), flat)
        return _means(states, words, len(flat))

    def _run(self, ids: Tensor, places: Tensor, extra: Tensor | None, attend: Attend) -> Tensor:
        states: Tensor = self.norm(self.words(ids) + self.positions(places))
        for number, layer in enumerate(self.layers):
            if extra is not None and number == self.shape.frozen:
                states = states + extra
            states = layer(states, attend)
        return states

    def depths(self) -> list[list[nn.Parameter]]:
        """The parameters of each layer that is trained, from the last one back."""
        return [list(layer.parameters()) for layer in self.layers][self.shape.frozen :][::-1]

    def fix(self, precision: str) -> None:
        """Freezes the layers at `precision`. The weights can then be neither trained nor saved."""
        if precision == "auto":
            precision = fastest_precision(self.words.weight.device)
        for layer in self.layers:
            for name, module in list(layer.named_children()):
                if isinstance(module, nn.Linear):
                    setattr(layer, name, _Fixed(module, precision))


class _Layer(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self._heads = shape.heads
        self._activate = functional.relu if shape.activation == "relu" else functional.gelu
        self.project = nn.Linear(shape.width, 3 * shape.width)
        self.mix = nn.Linear(shape.width, shape.width)
        self.mix_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.inner)
        self.contract = nn.Linear(shape.inner, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, attend: Attend) -> Tensor:
        mixed = attend(self.project(states).view(len(states), 3, self._heads, -1))
        states = self.mix_norm(states + self.dropout(self.mix(mixed)))
        change = self.contract(self._activate(self.expand(states)))
        result: Tensor = self.norm(states + self.dropout(change))
        return result


def _attend_apart(lengths: list[int], parts: Tensor) -> Tensor:
    attended = (
        functional.scaled_dot_product_attention(*passage[None].permute(2, 0, 3, 1, 4).unbind())
        for passage in parts.split(lengths)
    )
    return torch.cat([passage[0].transpose(0, 1).flatten(1) for passage in attended])


def _attend_together(is_there: Tensor, parts: Tensor) -> Tensor:
    query, key, value = parts.unflatten(0, is_there.shape).permute(2, 0, 3, 1, 4)
    attended = functional.scaled_dot_product_attention(query, key, value, is_there[:, None, None])
    return attended.transpose(1, 2).reshape(len(parts), -1)


def _means(states: Tensor, owners: Tensor, size: int) -> Tensor:
    sums = states.new_zeros(size, states.shape[1]).index_add_(0, owners, states)
    counts = states.new_zeros(size).index_add_(0, owners, states.new_ones(len(owners)))
    return sums / counts.clamp(min=1)[:, None]


class _Fixed(nn.Module):
    def __init__(self, linear: nn.Linear, precision: str) -> None:
        super().__init__()
        weight, bias = linear.weight.detach(), linear.bias.detach()
        self._run = make_linear(weight, bias, precision, weight.device)
        self._dtype = DTYPES[precision]

    def forward(self, inputs: Tensor) -> Tensor:
        """The result keeps the low precision until it is added to the states."""
        return self._run(inputs.to(self._dtype))
