"""A dashboard's panels and their layout, independent of how either product stores them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ucphrase_index._base.dates import YEARS_AHEAD
from ucphrase_index._base.parallel import batches
from ucphrase_index._dashboards.charts import Chart, chart
from ucphrase_index._dashboards.config import DashboardConfig
from ucphrase_index._stores.bookkeeping import enriched_query

GRID_COLUMNS = 48
_TABLES_PER_ROW = 4


class TermsTable(NamedTuple):
    """A field's commonest values, with their numbers of documents."""

    field: str
    heading: str
    view: str = "documents"  # Or "dated", the data view that follows the time picker.


class QueryTable(NamedTuple):
    """The number of documents that each of some Lucene queries finds."""

    queries: Mapping[str, str]  # By label.
    view: str = "documents"


class TrendTable(NamedTuple):
    """The emerging phrases, with the figures that `trends` gives them."""

    field: str
    view: str = "trends"


Table = TermsTable | QueryTable | TrendTable


class Panel(NamedTuple):
    key: str
    title: str
    content: Chart | Table | None  # None means the table of matching documents.
    weight: int = 1  # The panels of a row share its width in proportion to their weights.


class Row(NamedTuple):
    height: int
    panels: Sequence[Panel]


def rows_for(config: DashboardConfig) -> list[Row]:
    matching = Panel("matching", "Matching documents, of any date or none", None, weight=3)
    rows = [
        Row(20, list(_trend_panels(config))),
        Row(13, list(_time_panels(config))),
        Row(18, list(_facet_panels(config))),
        Row(20, [matching, Panel("coverage", "Coverage", _coverage(config))]),
        *(Row(15, panels) for panels in batches(_assigned_panels(config), _TABLES_PER_ROW)),
    ]
    return [row for row in rows if row.panels]


def _trend_panels(config: DashboardConfig) -> Iterator[Panel]:
    if not config.trends:
        return
    yield Panel("emerging", "Emerging now: click to filter", chart(config, "trend", "emerging"))
    # Only Lens can ignore the dashboard's filters, which would find nothing in the trends index.
    if config.is_kibana:
        table = TrendTable(config.path("phrases"))
        yield Panel("pick", "Emerging in the whole collection: click to filter", table)
    yield Panel("fading", "Fading: click to filter", chart(config, "trend", "fading"))


def _time_panels(config: DashboardConfig) -> Iterator[Panel]:
    if not config.date_field:
        return
    if config.chosen:
        title = "Share over time: chosen phrases, in the whole collection"
        yield Panel("chosen", title, chart(config, "chosen"))
    yield Panel("selection", "Share over time: what the filters match", chart(config, "selection"))


def _facet_panels(config: DashboardConfig) -> Iterator[Panel]:
    if config.has_areas:
        areas = TermsTable(config.path("areas"), "Area")
        yield Panel("areas", "Areas, of any date or none: click to filter", areas)
    name = config.facet
    table = TermsTable(config.path(name), name.removesuffix("s").title())
    yield Panel("keyphrases", f"Top {name}, of any date or none: click to filter", table)
    if config.date_field:
        title = f"Top {name} in the time range: click to filter"
        yield Panel("in-range", title, table._replace(view="dated"))


def _assigned_panels(config: DashboardConfig) -> Iterator[Panel]:
    """Yields a table for the subject headings, and one for each phrase type."""
    if config.has_subjects:
        table = TermsTable(config.path("subjects"), "Subject")
        yield Panel("subjects", "Top subjects: click to filter", table)
    for number, (slug, name) in enumerate(config.types.items()):
        table = TermsTable(config.path(f"types.{slug}"), "Phrase")
        yield Panel(f"type-{number}", f"{name}: click to filter", table)


def _coverage(config: DashboardConfig) -> QueryTable:
    clauses = enriched_query(config.target)["bool"]["should"]
    enriched = " OR ".join(f"_exists_:{_escaped(c['exists']['field'])}" for c in clauses)
    queries = {"Enriched": enriched}
    if config.date_field:
        # The bounds leave out placeholders such as 0001-01-01 and 9999-12-31. They are relative to
        # now because a written date would have to be in the field's own format.
        start = "*" if config.in_nanoseconds else "now-2000y"
        dated = f"{_escaped(config.date_field)}:[{start} TO now+{YEARS_AHEAD}y/y}}"
        queries = {
            "Enriched, dated": f"({enriched}) AND {dated}",
            "Enriched, undated": f"({enriched}) AND NOT {dated}",
        }
    return QueryTable(queries | {"Not enriched yet": f"NOT ({enriched})"})


def _escaped(field: str) -> str:
    """Escapes a field's name for a Lucene query."""
    return re.sub(r"[^\w.]", r"\\\g<0>", field)
