"""A dashboard's panels and their layout, independent of how either product stores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ucphrase_index._base.dates import YEARS_AHEAD
from ucphrase_index._base.parallel import batches
from ucphrase_index._stores.base import mapping
from ucphrase_index._stores.bookkeeping import enriched_query


@dataclass(frozen=True)
class DashboardConfig:
    """What one index's dashboard shows."""

    name: str
    index: str  # The index that holds the enrichments.
    target: str
    fields: Sequence[str]
    date_field: str | None  # None unless the field is mapped as a date.
    unit: str  # The period of the charts over time, such as "year".
    trends: str | None  # The name of the trends table, if there is one.
    chosen: Sequence[str]  # The keys of the phrases to chart over time.
    types: Mapping[str, str] = field(default_factory=dict)  # The phrase types' names, by slug.
    first_day: str = "1000-01-01"  # Where the dashboard's time range begins.
    capabilities: Mapping[str, Any] = field(default_factory=dict)  # Each index's `_field_caps`.
    facet: str = "keyphrases"  # Or "topics".
    has_subjects: bool = False


class Chart(NamedTuple):
    spec: dict[str, Any]


class TermsTable(NamedTuple):
    """A table in which a click filters the dashboard."""

    view: str  # The data view: "documents" or "trends".
    field: str
    # Sort by the maximum of this field, or by document count if None.
    by_highest: str | None = None
    query: str = ""


class Panel(NamedTuple):
    key: str
    title: str
    width: int  # In columns, of 48.
    height: int
    content: Chart | TermsTable | None  # None means the table of matching documents.


def panels_for(config: DashboardConfig) -> list[Panel]:
    phrases = f"{config.target}.phrases"
    names = {
        "@index": config.index,
        "@trends": config.trends,
        "@date": config.date_field,
        "@unit": config.unit,
        "@phrases": phrases,
        "@dated": _dated(config),
        "@enriched": enriched_query(config.target),
        "@chosen": list(config.chosen),
    }

    def chart(name: str, direction: str = "") -> Chart:
        return Chart(_filled(mapping(f"dashboards/{name}"), names | {"@direction": direction}))

    panels, emerging_width = [], 0
    if config.trends:
        panels += [
            Panel("emerging", "Emerging now", 24, 18, chart("trend", "emerging")),
            Panel("fading", "Fading", 24, 18, chart("trend", "fading")),
        ]
    if config.date_field:
        if config.chosen:
            panels.append(
                Panel("chosen", "Share over time: chosen phrases", 24, 13, chart("chosen"))
            )
        title = "Share over time: what the filters match"
        panels.append(
            Panel("selection", title, 24 if config.chosen else 48, 13, chart("selection"))
        )
    if config.trends:
        emerging_width, terms = 12, TermsTable("trends", phrases, "score", "direction:emerging")
        panels.append(Panel("pick", "Emerging: click to filter", emerging_width, 22, terms))
    facet = TermsTable("documents", f"{config.target}.{config.facet}")
    return [
        *panels,
        Panel("keyphrases", f"Top {config.facet}: click to filter", 12, 22, facet),
        Panel("matching", "Matching documents", 36 - emerging_width, 22, None),
        *_subject_panels(config),
        *_type_panels(config),
        Panel("coverage", "Coverage", 48, 7, chart("coverage")),
    ]


def _dated(config: DashboardConfig) -> dict[str, Any]:
    """Returns a filter for the documents that trends count.

    The filter leaves out placeholder dates such as 9999-12-31, which would flatten a chart.
    """
    days = {"gte": config.first_day, "lt": f"now+{YEARS_AHEAD}y/y", "format": "strict_date"}
    enriched = enriched_query(config.target)
    return {"bool": {"filter": [enriched, {"range": {config.date_field: days}}]}}


def _subject_panels(config: DashboardConfig) -> Iterator[Panel]:
    if config.has_subjects:
        terms = TermsTable("documents", f"{config.target}.subjects")
        yield Panel("subjects", "Top subjects: click to filter", 48, 15, terms)


def _type_panels(config: DashboardConfig) -> Iterator[Panel]:
    """Yields a table for each phrase type, in rows that fill the dashboard's width."""
    for row in batches(enumerate(config.types.items()), 4):
        for number, (slug, name) in row:
            terms = TermsTable("documents", f"{config.target}.types.{slug}")
            yield Panel(f"type-{number}", f"{name}: click to filter", 48 // len(row), 15, terms)


def _filled(value: Any, names: Mapping[str, Any]) -> Any:
    """Fills in a chart template's placeholders, such as "@index".

    Only whole strings are replaced, so a user's name never becomes part of a Vega expression.
    """
    if isinstance(value, dict):
        return {key: _filled(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
