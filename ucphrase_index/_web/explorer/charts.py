"""The shapes of the charts. A period with no documents keeps its place, as a gap."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ucphrase_index._trends.periods import YEAR, Range, ordinal, period_at

_MOST_BARS = 60
_LEFT, _WIDTH, _BASE, _HEIGHT = 3, 114, 29, 26  # Of a sparkline.


class Bar(NamedTuple):
    name: str
    first: str  # These two are the periods that it covers.
    last: str
    documents: int
    value: float  # What its height shows.


def bars_of(documents: Mapping[str, int], totals: Mapping[str, int] | None = None) -> list[Bar]:
    """With `totals`, the heights are shares. Many years are shown as decades or centuries."""
    if not (periods := sorted(totals or documents)):
        return []
    width, low, high = len(periods[0]), ordinal(periods[0]), ordinal(periods[-1])
    steps = (1, 10, 100) if width == YEAR else (1,)
    step = next((own for own in steps if high - low < own * _MOST_BARS), steps[-1])
    counts, wholes = Counter[int](), Counter[int]()
    for period in periods:
        counts[ordinal(period) // step] += documents.get(period, 0)
        wholes[ordinal(period) // step] += totals[period] if totals else 0
    bars = []
    for place in range(low // step, high // step + 1):
        first, last = (period_at(max(1, n), width) for n in (place * step, place * step + step - 1))
        value = counts[place] / max(1, wholes[place])
        bars.append(Bar(first + "s" * (step > 1), first, last, counts[place], value))
    return bars


def sparkline(series: Sequence[Mapping[str, Any]], recent: str) -> dict[str, Any]:
    """Its unbroken runs of points, and where the recent period lies."""
    places = [ordinal(own["period"]) for own in series]
    most, step = max(own["share"] for own in series), _WIDTH / max(1, places[-1] - places[0])
    points = [
        (round(_LEFT + step * (place - places[0]), 1), _BASE - _HEIGHT * own["share"] / (most or 1))
        for place, own in zip(places, series, strict=True)
    ]
    runs = groupby(range(len(places)), lambda n: places[n] - n)
    chosen = Range.parse(recent)
    inside = [
        x for (x, _), own in zip(points, series, strict=True) if chosen.overlaps(own["period"])
    ]
    left = max(0, min(inside, default=0) - max(1, step / 2))
    right = min(_WIDTH + 2 * _LEFT, max(inside, default=0) + max(1, step / 2))
    return {
        "runs": [[(points[n][0], round(points[n][1], 1)) for n in run] for _, run in runs],
        "recent": (round(left, 1), round(right - left, 1)) if inside else None,
        "most": most,
    }
