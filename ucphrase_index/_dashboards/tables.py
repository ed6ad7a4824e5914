"""The tables in which a click filters the dashboard.

Kibana gets Lens tables. OpenSearch Dashboards has no Lens, and gets classic visualizations.
"""

from collections.abc import Mapping
from typing import Any

from ucphrase_index._dashboards.panels import QueryTable, Table, TermsTable, TrendTable

_LAYER = "layer"
LENS_REFERENCE = f"indexpattern-datasource-layer-{_LAYER}"
_TABLE_ROWS = 50
_EMERGING = "direction:emerging AND boilerplate:false"
_TREND_FIGURES = {
    "rank": "Rank",
    "recent_docs": "Recent documents",
    "earlier_docs": "Earlier documents",
}
_BY_FIRST_SEEN = {"sortField": "first_seen", "showArrayValues": True}
_HIDDEN_COLUMNS = ("direction", "rank")

Column = dict[str, Any]


def lens_table(table: Table, view: Mapping[str, str]) -> dict[str, Any]:
    columns = _lens_columns(table)
    layer = {
        "columns": columns,
        "columnOrder": list(columns),
        "incompleteColumns": {},
        "ignoreGlobalFilters": isinstance(table, TrendTable),
    }
    shown = [
        {"columnId": name, "hidden": name in _HIDDEN_COLUMNS, "oneClickFilter": name == "value"}
        for name in columns
    ]
    state = {
        "datasourceStates": {"formBased": {"layers": {_LAYER: layer}}},
        "visualization": {"layerId": _LAYER, "layerType": "data", "columns": shown},
        "query": {"query": "", "language": "kuery"},
        "filters": [],
    }
    return {
        "title": "",
        "type": "lens",
        "visualizationType": "lnsDatatable",
        "references": [view],
        "state": state,
    }


def _lens_columns(table: Table) -> dict[str, Column]:
    if isinstance(table, TrendTable):
        # `ignoreGlobalFilters` drops the panel's own query too, so a hidden column picks the rows.
        return {
            "direction": _bucket("Direction", "filters", _filters({"Emerging": _EMERGING})),
            "value": _terms("Phrase", table.field, "rank", "asc"),
            **{field: _metric(label, "max", field) for field, label in _TREND_FIGURES.items()},
            # Lens reads a text only as a "last value" by some date. Each phrase has just one row.
            "change": _metric("Change in share", "last_value", "change")
            | {"dataType": "string", "scale": "ordinal", "params": _BY_FIRST_SEEN},
        }
    value = (
        _terms(table.heading, table.field, "count", "desc")
        if isinstance(table, TermsTable)
        else _bucket("State", "filters", _filters(table.queries))
    )
    return {"value": value, "count": _metric(_count_heading(table), "count", "___records___")}


def _terms(label: str, field: str, order_by: str, direction: str) -> Column:
    params = {
        "size": _TABLE_ROWS,
        "otherBucket": False,
        "missingBucket": False,
        "orderBy": {"type": "column", "columnId": order_by},
        "orderDirection": direction,
    }
    return _bucket(label, "terms", params) | {"sourceField": field}


def _bucket(label: str, operation: str, params: Mapping[str, Any]) -> Column:
    return {
        "label": label,
        "customLabel": True,
        "operationType": operation,
        "dataType": "string",
        "scale": "ordinal",
        "isBucketed": True,
        "params": params,
    }


def _metric(label: str, operation: str, field: str) -> Column:
    return {
        "label": label,
        "customLabel": True,
        "operationType": operation,
        "sourceField": field,
        "dataType": "number",
        "scale": "ratio",
        "isBucketed": False,
    }


def _filters(queries: Mapping[str, str]) -> dict[str, Any]:
    return {
        "filters": [
            {"label": label, "input": {"query": query, "language": "lucene"}}
            for label, query in queries.items()
        ]
    }


def _count_heading(table: TermsTable | QueryTable) -> str:
    """A topic's documents are those about it, whereas `trends` counts all that use the phrase."""
    is_chosen = isinstance(table, TermsTable) and table.field.endswith((".topics", ".keyphrases"))
    return "Documents about it" if is_chosen else "Documents"


def classic_table(table: TermsTable | QueryTable) -> dict[str, Any]:
    if isinstance(table, TermsTable):
        kind, buckets = "terms", _classic_terms(table)
    else:
        kind, buckets = "filters", _filters(table.queries)
    count = {"customLabel": _count_heading(table)}
    aggs = [
        {"id": "1", "enabled": True, "schema": "metric", "type": "count", "params": count},
        {"id": "2", "enabled": True, "schema": "bucket", "type": kind, "params": buckets},
    ]
    params = {
        "perPage": 10,
        "showPartialRows": False,
        "showMetricsAtAllLevels": False,
        "showTotal": False,
        "totalFunc": "sum",
        "percentageCol": "",
    }
    return {"type": "table", "aggs": aggs, "params": params}


def _classic_terms(table: TermsTable) -> dict[str, Any]:
    return {
        "field": table.field,
        "customLabel": table.heading,
        "orderBy": "1",
        "order": "desc",
        "size": _TABLE_ROWS,
        "otherBucket": False,
        "missingBucket": False,
    }
