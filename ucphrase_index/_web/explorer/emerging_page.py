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
    latest,
    ordered,
    suitable_width,
)
from ucphrase_index._trends.report import NoComparisonError, Report, find_trends, periods_of
from ucphrase_index._web.explorer.asking import Asked
from ucphrase_index._web.explorer.keeping import Kept

_LISTED = 40


class Question(BaseModel):
    q: str = ""
    start: str = ""
    end: str = ""
    fading: bool = False
    type: str = ""
    subjects: bool = False
    all: bool = False


def report_for(collection: Collection, kept: Kept, question: Question) -> Report:
    """The period and the unit follow from the whole collection, whatever the subject is."""
    periods, months = _periods(collection, kept)
    start, end = ordered(question.start or question.end, question.end or question.start)
    recent = Range(start, end) if start else latest(periods)
    width = suitable_width(months, recent)
    options = TrendOptions(
        recent=str(recent),
        query=question.q.strip() or None,
        top=MAX_TRENDS,
        fading=question.fading,
        type=question.type or None,
        facet="subjects" if question.subjects else None,
        unit=next(unit for unit in WIDTHS if WIDTHS[unit] == width),
    )
    return kept.get(collection, options, lambda: find_trends(collection, options, (), False))


def emerging_page(collection: Collection, kept: Kept, question: Question) -> dict[str, Any]:
    periods, months = _periods(collection, kept)
    values = {
        "question": question.model_copy(
            update={"type": question.type and collection.slug_of(question.type)}
        ),
        "choices": _choices(periods, months),
        "types": collection.types,
        "has_subjects": collection.has_subjects,
    }
    try:
        report = report_for(collection, kept, question)
    except NoComparisonError as error:  # Keep the picker, so that another period can be chosen.
        chosen = Range(question.start, question.end)
        return values | {"recent": chosen, "problem": for_command_line(str(error))}
    return values | {
        "recent": report.recent,
        "report": report,
        "trends": report.trends if question.all else report.trends[:_LISTED],
        "subject": Asked(question.q),
    }


def _periods(collection: Collection, kept: Kept) -> tuple[dict[str, int], dict[str, int]]:
    """In the collection's own unit, and in months."""
    return (
        kept.get(collection, "periods", lambda: periods_of(collection)),
        kept.get(collection, "months", lambda: periods_of(collection, unit="month")),
    )


def _choices(periods: Mapping[str, int], months: Mapping[str, int]) -> dict[str, list[str]]:
    """Dates that are all in January are bare years, and offer no months."""
    has_months = len(min(periods)) >= MONTH or any(not own.endswith("-01") for own in months)
    groups = {
        "Years": in_width(months, YEAR),
        "Months": months if has_months else {},
        "Days": periods if len(min(periods)) == DAY else {},
    }
    return {name: sorted(own, reverse=True) for name, own in groups.items() if own}
