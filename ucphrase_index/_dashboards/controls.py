"""The drop-down lists above a dashboard.

Kibana gets a control group. OpenSearch Dashboards gets a classic visualization.
"""

import json
from collections.abc import Mapping
from typing import Any

from ucphrase_index._dashboards.config import DashboardConfig


def control_fields(config: DashboardConfig) -> dict[str, str]:
    """Returns each control's title, by its field.

    `phrases` has no control, since a list opens with the commonest values, such as "model".
    """
    offered = {
        "areas": config.has_areas,
        config.facet: True,
        "subjects": config.has_subjects,
        "keyphrases": True,
    }
    return {config.path(name): name.title() for name in offered if offered[name]}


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
