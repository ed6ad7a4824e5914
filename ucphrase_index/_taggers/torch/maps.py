"""Runs the encoder over sentences and cuts out each span's attention map."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.errors import ModelError
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._taggers.subwords import Subwords
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.precision import upload
from ucphrase_index._text.words import Words

SIDE = MAX_WORDS + 2  # A span's map has one word of context on each side.
_WINDOW, _MARGIN = 64, 8
_LENGTH_STEP = 4
_TOKEN_BUDGETS = {"cpu": 1536, "cuda": 32768}

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Window:
    """The words `start` to `end`. It answers for the spans that begin in `owned`."""

    start: int
    end: int
    owned: range


@dataclass(frozen=True, slots=True)
class Encoded:
    """A batch of windows. Word 0 of each is the encoder's opening token."""

    windows: Sequence[Window]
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


def windows_of(words: Words) -> Iterator[Window]:
    """Each sentence; a long one in overlapping parts, so that every span is whole in one."""
    bounds = words.sentences().tolist()
    for start, end in pairwise(bounds):
        owned = start
        while end - start > _WINDOW:
            handover = start + _WINDOW - _MARGIN
            yield Window(start, start + _WINDOW, range(owned, handover))
            start, owned = handover - _MARGIN, handover
        yield Window(start, end, range(owned, end))


def spans_by_window(words: Words, first: Ints) -> dict[Window, Ints]:
    """Each window that answers for a span, and those spans' positions in the sorted `first`."""
    begun = np.searchsorted(first, np.arange(len(words) + 1))
    owned = ((w, np.arange(begun[w.owned.start], begun[w.owned.stop])) for w in windows_of(words))
    return {window: spans for window, spans in owned if len(spans)}


class MapReader:
    """Batches windows by length under a token budget, which halves when memory runs out."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.budget = _TOKEN_BUDGETS[encoder.device.type]
        self._subwords = Subwords(encoder.checkpoint.tokenizer_json)

    def each_batch(
        self, words: Words, windows: Sequence[Window], use: Callable[[Encoded], T]
    ) -> Iterator[T]:
        pieces = self._subwords.of_each(words)
        offsets = np.cumsum([0, *map(len, pieces)]).tolist()
        # Padding depends on the window alone, so that its batch cannot change its result.
        by_length: dict[int, list[Window]] = defaultdict(list)
        for window in windows:
            tokens = offsets[window.end] - offsets[window.start] + 2
            by_length[-(-tokens // _LENGTH_STEP) * _LENGTH_STEP].append(window)
        for length, waiting in sorted(by_length.items()):
            done = 0
            while done < len(waiting):
                batch = waiting[done : done + max(1, self.budget // length)]
                try:
                    result = use(self._encode(batch, pieces, length))
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise ModelError(
                            f"{self.encoder.device} has no memory left for even one sentence. "
                            'Free some, or use `device="cpu"`.'
                        ) from None
                    self.budget = len(batch) * length // 2
                    continue
                done += len(batch)
                yield result

    def span_maps(
        self, words: Words, first: Ints, after: Ints, use: Callable[[Tensor, Tensor], Tensor]
    ) -> Tensor:
        """`use(maps, lengths)` for the spans, in their order, computed on the device.

        Maps are `[span, SIDE, SIDE, channel]`, zero beyond the span and its context. There must
        be a span, and `first` must be sorted.
        """
        device, spans_of = self.encoder.device, spans_by_window(words, first)

        def cut(batch: Encoded) -> tuple[Ints, Tensor]:
            owned = [spans_of[window] for window in batch.windows]
            spans = np.concatenate(owned)
            row = np.repeat(np.arange(len(owned)), [len(part) for part in owned])
            corner = first[spans] - np.array([window.start for window in batch.windows])[row]
            placed = np.stack([row, corner, after[spans] - first[spans]])
            rows, corners, lengths = upload(torch.from_numpy(placed), device)
            word_maps, steps = batch.word_maps(), torch.arange(SIDE, device=device)
            cells = (corners[:, None] + steps).clamp_(max=word_maps.shape[1] - 1)
            maps = word_maps[rows[:, None, None], cells[:, :, None], cells[:, None, :]]
            shown = steps < lengths[:, None] + 2
            return spans, use(maps * (shown[:, :, None] & shown[:, None, :])[..., None], lengths)

        order, results = zip(*self.each_batch(words, list(spans_of), cut), strict=True)
        return torch.cat(results).cpu()[np.argsort(np.concatenate(order))]

    def _encode(self, windows: Sequence[Window], pieces: list[list[int]], length: int) -> Encoded:
        ids = np.zeros((len(windows), length), np.int64)
        word_of = np.full((len(windows), length), -1)
        for row, window in enumerate(windows):
            own = pieces[window.start : window.end]
            parts = [[self._subwords.opening], *own, [self._subwords.closing]]
            tokens = [token for part in parts for token in part]
            ids[row, : len(tokens)] = tokens
            word_of[row, : len(tokens)] = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        device = self.encoder.device
        token_ids, owners = upload(torch.from_numpy(np.stack([ids, word_of])), device)
        maps, states = self.encoder(token_ids, owners >= 0)
        numbers = torch.arange(min(length, _WINDOW + 2), device=device)
        members = owners[:, None, :] == numbers[None, :, None]
        return Encoded(windows, maps, states, members.to(maps.dtype))
