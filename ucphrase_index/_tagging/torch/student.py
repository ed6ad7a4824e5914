"""The students' networks in PyTorch, for training and for GPUs."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._base.arrays import Floats
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._tagging.fast import LAYERS, SPAN_WIDTH, has_names
from ucphrase_index._tagging.wordforms import SHAPES, SUFFIXES

WIDTH = 96
# The auxiliary tasks' heads, side by side, and how many classes each has.
TASKS = {"tag": 7, "expression": 2, "link": 3}


class Convolutions(nn.Module):
    """The PyTorch form of `convolving.Convolver`: word vectors, then residual convolutions."""

    def __init__(
        self, piece_width: int, hidden: int, width: int, reaches: Sequence[int], outputs: int
    ) -> None:
        super().__init__()
        self._reaches = reaches
        self.suffix = nn.Embedding(SUFFIXES, 24)
        self.shape = nn.Embedding(SHAPES, 16)
        self.word_in = nn.Linear(piece_width + 40, hidden)
        self.word_out = nn.Linear(hidden, width)
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in reaches)
        self.outputs = nn.Linear(width, outputs)

    def word_vectors(self, pieces: Tensor, suffix: Tensor, shape: Tensor) -> Tensor:
        inputs = torch.cat([pieces, self.suffix(suffix), self.shape(shape)], 1)
        vectors: Tensor = self.word_out(self.word_in(inputs).relu())
        return vectors

    def encode(self, states: Tensor, present: Tensor) -> Tensor:
        """`present` is 0 for the empty rows, which keep texts apart."""
        for convolution, reach in zip(self.convolutions, self._reaches, strict=True):
            padded = functional.pad(states, (0, 0, reach, reach))
            triples = torch.cat([padded[: -2 * reach], states, padded[2 * reach :]], 1)
            states = (states + convolution(triples).relu()) * present
        return states


class Student(Convolutions):
    """One shared encoder, a span scorer, and a head for each auxiliary task."""

    def __init__(self, piece_width: int, width: int = WIDTH, names: bool = False) -> None:
        super().__init__(piece_width, 256, width, [1] * LAYERS, 2 * SPAN_WIDTH + 3 + names)
        self.length = nn.Embedding(MAX_WORDS + 1, SPAN_WIDTH)
        self.span_out = nn.Linear(SPAN_WIDTH, 2)
        self.auxiliary = nn.Linear(width, sum(TASKS.values()))
        for embedding in (self.suffix, self.length):
            nn.init.normal_(embedding.weight, std=0.1)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Floats]) -> "Student":
        student = cls(
            weights["word_in.weight"].shape[1] - 40,
            len(weights["word_out.bias"]),
            has_names(weights),
        )
        student.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return student

    def span_logits(self, outputs: Tensor, first: Tensor, lengths: Tensor) -> Tensor:
        """Returns two logits for each span: for being a phrase, and for being a whole phrase."""
        starts, ends, ties = outputs[:, : 2 * SPAN_WIDTH + 2].split(SPAN_WIDTH, 1)
        last, running = first + lengths - 1, ties.cumsum(0)
        hidden = starts.index_select(0, first) + ends.index_select(0, last) + self.length(lengths)
        tied = running.index_select(0, last) - running.index_select(0, first)
        logits: Tensor = self.span_out(hidden.relu()) + tied
        return logits
