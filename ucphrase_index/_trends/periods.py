"""Periods: years, months and days, written as "2023", "2023-04" and "2023-04-17".

A period's width is the length of that string, and so identifies its unit.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from ucphrase_index._base.errors import UsageError

YEAR, MONTH, DAY = 4, 7, 10
WIDTHS = {"year": YEAR, "month": MONTH, "day": DAY}
_MIN_PERIODS = 4  # A series with fewer periods shows no trend, so a shorter unit is used.
# The last period counts as unfinished if it has under this share of the previous one's documents.
_MIN_LAST_PERIOD_RATIO = 0.5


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
        return first_day(self.first).isoformat()

    @property
    def end(self) -> str:
        """The day after the range's last day, as an exclusive bound."""
        day = first_day(self.last)
        if len(self.last) == DAY:
            return (day + timedelta(1)).isoformat()
        months = day.month - 1 + (12 if len(self.last) == YEAR else 1)
        return date(day.year + months // 12, months % 12 + 1, 1).isoformat()

    @property
    def before(self) -> str:
        """The period just before `first`: "2023-03" for a range that starts in "2023-04"."""
        return period_at(ordinal(self.first) - 1, len(self.first))

    def overlaps(self, period: str) -> bool:
        return self.start[: len(period)] <= period and first_day(period).isoformat() < self.end


def ordered(start: str, end: str) -> tuple[str, str]:
    """Returns a range's two ends, swapped if they were given in reverse. Either may be empty."""
    ranges = [Range.parse(period) for period in (start, end) if period]
    if any(parsed.first != parsed.last for parsed in ranges):
        raise UsageError("Give each end as one year, month or day, such as 2023-04.")
    return (end, start) if ranges[1:] and ranges[0].start >= ranges[1].end else (start, end)


def ordinal(period: str) -> int:
    """Returns the period's number. Consecutive periods of one unit have consecutive numbers."""
    day = first_day(period)
    return {YEAR: day.year, MONTH: 12 * day.year + day.month - 1}.get(len(period), day.toordinal())


def period_at(number: int, width: int) -> str:
    if width == DAY:
        return date.fromordinal(number).isoformat()
    return f"{number:04}" if width == YEAR else f"{number // 12:04}-{number % 12 + 1:02}"


def in_width(documents: Mapping[str, int], width: int) -> dict[str, int]:
    """Sums document counts into longer periods, such as months into years."""
    periods: dict[str, int] = {}
    for name, count in documents.items():
        periods[name[:width]] = periods.get(name[:width], 0) + count
    return periods


def is_short(dates: Mapping[str, int]) -> bool:
    """Whether the dates have too few years for a series."""
    return len(in_width(dates, YEAR)) < _MIN_PERIODS


def suitable_width(dates: Mapping[str, int], recent: Range | None) -> int:
    """Returns the longest unit that gives enough periods, but none finer than the dates are.

    `dates` counts documents by day if it `is_short`, and otherwise by day or by month. Enough years
    give the unit only if `recent`, when given, is in whole years too.
    """
    if not is_short(dates):
        in_years = not recent or len(recent.first + recent.last) == 2 * YEAR
        return YEAR if in_years or all(period[5:7] == "01" for period in dates) else MONTH
    if _are_bare(dates, YEAR):
        return YEAR
    return MONTH if len(in_width(dates, MONTH)) >= _MIN_PERIODS or _are_bare(dates, MONTH) else DAY


def _are_bare(days: Mapping[str, int], width: int) -> bool:
    """Whether the dates are bare years or bare months, which are stored as their first day.

    It takes most of the documents, or all of them if they are within one period.
    """
    first_days = sum(n for day, n in days.items() if day == first_day(day[:width]).isoformat())
    share = first_days / sum(days.values())
    return share == 1 or (share > 0.5 and len(in_width(days, width)) > 1)


def latest(documents: Mapping[str, int]) -> Range:
    """Returns the last period, together with the previous period if the last looks unfinished."""
    periods = sorted(documents)
    if (
        len(periods) > 2
        and documents[periods[-1]] < _MIN_LAST_PERIOD_RATIO * documents[periods[-2]]
    ):
        return Range(periods[-2], periods[-1])
    return Range(periods[-1], periods[-1])


def first_day(period: str) -> date:
    return date.fromisoformat((period + "-01-01")[:DAY])
