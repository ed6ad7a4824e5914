"""Years, months and days, each named by the start of an ISO date."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from ucphrase_index._base.errors import UsageError

YEAR, MONTH, DAY = 4, 7, 10
WIDTHS = {"year": YEAR, "month": MONTH, "day": DAY}
_ENOUGH = 4  # Periods, for a series to show anything.
_UNFINISHED = 0.5


@dataclass(frozen=True)
class Range:
    """From the period `first` to the period `last`, both included."""

    first: str
    last: str

    @classmethod
    def parse(cls, text: str) -> "Range":
        first, dots, last = (part.strip() for part in text.partition(".."))
        found = cls(first, last if dots else first)
        try:
            is_iso = all(
                re.fullmatch(r"\d{4}(-\d\d){0,2}", p, re.ASCII) for p in (first, found.last)
            )
            if is_iso and found.start < found.end:
                return found
        except (ValueError, OverflowError):
            pass
        raise UsageError(
            f"'{text[:40]}' is not a period. Write 2023, 2023-04, or 2023-01..2023-06, "
            "earlier end first."
        )

    def __str__(self) -> str:
        return self.first if self.first == self.last else f"{self.first}..{self.last}"

    @property
    def start(self) -> str:
        return _first_day(self.first).isoformat()

    @property
    def end(self) -> str:
        """The day after its last."""
        day = _first_day(self.last)
        if len(self.last) == DAY:
            return (day + timedelta(1)).isoformat()
        months = day.month - 1 + (12 if len(self.last) == YEAR else 1)
        return date(day.year + months // 12, months % 12 + 1, 1).isoformat()

    @property
    def before(self) -> str:
        """The period that ends where this begins."""
        return period_at(ordinal(self.first) - 1, len(self.first))

    def overlaps(self, period: str) -> bool:
        return self.start[: len(period)] <= period and _first_day(period).isoformat() < self.end


def ordered(start: str, end: str) -> tuple[str, str]:
    """Two ends as a person chose them, turned round if they were the wrong way. One may be open."""
    ranges = [Range.parse(own) for own in (start, end) if own]
    if any(own.first != own.last for own in ranges):
        raise UsageError("Give each end as one year, month or day, such as 2023-04.")
    return (end, start) if ranges[1:] and ranges[0].start >= ranges[1].end else (start, end)


def ordinal(period: str) -> int:
    """Its number among the periods of its width."""
    day = _first_day(period)
    return {YEAR: day.year, MONTH: 12 * day.year + day.month - 1}.get(len(period), day.toordinal())


def period_at(number: int, width: int) -> str:
    if width == DAY:
        return date.fromordinal(number).isoformat()
    return f"{number:04}" if width == YEAR else f"{number // 12:04}-{number % 12 + 1:02}"


def in_width(documents: Mapping[str, int], width: int) -> dict[str, int]:
    """The same documents in longer periods."""
    periods: dict[str, int] = {}
    for name, count in documents.items():
        periods[name[:width]] = periods.get(name[:width], 0) + count
    return periods


def suitable_width(months: Mapping[str, int], recent: Range | None) -> int:
    """The longest unit that gives a few periods. A recent period in months asks for months."""
    if len(months) < _ENOUGH:
        return DAY
    in_years = len({month[:YEAR] for month in months}) >= _ENOUGH
    return (
        YEAR if in_years and (not recent or len(recent.first + recent.last) == 2 * YEAR) else MONTH
    )


def latest(documents: Mapping[str, int]) -> Range:
    """The last period. If it has barely begun, the one before goes with it."""
    periods = sorted(documents)
    if len(periods) > 2 and documents[periods[-1]] < _UNFINISHED * documents[periods[-2]]:
        return Range(periods[-2], periods[-1])
    return Range(periods[-1], periods[-1])


def _first_day(period: str) -> date:
    return date.fromisoformat((period + "-01-01")[:DAY])
