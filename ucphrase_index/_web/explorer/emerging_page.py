"""The page of emerging and fading phrases."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from ucphrase_index._base.options.reading import MAX_TRENDS, TrendOptions
from ucphrase_index._base.wording import for_command_line
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._trends.periods import (
    DAY,
    MONTH,
    WIDTHS,
    YEAR,
    Range,
    in_width,
    is_short,
    latest,
    ordered,
    suitable_width,
)
from ucphrase_index._trends.report import NoComparisonError, Report, find_trends, periods_of
from ucphrase_index._web.explorer.cache import ResultCache
from ucphrase_index._web.explorer.query import SearchQuery

_DEFAULT_ROWS = 40  # The rows that are listed until the reader clicks "Show all".


class EmergingParameters(BaseModel):
    q: str = ""
    start: str = ""
    end: str = ""
    fading: bool = False
    type: str = ""
    subjects: bool = False
    all: bool = False


def report_for(collection: Collection, cache: ResultCache, params: EmergingParameters) -> Report:
    """Returns the cached trends. The whole collection, not the query, sets the default period and
    the unit.
    """
    periods, months = _periods(collection, cache)
    start, end = ordered(params.start or params.end, params.end or params.start)
    recent = Range(start, end) if start else latest(periods)
    width = suitable_width(months, recent) if not is_short(months) else len(min(periods))
    options = TrendOptions(
        recent=str(recent),
        query=params.q.strip() or None,
        # One row past the first page shows whether there are more.
        top=MAX_TRENDS if params.all else _DEFAULT_ROWS + 1,
        fading=params.fading,
        type=params.type or None,
        facet="subjects" if params.subjects else None,
        unit=next(unit for unit in WIDTHS if WIDTHS[unit] == width),
    )
    return cache.get(collection, options, lambda: find_trends(collection, options, (), False))


def emerging_page(
    collection: Collection, cache: ResultCache, params: EmergingParameters
) -> dict[str, Any]:
    periods, months = _periods(collection, cache)
    values = {
        "params": params.model_copy(
            update={"type": params.type and collection.slug_of(params.type)}
        ),
        "choices": _choices(periods, months),
        "types": collection.types,
        "has_subjects": collection.has_subjects,
    }
    try:
        report = report_for(collection, cache, params)
    except NoComparisonError as error:  # Keep the picker, so that another period can be chosen.
        chosen = Range(params.start, params.end)
        return values | {"recent": chosen, "problem": for_command_line(str(error))}
    return values | {
        "recent": report.recent,
        "report": report,
        "trends": report.trends if params.all else report.trends[:_DEFAULT_ROWS],
        "subject": SearchQuery(params.q),
    }


def _periods(collection: Collection, cache: ResultCache) -> tuple[dict[str, int], dict[str, int]]:
    """Returns the document counts twice: in the unit that suits the collection, and by month."""
    return (
        cache.get(collection, "periods", lambda: periods_of(collection)),
        cache.get(collection, "months", lambda: periods_of(collection, unit="month")),
    )


def _choices(periods: Mapping[str, int], months: Mapping[str, int]) -> dict[str, list[str]]:
    """Returns the periods that the date pickers offer.

    If every date is in January, the dates are taken to be bare years, and no month is offered.
    """
    has_months = len(min(periods)) >= MONTH or any(not month.endswith("-01") for month in months)
    groups = {
        "Years": in_width(months, YEAR),
        "Months": months if has_months else {},
        "Days": periods if len(min(periods)) == DAY else {},
    }
    return {name: sorted(group, reverse=True) for name, group in groups.items() if group}
