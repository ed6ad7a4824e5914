"""The tables and controls that filter a dashboard.

Kibana gets Lens tables and a control group. OpenSearch Dashboards gets classic visualizations.
"""

import json
from collections.abc import Mapping
from typing import Any

from ucphrase_index._dashboards.panels import TermsTable

_LAYER = "layer"
_TABLE_ROWS = 50
LENS_REFERENCE = f"indexpattern-datasource-layer-{_LAYER}"


def lens_table(terms: TermsTable, view: Mapping[str, str]) -> dict[str, Any]:
    order = {"orderBy": {"type": "column", "columnId": "measure"}, "orderDirection": "desc"}
    columns = {
        "phrase": {
            "label": "Phrase",
            "dataType": "string",
            "operationType": "terms",
            "sourceField": terms.field,
            "scale": "ordinal",
            "isBucketed": True,
            "customLabel": True,
            "params": {"size": _TABLE_ROWS, "otherBucket": False, "missingBucket": False, **order},
        },
        "measure": {
            "label": (terms.by_highest or "documents").title(),
            "dataType": "number",
            "operationType": "max" if terms.by_highest else "count",
            "sourceField": terms.by_highest or "___records___",
            "scale": "ratio",
            "isBucketed": False,
            "customLabel": True,
        },
    }
    layer = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}}
    shown = [{"columnId": "phrase", "oneClickFilter": True}, {"columnId": "measure"}]
    state = {
        "datasourceStates": {"formBased": {"layers": {_LAYER: layer}}},
        "visualization": {"layerId": _LAYER, "layerType": "data", "columns": shown},
        "query": {"query": terms.query, "language": "kuery"},
        "filters": [],
    }
    return {
        "title": "",
        "type": "lens",
        "visualizationType": "lnsDatatable",
        "references": [view],
        "state": state,
    }


def table_visualization(terms: TermsTable) -> dict[str, Any]:
    measure = (
        {"type": "max", "params": {"field": terms.by_highest}}
        if terms.by_highest
        else {"type": "count", "params": {}}
    )
    buckets = {
        "field": terms.field,
        "orderBy": "1",
        "order": "desc",
        "size": _TABLE_ROWS,
        "otherBucket": False,
        "missingBucket": False,
    }
    aggs = [
        {"id": "1", "enabled": True, "schema": "metric", **measure},
        {"id": "2", "enabled": True, "schema": "bucket", "type": "terms", "params": buckets},
    ]
    params = {
        "perPage": 15,
        "showPartialRows": False,
        "showMetricsAtAllLevels": False,
        "showTotal": False,
        "totalFunc": "sum",
        "percentageCol": "",
    }
    return {"type": "table", "aggs": aggs, "params": params}


def control_group(fields: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Returns Kibana's controls, and the names of the data view references that they need.

    `fields` maps each field to its control's title.
    """
    controls = {
        title: {
            "type": "optionsListControl",
            "order": order,
            "grow": True,
            "width": "medium",
            "explicitInput": {"id": title, "fieldName": field, "title": title, "enhancements": {}},
        }
        for order, (field, title) in enumerate(fields.items())
    }
    ignored = dict.fromkeys(
        ("ignoreFilters", "ignoreQuery", "ignoreTimerange", "ignoreValidations"), False
    )
    group = {
        "chainingSystem": "HIERARCHICAL",
        "controlStyle": "oneLine",
        "ignoreParentSettingsJSON": json.dumps(ignored),
        "panelsJSON": json.dumps(controls),
    }
    return group, [f"controlGroup_{key}:optionsListDataView" for key in controls]


def control_visualization(fields: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    names = [f"control_{number}_index_pattern" for number in range(len(fields))]
    options = {
        "type": "terms",
        "multiselect": True,
        "dynamicOptions": True,
        "size": 20,
        "order": "desc",
    }
    controls = [
        {
            "id": title,
            "fieldName": field,
            "parent": "",
            "label": title,
            "type": "list",
            "options": options,
            "indexPatternRefName": name,
        }
        for name, (field, title) in zip(names, fields.items(), strict=True)
    ]
    params = {
        "controls": controls,
        "updateFiltersOnChange": True,
        "useTimeFilter": False,
        "pinFilters": False,
    }
    return {"type": "input_control_vis", "aggs": [], "params": params}, names
