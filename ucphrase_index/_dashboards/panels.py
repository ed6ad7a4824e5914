"""The panels and their places, apart from how either product stores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ucphrase_index._base.dates import YEARS_AHEAD
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import mapping
from ucphrase_index._stores.bookkeeping import enriched_query


@dataclass(frozen=True)
class Subject:
    """What a dashboard is about."""

    name: str
    index: str  # Where the enrichments are.
    target: str
    fields: Sequence[str]
    date_field: str | None  # Only if it is mapped as a date.
    unit: str
    trends: str | None
    chosen: Sequence[str]
    types: Mapping[str, str] = field(default_factory=dict)  # Their names, by slug.
    first_day: str = "1000-01-01"  # Where the dashboard's range of time begins.
    capabilities: Mapping[str, Any] = field(default_factory=dict)  # Each index's `_field_caps`.
    facet: str = "keyphrases"  # Or topics.
    has_subjects: bool = False


class Chart(NamedTuple):
    spec: dict[str, Any]


class Terms(NamedTuple):
    """A table in which a click filters the dashboard."""

    view: str
    field: str
    by_highest: str | None = None  # Otherwise by count.
    query: str = ""


class Panel(NamedTuple):
    key: str
    title: str
    width: int  # Of 48.
    height: int
    content: Chart | Terms | None  # None: the documents.


def panels_for(subject: Subject) -> list[Panel]:
    phrases = f"{subject.target}.phrases"
    names = {
        "@index": subject.index,
        "@trends": subject.trends,
        "@date": subject.date_field,
        "@unit": subject.unit,
        "@phrases": phrases,
        "@dated": _dated(subject),
        "@enriched": enriched_query(subject.target),
        "@chosen": list(subject.chosen),
    }

    def chart(name: str, direction: str = "") -> Chart:
        return Chart(_filled(mapping(f"dashboards/{name}"), names | {"@direction": direction}))

    panels, side = [], 0
    if subject.trends:
        panels += [
            Panel("emerging", "Emerging now", 24, 18, chart("trend", "emerging")),
            Panel("fading", "Fading", 24, 18, chart("trend", "fading")),
        ]
    if subject.date_field:
        if subject.chosen:
            panels.append(
                Panel("chosen", "Share over time: chosen phrases", 24, 13, chart("chosen"))
            )
        title = "Share over time: what the filters match"
        panels.append(
            Panel("selection", title, 24 if subject.chosen else 48, 13, chart("selection"))
        )
    if subject.trends:
        side, terms = 12, Terms("trends", phrases, "score", "direction:emerging")
        panels.append(Panel("pick", "Emerging: click to filter", side, 22, terms))
    facet = Terms("documents", f"{subject.target}.{subject.facet}")
    return [
        *panels,
        Panel("keyphrases", f"Top {subject.facet}: click to filter", 12, 22, facet),
        Panel("matching", "Matching documents", 36 - side, 22, None),
        *_subject_panels(subject),
        *_type_panels(subject),
        Panel("coverage", "Coverage", 48, 7, chart("coverage")),
    ]


def _dated(subject: Subject) -> dict[str, Any]:
    """The documents that trends count. A placeholder such as 9999-12-31 would flatten a chart."""
    days = {"gte": subject.first_day, "lt": f"now+{YEARS_AHEAD}y/y", "format": "strict_date"}
    enriched = enriched_query(subject.target)
    return {"bool": {"filter": [enriched, {"range": {subject.date_field: days}}]}}


def _subject_panels(subject: Subject) -> Iterator[Panel]:
    if subject.has_subjects:
        terms = Terms("documents", f"{subject.target}.subjects")
        yield Panel("subjects", "Top subjects: click to filter", 48, 15, terms)


def _type_panels(subject: Subject) -> Iterator[Panel]:
    """A table for each type, in rows that fill the width."""
    for row in batches(enumerate(subject.types.items()), 4):
        for number, (slug, name) in row:
            terms = Terms("documents", f"{subject.target}.types.{slug}")
            yield Panel(f"type-{number}", f"{name}: click to filter", 48 // len(row), 15, terms)


def _filled(value: Any, names: Mapping[str, Any]) -> Any:
    """Only whole values are replaced, so no name is ever read as an expression."""
    if isinstance(value, dict):
        return {key: _filled(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
