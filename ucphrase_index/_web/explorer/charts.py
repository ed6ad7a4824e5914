"""The geometry of bar charts and sparklines. A period with no documents is drawn as a gap."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ucphrase_index._trends.periods import MONTH, YEAR, Range, first_day, ordinal, period_at

_MAX_BARS = 60
# A sparkline's plot area, inside the 120 by 32 viewBox that parts.html gives it.
_SPARK_MARGIN = 3
_SPARK_WIDTH = 114
_SPARK_BASELINE = 29
_SPARK_HEIGHT = 26


class Bar(NamedTuple):
    name: str
    first: str  # The bar covers the periods from `first` to `last`.
    last: str
    documents: int
    value: float  # The bar's height: a number of documents, or a share of them.
    is_apart: bool = False  # Its documents have a vaguer date than the other bars, such as a year.


def bars_of(documents: Mapping[str, int], totals: Mapping[str, int] | None = None) -> list[Bar]:
    """Returns a bar for each period, or for each decade or century if the years are too many.

    With `totals`, which counts all documents by period, the heights are shares. A year among
    months, or a month among days, stands for the documents that have no more precise date.
    """
    width = max(map(len, totals or documents), default=0)
    periods = sorted(period for period in totals or documents if len(period) == width)
    bars = _consecutive_bars(periods, documents, totals) if periods else []
    for period in (totals or documents).keys() - periods:
        day, count = first_day(period).isoformat(), documents.get(period, 0)
        # The vague dates are indexed on 1 January, so the bar for January begins a day later.
        bars = [
            bar._replace(first=f"{bar.name}-02", last=f"{bar.name}-31")
            if bar.name == day[:MONTH]
            else bar
            for bar in bars
            if bar.name != day
        ]
        bars.append(Bar(period, day, day, count, count / (totals[period] if totals else 1), True))
    return sorted(bars, key=lambda bar: first_day(bar.first))


def _consecutive_bars(
    periods: Sequence[str], documents: Mapping[str, int], totals: Mapping[str, int] | None
) -> list[Bar]:
    width, low, high = len(periods[0]), ordinal(periods[0]), ordinal(periods[-1])
    steps = (1, 10, 100) if width == YEAR else (1,)
    step = next((size for size in steps if high - low < size * _MAX_BARS), steps[-1])
    counts, denominators = Counter[int](), Counter[int]()
    for period in periods:
        counts[ordinal(period) // step] += documents.get(period, 0)
        denominators[ordinal(period) // step] += totals[period] if totals else 0
    bars = []
    for place in range(low // step, high // step + 1):
        first, last = (period_at(max(1, n), width) for n in (place * step, place * step + step - 1))
        value = counts[place] / max(1, denominators[place])
        name = f"{first}s" if step > 1 else first
        bars.append(Bar(name, first, last, counts[place], value))
    return bars


def sparkline(series: Sequence[Mapping[str, Any]], recent: str) -> dict[str, Any]:
    """Returns the line's unbroken runs of points, and the x and width of the recent period."""
    places = [ordinal(point["period"]) for point in series]
    max_share, step = (
        max(point["share"] for point in series),
        _SPARK_WIDTH / max(1, places[-1] - places[0]),
    )
    points = [
        (
            round(_SPARK_MARGIN + step * (place - places[0]), 1),
            _SPARK_BASELINE - _SPARK_HEIGHT * point["share"] / (max_share or 1),
        )
        for place, point in zip(places, series, strict=True)
    ]
    runs = groupby(range(len(places)), lambda n: places[n] - n)
    recent_range = Range.parse(recent)
    inside = [
        x
        for (x, _), point in zip(points, series, strict=True)
        if recent_range.overlaps(point["period"])
    ]
    left = max(0, min(inside, default=0) - max(1, step / 2))
    right = min(_SPARK_WIDTH + 2 * _SPARK_MARGIN, max(inside, default=0) + max(1, step / 2))
    return {
        "runs": [[(points[n][0], round(points[n][1], 1)) for n in run] for _, run in runs],
        "recent": (round(left, 1), round(right - left, 1)) if inside else None,
        "max_share": max_share,
    }
