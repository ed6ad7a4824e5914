"""The two encoders, and the head that each task puts on one."""

from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ucphrase_index._base.errors import ModelError
from ucphrase_index._phrases.typed_decoding import POSITIONS
from ucphrase_index._tagging.passages import CASES, Passages
from ucphrase_index._tagging.torch.batches import PaddedBatch
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.devices import upload
from ucphrase_index._tagging.torch.transformer import Transformer

_LSTM_WIDTH = 50
_LSTM_LAYERS = 3
_DROPOUT = 0.1
_MIN_POSITIONS = 400  # No passage has this many subwords.


class TransformerEncoder(nn.Module):
    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer, self.width = transformer, transformer.shape.width
        self.cases = nn.Embedding(CASES, self.width)
        nn.init.zeros_(self.cases.weight)

    @classmethod
    def pretrained(cls, checkpoint: Checkpoint) -> "TransformerEncoder":
        """Freezes the first third of the layers, which would change little, to train faster."""
        if (positions := len(checkpoint.positions())) < _MIN_POSITIONS:
            raise ModelError(
                f"The encoder {checkpoint.name} reads {positions} subwords at most. "
                f"Give `encoder` one that reads {_MIN_POSITIONS}."
            )
        return cls(Transformer.pretrained(checkpoint, checkpoint.layers, checkpoint.layers // 3))

    def forward(self, passages: Passages) -> Tensor:
        extra = self.cases(upload(passages.cases, self.cases.weight.device))
        return functional.dropout(self.transformer(passages, extra), _DROPOUT, self.training)

    def padded(self, batch: PaddedBatch) -> Tensor:
        return self.transformer.padded(batch, self.cases(batch.cases.flatten()))


class LstmEncoder(nn.Module):
    """Augenstein and Søgaard's encoder: three BiLSTM layers and word vectors, all of width 50."""

    width = 2 * _LSTM_WIDTH

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(vocabulary, _LSTM_WIDTH, sparse=True)
        self.lstm = nn.LSTM(_LSTM_WIDTH, _LSTM_WIDTH, _LSTM_LAYERS, bidirectional=True)

    @classmethod
    def pretrained(cls, checkpoint: Checkpoint) -> "LstmEncoder":
        """Starts from the principal components of an encoder's embeddings, in place of SENNA's."""
        table = checkpoint["embeddings.word_embeddings.weight"]
        table = table - table.mean(0)
        reduced = table @ torch.linalg.eigh(table.T @ table)[1][:, -_LSTM_WIDTH:]
        encoder = cls(len(table))
        encoder.words.weight.data[:, : reduced.shape[1]] = reduced / reduced.std()
        for name, weight in encoder.lstm.named_parameters():
            if name.startswith("weight"):
                for gate in weight.data.chunk(4):
                    nn.init.xavier_uniform_(gate)
        return encoder

    def forward(self, passages: Passages) -> Tensor:
        """Consecutive passages of equal length run as one batch, so sorting by length is faster."""
        columns = passages.ids, np.cumsum(passages.sizes) - passages.sizes
        ids, starts = (upload(column, self.words.weight.device).long() for column in columns)
        vectors = functional.dropout(self.words(ids, starts), _DROPOUT, self.training)
        runs = [(length, len(list(run))) for length, run in groupby(passages.lengths.tolist())]
        parts = vectors.split([length * count for length, count in runs])
        states = []
        for part, (length, count) in zip(parts, runs, strict=True):
            outputs = self.lstm(part.view(count, length, -1).transpose(0, 1))[0]
            states.append(outputs.transpose(0, 1).flatten(0, 1))
        return torch.cat(states)


Encoder = TransformerEncoder | LstmEncoder


class Head(nn.Module):
    """Predicts a word's position in a span, whatever the span's type, and separately the type."""

    def __init__(self, width: int, types: int) -> None:
        super().__init__()
        self.position, self.kind = nn.Linear(width, POSITIONS), nn.Linear(width, types)

    def forward(self, states: Tensor) -> Tensor:
        return torch.cat([self.position(states), self.kind(states)], 1)


class TypeNetwork(nn.Module):
    """What is saved: the shared encoder, and the head of the user's task."""

    def __init__(self, encoder: Encoder, types: int) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder.width, types)
