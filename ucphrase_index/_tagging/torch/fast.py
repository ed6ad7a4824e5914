"""The fast tagger's network on a PyTorch device, from subwords to the scores of every span."""

from bisect import bisect_left
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import FAST, Model
from ucphrase_index._phrases.spans import MAX_WORDS
from ucphrase_index._tagging.fast import HALO, SPAN_WIDTH
from ucphrase_index._tagging.networks import Request
from ucphrase_index._tagging.subwords import MAX_PIECES
from ucphrase_index._tagging.torch.devices import find_device, no_memory_left, upload
from ucphrase_index._tagging.torch.student import Student
from ucphrase_index._tagging.wordforms import split_embeddings

# The input is padded into blocks with one of these numbers of rows.
_BLOCKS = {"cpu": (1024,), "cuda": (2048, 32768, 131072)}


class FastNetwork:
    """Takes a row of `WordForms.codes` for each word, with a row of -1 before each sentence.

    Each row of the result has two logits for each span that begins at the word, shortest span
    first, and then the word's name and noun logits.
    """

    tokenizer = ""

    def __init__(self, model: Model, device: torch.device) -> None:
        (rows, table, scales), weights = split_embeddings(model.arrays(FAST))
        self._rows = torch.tensor(rows, device=device).long()
        self._table = torch.tensor(table * scales[:, None], device=device)
        self._student, self._device = Student.from_weights(weights).to(device).eval(), device

    @torch.no_grad()
    def __call__(self, request: Request) -> Floats:
        (codes,), sizes = request, _BLOCKS[self._device.type]
        fitting = bisect_left(sizes, len(codes) + 2 * HALO)
        for size in reversed(sizes[: fitting + 1]):
            with suppress(torch.OutOfMemoryError):
                return self._in_blocks(codes, size)
        raise no_memory_left(self._device)

    def _in_blocks(self, codes: NDArray[Any], size: int) -> Floats:
        step = size - 2 * HALO
        padded = np.pad(codes, ((HALO, HALO + -len(codes) % step), (0, 0)), constant_values=-1)
        blocks = [
            self._block(upload(padded[start : start + size], self._device).long()).cpu().numpy()
            for start in range(0, len(codes), step)
        ]
        return np.concatenate(blocks)[: len(codes)]

    def _block(self, codes: Tensor) -> Tensor:
        student, is_piece = self._student, codes[:, :MAX_PIECES] >= 0
        present, counts = is_piece[:, :1].float(), is_piece.sum(1, keepdim=True).clamp(min=1)
        ids, suffix, shape = codes.clamp(min=0).split([MAX_PIECES, 1, 1], 1)
        rows = self._rows[ids]
        mean = (self._table[rows] * is_piece[..., None]).sum(1) / counts
        ends = self._table[rows[:, 0]], self._table[rows.gather(1, counts - 1)[:, 0]]
        vectors = student.word_vectors(torch.cat([*ends, mean], 1), suffix[:, 0], shape[:, 0])
        outputs = student.outputs(student.encode(vectors * present, present))

        def shifted(reach: int) -> Tensor:
            return torch.narrow(outputs, 0, HALO + reach, len(outputs) - 2 * HALO)

        logits, tied = [], torch.zeros_like(shifted(0)[:, :2])
        for reach in range(1, MAX_WORDS):
            _, end, tie = shifted(reach)[:, : 2 * SPAN_WIDTH + 2].split(SPAN_WIDTH, 1)
            hidden = shifted(0)[:, :SPAN_WIDTH] + end + student.length.weight[reach + 1]
            tied = tied + tie
            logits.append(student.span_out(hidden.relu()) + tied)
        return torch.cat([*logits, shifted(0)[:, -2:]], 1)


def load_network(model: Model, options: DeviceOptions) -> FastNetwork:
    return FastNetwork(model, find_device(options.devices[0]))
