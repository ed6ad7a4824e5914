"""Runs the encoder over sentences and cuts out each span's attention map."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._tagging.passages import WINDOW, Passages, Pieces, Spans, Windows
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.batches import PaddedBatch, PassageBatcher
from ucphrase_index._tagging.torch.devices import upload
from ucphrase_index._tagging.torch.encoder import Encoder

SIDE = MAX_WORDS + 2  # A span's map has one word of context on each side.
_LENGTH_STEP = 4
_TOKEN_BUDGETS = {"cpu": 1536, "cuda": 32768}
_FIXED_SPANS = 8192  # Spans are classified this many at a time where batch shapes are fixed.

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Encoded:
    """A batch of windows. Word 0 of each is the encoder's opening token."""

    chosen: Ints  # The windows' positions among all the windows.
    sizes: Ints  # Each window's word count, without the opening and the closing token.
    maps: Tensor  # [window, channel, token, token]
    states: Tensor  # [window, token, :]
    members: Tensor  # [window, word, token]: 1 where the token is part of the word.

    def pooled(self, by_token: Tensor) -> Tensor:
        """The mean over each word's tokens."""
        return (self.members / self.members.sum(-1, keepdim=True).clamp(min=1)) @ by_token

    def word_maps(self) -> Tensor:
        """Attention between words, square-rooted, as `[window, from, to, channel]`."""
        count, channels, length, _ = self.maps.shape
        received = self.maps.view(count, -1, length) @ self.members.mT
        by_token = received.view(count, channels, length, -1).permute(0, 2, 3, 1).flatten(2)
        size = self.members.shape[1]
        return self.pooled(by_token).view(count, size, size, channels).float().sqrt_()


class MapReader:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._batcher = PassageBatcher(encoder.device, _TOKEN_BUDGETS, _LENGTH_STEP)

    def passages(self, words: Words, windows: Windows) -> Passages:
        return Pieces(words, self._subwords).passages(windows)

    def each_batch(self, passages: Passages, use: Callable[[Encoded], T]) -> Iterator[T]:
        return self._batcher.each(passages, lambda batch: use(self._encode(batch)))

    def span_maps(
        self, passages: Passages, spans: Spans, use: Callable[[Tensor, Tensor], Tensor]
    ) -> Tensor:
        """Applies `use(maps, lengths)` on the device. Returns the results in the spans' order.

        Maps are `[span, SIDE, SIDE, channel]`, zero beyond the span and its context.
        """

        def cut(batch: Encoded) -> tuple[Ints, Tensor]:
            positions = spans.of(batch.chosen)
            size = _FIXED_SPANS if self._batcher.is_fixed else len(positions)
            placed = np.zeros((3, len(positions) + -len(positions) % size), np.int64)
            row = np.repeat(np.arange(len(batch.chosen)), spans.counts[batch.chosen])
            placed[:, : len(positions)] = row, spans.first[positions], spans.lengths[positions]
            word_maps, parts = batch.word_maps(), upload(placed, self.encoder.device).split(size, 1)
            results = [use(_cut(word_maps, *part), part[2]) for part in parts]
            return positions, torch.cat(results)[: len(positions)]

        order, results = zip(*self.each_batch(passages, cut), strict=True)
        return torch.cat(results).cpu()[np.argsort(np.concatenate(order))]

    @cached_property
    def _subwords(self) -> Subwords:
        return Subwords(self.encoder.checkpoint.tokenizer_json)

    def _encode(self, batch: PaddedBatch) -> Encoded:
        maps, states = self.encoder(batch.ids, batch.owners >= 0)
        numbers = torch.arange(min(batch.ids.shape[1], WINDOW + 2), device=maps.device)
        members = batch.owners[:, None, :] == numbers[None, :, None]
        sizes = batch.passages.lengths - 2
        return Encoded(batch.chosen, sizes, maps, states, members.to(maps.dtype))


def _cut(word_maps: Tensor, rows: Tensor, corners: Tensor, lengths: Tensor) -> Tensor:
    steps = torch.arange(SIDE, device=word_maps.device)
    cells = (corners[:, None] + steps).clamp_(max=word_maps.shape[1] - 1)
    maps = word_maps[rows[:, None, None], cells[:, :, None], cells[:, None, :]]
    shown = steps < lengths[:, None] + 2
    return maps * (shown[:, :, None] & shown[:, None, :])[..., None]
