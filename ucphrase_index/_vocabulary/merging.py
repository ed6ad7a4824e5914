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
from ucphrase_index._execution.context import Desk
from ucphrase_index._execution.scheduler import Dealer, Order, StoppedError
from ucphrase_index._execution.spill_file import Parcel
from ucphrase_index._vocabulary.entries import Standings, Totals, Weights
from ucphrase_index._vocabulary.gathering import Shelved
from ucphrase_index._vocabulary.tally import Tally

Pile = list[Shelved]

HELD = 80_000  # Rows.
PAGE = 2500  # Phrases.
_MOST_RANGES, _SAMPLED_TALLIES, _SAMPLED_ROWS = 256, 6, 2000
# A worker has several tasks in hand. These wait for no server, so together they only take memory.
_IN_TURN = threading.Lock()


class Page(NamedTuple):
    totals: Parcel[Totals]
    standings: Parcel[Standings]
    size: int


def merged(
    dealer: Dealer, pile: Pile, min_docs: int, weights: Parcel[Weights], page: int
) -> list[Page]:
    """Each phrase once, in their order. Raises `StoppedError` if the job is stopped."""
    orders = (
        Order(partial(_add_up, number, own, min_docs, weights, page))
        for number, own in enumerate(_ranges(dealer, pile))
    )
    done = dict(dealer.each(orders))
    if dealer.control.stop.is_set():
        raise StoppedError
    return [own for number in sorted(done) for own in done[number]]


def _ranges(dealer: Dealer, pile: Pile) -> list[Pile]:
    rows = sum(own.rows for own in pile)
    if rows <= HELD:
        return [pile] if rows else []
    cuts = dealer.crew.near_shelf(partial(_cuts, pile[:: -(-len(pile) // _SAMPLED_TALLIES)], rows))
    piles: list[Pile] = [[] for _ in range(len(cuts) + 1)]
    for parts in dealer.each(Order(partial(_cut, own, cuts)) for own in _handfuls(pile)):
        for own, part in zip(piles, parts, strict=True):
            own += [part] if part.rows else []
    # Phrases that all begin with the same long run of letters cannot be cut.
    is_stuck = any(sum(part.rows for part in own) == rows for own in piles)
    return [pile] if is_stuck else [part for own in piles for part in _ranges(dealer, own)]


def _handfuls(pile: Pile) -> Iterator[Pile]:
    return batches(pile, len(pile), HELD, lambda own: own.rows)


def _cuts(sample: Pile, rows: int, desk: Desk) -> list[bytes]:
    phrases: list[bytes] = []
    for own in sample:
        openings = desk.shelf.get(own.tally).openings()[:: 1 + own.rows // _SAMPLED_ROWS]
        phrases += (re.split(b"[\t\n]", opening)[0] for opening in openings.tolist())
    phrases.sort()
    count = min(_MOST_RANGES, 2 + int(1.2 * rows / HELD))
    return sorted({phrases[len(phrases) * n // count] for n in range(1, count) if phrases})


def _cut(pile: Pile, cuts: Sequence[bytes], desk: Desk) -> Pile:
    with _IN_TURN:
        return [Shelved.of(part, desk.shelf) for part in _total(pile, desk).cut(cuts)]


def _add_up(
    number: int, pile: Pile, min_docs: int, weights: Parcel[Weights], page: int, desk: Desk
) -> tuple[int, list[Page]]:
    shelf = desk.shelf
    with _IN_TURN:
        totals = Totals.of(_total(pile, desk), min_docs, shelf.get(weights))
    parts = (totals.select(np.array(own)) for own in batches(range(len(totals.sizes)), page))
    return number, [Page(shelf.put(p), shelf.put(p.standings()), len(p.sizes)) for p in parts]


def _total(pile: Pile, desk: Desk) -> Tally:
    return Tally.total([desk.shelf.get(own.tally) for own in pile])
