"""The paper's attention-LSTM, under either labelling scheme, as a probability for each span."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from ucphrase_index._tagging.torch.maps import Encoded

REACH = 8  # How many words of attention are read on each side of a word, counting the word itself.
_WIDTH = 32
_OUTSIDE, _BEGIN, _INSIDE = range(3)
_IMPOSSIBLE_LOGIT = -1e4


def attention_rows(batch: Encoded) -> list[Tensor]:
    """For each window, `[word, side, step, channel]`: each word's row, from both ends inwards."""
    rows = []
    for size, maps in zip(batch.sizes.tolist(), batch.word_maps(), strict=False):
        padded = functional.pad(maps[1 : size + 1, : size + 2], (0, 0, REACH, REACH))
        words = torch.arange(size, device=maps.device)[:, None, None]
        inwards = torch.arange(REACH - 1, -1, -1, device=maps.device)
        rows.append(padded[words, words + 1 + REACH + torch.stack([-inwards, inwards])])
    return rows


class AttentionLstm(nn.Module):
    """Two LSTMs sum up each word's attention, and a bidirectional one reads the sentence."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.sides = nn.ModuleList(nn.LSTM(channels, _WIDTH, batch_first=True) for _ in range(2))
        self.sentence = nn.LSTM(2 * _WIDTH, _WIDTH, bidirectional=True)

    def forward(self, rows: Sequence[Tensor]) -> Tensor:
        """`[window, word, :]`, with zeros for a word before the first and after the last."""
        flat = torch.cat(list(rows)).float()
        words = torch.cat(
            [lstm(flat[:, side])[0][:, -1] for side, lstm in enumerate(self.sides)], 1
        )
        packed = pack_sequence(list(words.split([len(row) for row in rows])), enforce_sorted=False)
        states = pad_packed_sequence(self.sentence(packed)[0], batch_first=True)[0]
        return functional.pad(states, (0, 0, 1, 1))


class TieOrBreak(nn.Module):
    """A span is a phrase if its words are tied to each other, and to neither neighbour."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.lstm = AttentionLstm(channels)
        self.tie = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))

    def forward(self, rows: Sequence[Tensor], row: Tensor, first: Tensor, after: Tensor) -> Tensor:
        states = self.lstm(rows)
        pairs = torch.cat([states[:, :-1, :_WIDTH], states[:, 1:, _WIDTH:]], -1)
        ties = self.tie(pairs)[..., 0]  # Before each word, and after the last.
        tied, broken = functional.logsigmoid(ties).cumsum(1), functional.logsigmoid(-ties)
        inside = tied[row, after - 1] - tied[row, first]
        return _logit(inside + broken[row, first] + broken[row, after])


class BioCrf(nn.Module):
    """A span's probability is that of all the tag sequences in which it is one whole phrase."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.lstm = AttentionLstm(channels)
        self.emit = nn.Linear(2 * _WIDTH, 3)
        self.moves = nn.Parameter(torch.zeros(3, 3))

    def forward(self, rows: Sequence[Tensor], row: Tensor, first: Tensor, after: Tensor) -> Tensor:
        emitted = self.emit(self.lstm(rows))
        device, length = emitted.device, emitted.shape[1]
        steps = torch.arange(length, device=device)
        sizes = torch.tensor([len(words) for words in rows], device=device)
        is_word = ((steps >= 1) & (steps <= sizes[:, None]))[..., None]
        emitted = torch.where(
            is_word, emitted, emitted.new_tensor([0, _IMPOSSIBLE_LOGIT, _IMPOSSIBLE_LOGIT])
        )
        forbidden = torch.zeros_like(self.moves)
        forbidden[_OUTSIDE, _INSIDE] = _IMPOSSIBLE_LOGIT
        moves = self.moves + forbidden

        # The forward-backward algorithm. Both directions include the current step's emission.
        ahead, behind = [emitted[:, 0]], [emitted[:, -1]]
        for step in range(1, length):
            ahead.append((ahead[-1][:, :, None] + moves).logsumexp(1) + emitted[:, step])
            behind.append((behind[-1][:, None] + moves).logsumexp(2) + emitted[:, -1 - step])
        before, beyond = torch.stack(ahead, 1), torch.stack(behind[::-1], 1)
        inner = (emitted[..., _INSIDE] * is_word[..., 0]).cumsum(1)
        score = (
            before[row, first + 1, _BEGIN]
            + moves[_BEGIN, _INSIDE]
            + (after - first - 2) * moves[_INSIDE, _INSIDE]
            + (inner[row, after] - inner[row, first + 1])
            + (moves[_INSIDE, :_INSIDE] + beyond[row, after + 1, :_INSIDE]).logsumexp(1)
        )
        return _logit(score - before[row, -1].logsumexp(1))


def _logit(log_probability: Tensor) -> Tensor:
    bounded = log_probability.clamp(max=-1e-5)
    return bounded - torch.log(-torch.expm1(bounded))
