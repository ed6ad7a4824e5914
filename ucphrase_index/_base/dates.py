"""Parses dates in the many formats that people write."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, Literal

DateOrder = Literal["dmy", "mdy"]

YEARS_AHEAD = 2  # Dates from 1 January this many years ahead are placeholders. See `real_dates`.

_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ].*)?)?)?|(\d{4})(\d\d)(\d\d)(?:T.*)?"
)
_WITH_OFFSET = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d[\d:.,]*[+-]\d\d(?::?\d\d)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:[T ,].*)?")
_MONTH_NAME = re.compile(r"(?i)(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_SEASON = r"(?:spring|summer|autumn|fall|winter|spr|sum|fal|win)"
# PubMed gives an issue's span of months or days, as in "2016 Dec-2017 Jan".
_SPAN = re.compile(rf"(?i)(\d{{4}}) {_MONTH}(?: (\d\d?))? ?[-/\u2013] ?(?:\d{{4}} )?\w+(?: \d\d?)?")
_MONTH_ALONE = re.compile(rf"(?i)\d{{4}}[-/.]\d\d?|\d{{4}},? {_MONTH}|{_MONTH}[ ,-]+\d{{4}}")
# A cataloguer's "c1998.", "[ca. 1975?]" or "1990-1995", and a journal's "Summer 2017".
_YEAR_ALONE = re.compile(
    rf"""(?ix)[\[(]? (?:(?:c|ca\.?|circa|copyright|cop\.|p|©|℗|{_SEASON}(?:[-/]{_SEASON})?),?\ ?)?
    ([12]\d{{3}}) \?? [\])]? (?:,?\ {_SEASON}(?:[-/](?:\d{{4}}\ )?{_SEASON})?)?
    (?:\ ?[-/\u2013]\ ?(?:[12]\d{{3}})? | ,?\ [\[(]?(?:c|©|i\.e\.\ )\d{{4}})? [\])]? [.,;]?"""
)
_UNDATED = re.compile(
    r"(?i)[\[(]?(?:n\.? ?d|s\.? ?[ad]|o\.? ?j|n/?a|no date|undated|unknown|in press|forthcoming"
    r"|date of \w+ not identified|(?:ca?\.? ?)?[12]\d(?:\d[-ux?]|[-ux?]{2})\??)\.?[\])]?\.?"
)


class AmbiguousDateError(ValueError):
    """The day and the month could be either way round."""


def evident_order(value: Any) -> DateOrder | None:
    """Returns the order of day and month if only one is possible, as in 25/03/2020."""
    if isinstance(value, str) and (match := _YEAR_LAST.fullmatch(value.strip())):
        if int(match[1]) > 12:
            return "dmy"
        if int(match[3]) > 12:
            return "mdy"
    return None


def to_iso_date(value: Any, order: DateOrder | None = None) -> str:
    """Returns YYYY-MM-DD, or raises `ValueError`. A bare year or month gives its first day."""
    text = str(value).strip().replace(" @ ", " ")  # Kibana writes "Mar 1, 2020 @ 12:00".
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = match.groups()[:3] if match[1] else match.groups()[3:]
        return date(int(year), int(month or 1), int(day or 1)).isoformat()
    if re.fullmatch(r"-?\d{9,13}", text):
        seconds = int(text) / (1000 if len(text) > 10 else 1)
        return datetime.fromtimestamp(seconds, UTC).date().isoformat()
    if match := _YEAR_LAST.fullmatch(text):
        order = evident_order(text) or order or ("dmy" if match[2] == "." else None)
        if order is None and int(match[1]) != int(match[3]):
            raise AmbiguousDateError("the day and the month could be either way round")
        day, month = (match[3], match[1]) if order == "mdy" else (match[1], match[3])
        year = match[4] if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        return date(int(year), int(month), int(day)).isoformat()
    if period := _vague_period(text):
        return date.fromisoformat((period + "-01-01")[:10]).isoformat()
    if len(text) < 60 and _MONTH_NAME.search(text) and re.search(r"\d\d", text):
        from dateutil import parser

        try:
            parsed = parser.parse(text, default=datetime(1, 1, 1), ignoretz=True, dayfirst=True)
        except (ValueError, OverflowError):
            pass
        else:
            if parsed.year > 1:
                return parsed.date().isoformat()
    raise ValueError("it is not a date")


def to_iso_period(value: Any, order: DateOrder | None = None) -> str:
    """Like `to_iso_date`, but returns YYYY or YYYY-MM if `value` is no more precise."""
    text, day = str(value).strip(), to_iso_date(value, order)
    return day[:7] if _MONTH_ALONE.fullmatch(text) else day[: len(_vague_period(text) or day)]


def _vague_period(text: str) -> str | None:
    """Returns the year of "c1998" or "Summer 2017", or the start of "2016 Dec-2017 Jan"."""
    if match := _YEAR_ALONE.fullmatch(text):
        return match[1]
    if match := _SPAN.fullmatch(text):
        month = f"{match[1]}-{_MONTHS.index(match[2].lower()) + 1:02}"
        return f"{month}-{match[3]:0>2}" if match[3] else month
    return None


def says_undated(value: Any) -> bool:
    """Whether `value` says that the year is unknown, as "n.d." and "[19--]" do."""
    return isinstance(value, str) and bool(_UNDATED.fullmatch(value.strip()))


def from_date_parts(value: Any) -> str | None:
    """Reads a Crossref or CSL date: `{"date-parts": [[2020, 3]]}` gives "2020-03"."""
    match value:
        case {"date-parts": [[year, *rest], *_]} if year:
            return "-".join(f"{part!s:0>2}" for part in (year, *rest))
    return None


def first_date(values: list[Any]) -> str | None:
    """Returns the earliest of the values that parse. A time with a zone gives its UTC day."""
    dates = []
    for value in values:
        try:
            dates.append(to_iso_date(_in_utc(value)))
        except ValueError:
            continue
    return min(dates, default=None)


def _in_utc(value: Any) -> Any:
    """Converts a time with an offset to UTC, as a cluster does, so that both stores agree."""
    if isinstance(value, str) and _WITH_OFFSET.fullmatch(value):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(value).astimezone(UTC).isoformat()
    return value


def real_dates() -> tuple[str, str]:
    """Returns the first day that counts as a date, and the day after the last (next year's end).

    Databases write 0001-01-01 for "unknown", and 9999-12-31 or 2099-12-31 for "never".
    """
    return "0002-01-01", f"{date.today().year + YEARS_AHEAD}-01-01"


def is_real_date(day: str | None) -> bool:
    first, end = real_dates()
    return day is not None and first <= day < end
