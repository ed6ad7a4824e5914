"""The Vega charts, filled in from the templates in `mappings/dashboards`.

Lens cannot draw these. It cuts periods in the browser's time zone, where `trends` uses UTC, and
cannot divide a filtered count by an unfiltered one. A Lens chart that ignores the dashboard's
filters also ignores its own, so it could not tell emerging phrases from fading ones.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ucphrase_index._base.dates import YEARS_AHEAD
from ucphrase_index._dashboards.config import DashboardConfig
from ucphrase_index._stores.base import mapping
from ucphrase_index._stores.bookkeeping import enriched_query

_PERIOD_FORMATS = {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d"}
# The arguments are the filter's query, its data view's title and its label. Vega cannot compute an
# object's key, so the query is a `multi_match`, which takes its field as a value.
_FILTER_ARGUMENTS = (
    "{multi_match: {query: datum.phrase, fields: [phraseField]}}, documentIndex, datum.label"
)


class Chart(NamedTuple):
    spec: dict[str, Any]


def chart(config: DashboardConfig, name: str, direction: str = "") -> Chart:
    """Returns the chart "trend" for a `direction`, or the line chart "chosen" or "selection"."""
    add_filter = "kibanaAddFilter" if config.is_kibana else "opensearchDashboardsAddFilter"
    labels = config.labels.get(config.path("phrases"), {})
    names = {
        "@index": config.index,
        "@trends": config.trends,
        "@direction": direction,
        "@date": config.date_field,
        "@unit": config.unit,
        "@periodFormat": _PERIOD_FORMATS[config.unit],
        "@phrases": config.path("phrases"),
        "@dated": _dated(config),
        "@chosen": list(config.chosen),
        "@labels": [{"phrase": key, "label": labels.get(key, key)} for key in config.chosen],
        "@addFilter": f"{add_filter}({_FILTER_ARGUMENTS})",
    }
    template = mapping(f"dashboards/{name}")
    if name != "trend":  # The line charts have their own data, and share the rest.
        template = mapping("dashboards/lines") | template
    return Chart(_filled(template, names))


def _dated(config: DashboardConfig) -> dict[str, Any]:
    """Returns a filter for the documents that trends count, within the time picker's range.

    The filter leaves out placeholder dates such as 9999-12-31, which would flatten a chart.
    """
    days = {"gte": config.first_day, "lt": f"now+{YEARS_AHEAD}y/y", "format": "strict_date"}
    ranges = [{"range": {config.date_field: bounds}} for bounds in (days, {"%timefilter%": True})]
    return {"bool": {"filter": [enriched_query(config.target), *ranges]}}


def _filled(value: Any, names: Mapping[str, Any]) -> Any:
    """Fills in a chart template's placeholders, such as "@index".

    Only whole strings are replaced, so a user's name never becomes part of a Vega expression.
    """
    if isinstance(value, dict):
        return {key: _filled(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
