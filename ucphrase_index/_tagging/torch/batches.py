"""Pads passages into the batches that suit a device."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from ucphrase_index._base.arrays import Ints, runs
from ucphrase_index._tagging.passages import Passages
from ucphrase_index._tagging.torch.devices import no_memory_left, upload

T = TypeVar("T")

# A GPU chooses kernels and caches memory for each tensor shape, so the devices listed here get
# batches of only a few fixed shapes.
FIXED_ON = ("cuda",)
_WIDTHS = np.array([16, 32, 48, 64, 96, 128, 192, 256, 400])
_LAST_BATCH_DIVISORS = (16, 4, 1)  # The last batch has 1/16, 1/4 or all of a full batch's rows.
_BATCHES_TO_GROW = 50  # A halved budget doubles after this many batches without a failure.


class PaddedBatch(NamedTuple):
    """The tensors are `[passage, subword]`. There may be more rows than passages."""

    chosen: Ints  # The positions of the batch's passages among all the passages.
    passages: Passages
    ids: Tensor
    owners: Tensor  # The number of each subword's word in its passage, or -1 for padding.
    cases: Tensor


class PassageBatcher:
    """Keeps batches within a budget of subwords, which halves when memory runs out and regrows."""

    def __init__(self, device: torch.device, budgets: dict[str, int], step: int) -> None:
        """On a CPU, widths are multiples of `step`."""
        self.device, self.budget, self._step = device, budgets[device.type], step
        self.is_fixed = device.type in FIXED_ON
        self._full_budget, self._successes = self.budget, 0

    def each(self, passages: Passages, use: Callable[[PaddedBatch], T]) -> Iterator[T]:
        # A passage's padding depends only on its length, so other passages cannot affect its
        # result.
        widths = -(-passages.tokens // self._step) * self._step
        if self.is_fixed:
            widths = _WIDTHS[np.searchsorted(_WIDTHS, passages.tokens)]
        for width in np.unique(widths).tolist():
            waiting = np.flatnonzero(widths == width)
            alike, done, max_rows = passages.select(waiting), 0, self._full_budget
            while done < len(waiting):
                rows = min(max_rows, self._rows(len(waiting) - done, width))
                members = np.arange(done, min(done + rows, len(waiting)))
                try:
                    result = use(self._padded(waiting[members], alike.select(members), rows, width))
                except torch.OutOfMemoryError:
                    if rows == 1:
                        raise no_memory_left(self.device) from None
                    max_rows, self._successes = rows // 2, 0
                    if 2 * rows * width > self.budget:  # A small batch says nothing of the budget.
                        self.budget //= 2
                    continue
                done, self._successes = done + rows, self._successes + 1
                if self._successes % _BATCHES_TO_GROW == 0:
                    self.budget = min(self._full_budget, 2 * self.budget)
                yield result

    def _rows(self, waiting: int, width: int) -> int:
        max_rows = max(1, self.budget // width)
        if self.is_fixed:
            return next(
                (max_rows // n for n in _LAST_BATCH_DIVISORS if max_rows // n >= waiting), max_rows
            )
        return min(max_rows, waiting)

    def _padded(self, chosen: Ints, passages: Passages, rows: int, width: int) -> PaddedBatch:
        grid = np.zeros((3, rows * width), np.int64)
        grid[1] = -1
        grid[1, ::width] = 0  # An empty row has one subword, so that it can attend to something.
        places = runs(np.arange(len(chosen)) * width, passages.tokens)
        numbers = runs(np.zeros_like(passages.lengths), passages.lengths)
        grid[0, places] = passages.ids
        grid[1:, places] = np.repeat([numbers, passages.cases], passages.sizes, 1)
        return PaddedBatch(chosen, passages, *upload(grid.reshape(3, rows, width), self.device))
