"""A pretrained encoder's first layers, in a form that can be trained further."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.precision import DTYPES, fastest_precision, make_linear

Pieces = Sequence[Sequence[int]]  # The subwords of each word of a sequence.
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
    frozen: int  # So many of the first layers are not trained, and neither are the embeddings.
    heads: int
    epsilon: float
    activation: str


class Transformer(nn.Module):
    """Sequences lie end to end and attend only to themselves, so no work goes on padding."""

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
                own, theirs = f"layers.{number}", f"encoder.layer.{number}"
                for name, pretrained in _PRETRAINED.items():
                    state[f"{own}.{name}.{part}"] = checkpoint[f"{theirs}.{pretrained}.{part}"]
                names = [f"{theirs}.attention.self.{n}.{part}" for n in ("query", "key", "value")]
                state[f"{own}.project.{part}"] = torch.cat([checkpoint[name] for name in names])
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

    def forward(self, sequences: Sequence[Pieces], extra: Tensor | None = None) -> Tensor:
        """Each word's mean state. `extra` has a row for each word, for the first trained layer."""
        device = self.words.weight.device
        words = list(chain.from_iterable(sequences))
        ids = torch.tensor(list(chain.from_iterable(words)), device=device)
        sizes = torch.tensor(list(map(len, words)), device=device)
        owners = torch.repeat_interleave(sizes)
        lengths = [sum(map(len, sequence)) for sequence in sequences]
        places = torch.cat([torch.arange(length, device=device) for length in lengths])
        states = self.norm(self.words(ids) + self.positions(places))
        for number, layer in enumerate(self.layers):
            if extra is not None and number == self.shape.frozen:
                states = states + extra.index_select(0, owners)
            states = layer(states, lengths)
        sums = states.new_zeros(len(words), states.shape[1]).index_add_(0, owners, states)
        means: Tensor = sums / sizes[:, None]
        return means

    def depths(self) -> list[list[nn.Parameter]]:
        """The parameters of each layer that is trained, from the last one back."""
        return [list(layer.parameters()) for layer in self.layers][self.shape.frozen :][::-1]

    def fix(self, precision: str) -> None:
        """Run at `precision` from now on. The weights can no longer be trained or saved."""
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

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        mixed = []
        for sequence in self.project(states).split(lengths):
            parts = sequence.view(1, len(sequence), 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(*parts.unbind())
            mixed.append(attended[0].transpose(0, 1).flatten(1))
        states = self.mix_norm(states + self.dropout(self.mix(torch.cat(mixed))))
        change = self.contract(self._activate(self.expand(states)))
        result: Tensor = self.norm(states + self.dropout(change))
        return result


class _Fixed(nn.Module):
    def __init__(self, linear: nn.Linear, precision: str) -> None:
        super().__init__()
        weight, bias = linear.weight.detach(), linear.bias.detach()
        self._run = make_linear(weight, bias, precision, weight.device)
        self._dtype = DTYPES[precision]

    def forward(self, inputs: Tensor) -> Tensor:
        return self._run(inputs.to(self._dtype)).float()
