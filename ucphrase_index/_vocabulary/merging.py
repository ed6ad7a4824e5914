"""Adds up any number of tallies on all the workers, in bounded memory.

The tallies are cut into ranges of phrases, and those again, until a worker can hold one range.
"""

import math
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

MAX_ROWS_IN_MEMORY = 80_000
PAGE_PHRASES = 2500
_MAX_RANGES = 256
# The bounds of the ranges are chosen from a sample: a few tallies, and some rows of each.
_SAMPLED_TALLIES = 6
_SAMPLED_ROWS = 2000
# A worker runs several tasks at once. Merging tasks never wait for a server, so running them
# together would only take more memory.
_MERGE_LOCK = threading.Lock()


class Page(NamedTuple):
    totals: SpillHandle[Totals]
    sort_keys: SpillHandle[SortKeys]
    size: int


def merged(
    scheduler: Scheduler, tallies: Tallies, min_docs: int, weights: SpillHandle[Weights], page: int
) -> list[Page]:
    """Returns pages of totals, sorted by phrase. Raises `StoppedError` if the job is stopped."""
    tasks = (
        ScheduledTask(partial(_add_up, number, in_range, min_docs, weights, page))
        for number, in_range in enumerate(_ranges(scheduler, tallies))
    )
    done = dict(scheduler.run(tasks))
    if scheduler.control.stop.is_set():
        raise StoppedError
    return [result for number in sorted(done) for result in done[number]]


def _ranges(scheduler: Scheduler, tallies: Tallies) -> list[Tallies]:
    rows = sum(tally.rows for tally in tallies)
    if rows <= MAX_ROWS_IN_MEMORY:
        return [tallies] if rows else []
    sample = tallies[:: math.ceil(len(tallies) / _SAMPLED_TALLIES)]
    cuts = scheduler.executor.run_beside_spill(partial(_cuts, sample, rows))
    buckets: list[Tallies] = [[] for _ in range(len(cuts) + 1)]
    for parts in scheduler.run(
        ScheduledTask(partial(_cut, group, cuts)) for group in _memory_sized_groups(tallies)
    ):
        for bucket, part in zip(buckets, parts, strict=True):
            bucket += [part] if part.rows else []
    # Phrases that all begin with the same long run of letters cannot be cut.
    if any(sum(part.rows for part in bucket) == rows for bucket in buckets):
        return [tallies]
    return [part for bucket in buckets for part in _ranges(scheduler, bucket)]


def _memory_sized_groups(tallies: Tallies) -> Iterator[Tallies]:
    return batches(tallies, len(tallies), MAX_ROWS_IN_MEMORY, lambda tally: tally.rows)


def _cuts(sample: Tallies, rows: int, worker: WorkerContext) -> list[bytes]:
    phrases: list[bytes] = []
    for spilled in sample:
        prefixes = worker.spill.get(spilled.tally).prefixes()[:: 1 + spilled.rows // _SAMPLED_ROWS]
        phrases += (re.split(b"[\t\n]", prefix)[0] for prefix in prefixes.tolist())
    phrases.sort()
    count = min(_MAX_RANGES, 2 + int(1.2 * rows / MAX_ROWS_IN_MEMORY))
    return sorted({phrases[len(phrases) * n // count] for n in range(1, count) if phrases})


def _cut(tallies: Tallies, cuts: Sequence[bytes], worker: WorkerContext) -> Tallies:
    with _MERGE_LOCK:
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
    with _MERGE_LOCK:
        totals = Totals.of(_total(tallies, worker), min_docs, spill.get(weights))
    parts = (
        totals.select(np.array(numbers)) for numbers in batches(range(len(totals.sizes)), page)
    )
    return number, [Page(spill.put(p), spill.put(p.sort_keys()), len(p.sizes)) for p in parts]


def _total(tallies: Tallies, worker: WorkerContext) -> Tally:
    return Tally.total([worker.spill.get(spilled.tally) for spilled in tallies])
