"""Adds up any number of tallies on all the workers, in bounded memory.

The tallies are cut into ranges of phrases, and those again, until a worker can hold one range.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.parallel import batches
from ucphrase_index._execution.context import WorkerContext
from ucphrase_index._execution.scheduler import ScheduledTask, Scheduler, StoppedError
from ucphrase_index._execution.spill_file import SpillHandle
from ucphrase_index._vocabulary.entries import SortKeys, Totals, Weights
from ucphrase_index._vocabulary.gathering import SpilledTally
from ucphrase_index._vocabulary.tally import Tally

Tallies = list[SpilledTally]

HELD = 80_000  # Rows.
PAGE = 2500  # Phrases.
_MOST_RANGES, _SAMPLED_TALLIES, _SAMPLED_ROWS = 256, 6, 2000
# A worker has several tasks in hand. These wait for no server, so together they only take memory.
_IN_TURN = threading.Lock()


class Page(NamedTuple):
    totals: SpillHandle[Totals]
    sort_keys: SpillHandle[SortKeys]
    size: int


def merged(
    scheduler: Scheduler, tallies: Tallies, min_docs: int, weights: SpillHandle[Weights], page: int
) -> list[Page]:
    """Each phrase once, in their order. Raises `StoppedError` if the job is stopped."""
    orders = (
        ScheduledTask(partial(_add_up, number, own, min_docs, weights, page))
        for number, own in enumerate(_ranges(scheduler, tallies))
    )
    done = dict(scheduler.run(orders))
    if scheduler.control.stop.is_set():
        raise StoppedError
    return [own for number in sorted(done) for own in done[number]]


def _ranges(scheduler: Scheduler, tallies: Tallies) -> list[Tallies]:
    rows = sum(own.rows for own in tallies)
    if rows <= HELD:
        return [tallies] if rows else []
    cuts = scheduler.executor.run_beside_spill(
        partial(_cuts, tallies[:: -(-len(tallies) // _SAMPLED_TALLIES)], rows)
    )
    piles: list[Tallies] = [[] for _ in range(len(cuts) + 1)]
    for parts in scheduler.run(
        ScheduledTask(partial(_cut, own, cuts)) for own in _handfuls(tallies)
    ):
        for own, part in zip(piles, parts, strict=True):
            own += [part] if part.rows else []
    # Phrases that all begin with the same long run of letters cannot be cut.
    is_stuck = any(sum(part.rows for part in own) == rows for own in piles)
    return [tallies] if is_stuck else [part for own in piles for part in _ranges(scheduler, own)]


def _handfuls(tallies: Tallies) -> Iterator[Tallies]:
    return batches(tallies, len(tallies), HELD, lambda own: own.rows)


def _cuts(sample: Tallies, rows: int, worker: WorkerContext) -> list[bytes]:
    phrases: list[bytes] = []
    for own in sample:
        openings = worker.spill.get(own.tally).openings()[:: 1 + own.rows // _SAMPLED_ROWS]
        phrases += (re.split(b"[\t\n]", opening)[0] for opening in openings.tolist())
    phrases.sort()
    count = min(_MOST_RANGES, 2 + int(1.2 * rows / HELD))
    return sorted({phrases[len(phrases) * n // count] for n in range(1, count) if phrases})


def _cut(tallies: Tallies, cuts: Sequence[bytes], worker: WorkerContext) -> Tallies:
    with _IN_TURN:
        return [SpilledTally.of(part, worker.spill) for part in _total(tallies, worker).cut(cuts)]


def _add_up(
    number: int,
    tallies: Tallies,
    min_docs: int,
    weights: SpillHandle[Weights],
    page: int,
    worker: WorkerContext,
) -> tuple[int, list[Page]]:
    spill = worker.spill
    with _IN_TURN:
        totals = Totals.of(_total(tallies, worker), min_docs, spill.get(weights))
    parts = (totals.select(np.array(own)) for own in batches(range(len(totals.sizes)), page))
    return number, [Page(spill.put(p), spill.put(p.sort_keys()), len(p.sizes)) for p in parts]


def _total(tallies: Tallies, worker: WorkerContext) -> Tally:
    return Tally.total([worker.spill.get(own.tally) for own in tallies])
