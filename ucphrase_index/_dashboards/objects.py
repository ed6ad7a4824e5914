"""A dashboard as saved objects. Ids follow from the index's name, so an import can be repeated."""

import json
from collections.abc import Sequence
from typing import Any

from ucphrase_index._dashboards import controls, tables
from ucphrase_index._dashboards.charts import Chart
from ucphrase_index._dashboards.config import DashboardConfig
from ucphrase_index._dashboards.panels import (
    GRID_COLUMNS,
    Panel,
    QueryTable,
    Row,
    TermsTable,
    rows_for,
)
from ucphrase_index._dashboards.patterns import field_formats, field_list
from ucphrase_index._stores.base import OWN_PREFIX, slug

PRODUCTS = ("kibana", "opensearch")
# The saved-object versions written here. Each product migrates them on import.
_MIGRATION_VERSIONS = {
    "kibana": {
        "index-pattern": "8.0.0",
        "search": "8.0.0",
        "visualization": "8.5.0",
        "dashboard": "8.9.0",
    },
    "opensearch": {
        "index-pattern": "7.6.0",
        "search": "7.9.3",
        "visualization": "7.10.0",
        "dashboard": "7.9.3",
    },
}
_CONTROLS_HEIGHT = 6
_INDEX_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"

Reference = dict[str, str]


def saved_objects(config: DashboardConfig) -> list[dict[str, Any]]:
    """Returns the dashboard's saved objects, with the dashboard itself last."""
    return _Builder(config).build()


class _Builder:
    def __init__(self, config: DashboardConfig) -> None:
        self._config, self._is_kibana = config, config.is_kibana
        self._objects: list[dict[str, Any]] = []
        self._panels: list[dict[str, Any]] = []
        self._references: list[Reference] = []
        self._y = 0

    def build(self) -> list[dict[str, Any]]:
        config = self._config
        # A data view with a time field hides undated documents, so the main one has none.
        self._save_view("documents", config.index, config.name)
        if config.date_field:
            name = f"{config.name}, by date"
            self._save_view("dated", config.index, name, timeFieldName=config.date_field)
        if config.trends:
            self._save_view("trends", config.trends, config.trends)
        control_group = self._controls()
        for row in rows_for(config):
            self._place(row, [self._content(panel) for panel in row.panels])
        attributes = {
            "title": f"Phrases: {config.name}",
            "description": "Made by ucphrase-index. Save a copy before you change it.",
            "panelsJSON": json.dumps(self._panels),
            "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
            "kibanaSavedObjectMeta": _search_source(),
            "timeRestore": True,
            "timeFrom": f"{config.first_day}T00:00:00.000Z",
            "timeTo": "now+10y",
            "version": 1,
        }
        self._save("dashboard", "dashboard", attributes | control_group, self._references)
        return self._objects

    def _save_view(self, key: str, index: str, name: str, **more: str) -> None:
        config, phrases = self._config, self._config.path("phrases")
        labels = {phrases: config.labels.get(phrases, {})} if key == "trends" else config.labels
        attributes = {"title": index, "fieldFormatMap": field_formats(labels), **more}
        if self._is_kibana:
            attributes["name"] = name
        else:
            attributes["fields"] = field_list(config.capabilities[index])
        self._save("index-pattern", key, attributes)

    def _controls(self) -> dict[str, Any]:
        fields = controls.control_fields(self._config)
        if self._is_kibana:
            group, names = controls.control_group(fields)
            self._references += [self._view("documents", name) for name in names]
            return {"controlGroupInput": group}
        state, names = controls.control_visualization(fields)
        panel = Panel("controls", "Filters", None)
        references = [self._view("documents", name) for name in names]
        content = self._visualization(panel, state, _search_source(), references)
        self._place(Row(_CONTROLS_HEIGHT, [panel]), [content])
        return {}

    def _content(self, panel: Panel) -> dict[str, Any]:
        content = panel.content
        if isinstance(content, Chart):
            state = {
                "type": "vega",
                "aggs": [],
                "params": {"spec": json.dumps(content.spec, indent=2)},
            }
            return self._visualization(panel, state, _search_source(), [])
        if content is not None and self._is_kibana:
            view = self._view(content.view, tables.LENS_REFERENCE)
            self._references.append(view | {"name": f"{panel.key}:{view['name']}"})
            return {
                "type": "lens",
                "embeddableConfig": {"attributes": tables.lens_table(content, view)},
            }
        if isinstance(content, TermsTable | QueryTable):
            references = [self._view(content.view, _INDEX_REFERENCE)]
            source = _search_source(indexRefName=_INDEX_REFERENCE)
            return self._visualization(panel, tables.classic_table(content), source, references)
        attributes = {
            "title": self._title(panel),
            "description": "",
            "columns": [self._config.fields[0], self._config.path(self._config.facet)],
            "sort": [],
            "kibanaSavedObjectMeta": _search_source(indexRefName=_INDEX_REFERENCE),
        }
        self._save("search", panel.key, attributes, [self._view("documents", _INDEX_REFERENCE)])
        return self._linked(panel, "search")

    def _visualization(
        self,
        panel: Panel,
        state: dict[str, Any],
        source: dict[str, str],
        references: Sequence[Reference],
    ) -> dict[str, Any]:
        attributes = {
            "title": self._title(panel),
            "description": "",
            "visState": json.dumps({"title": self._title(panel), **state}),
            "uiStateJSON": "{}",
            "kibanaSavedObjectMeta": source,
            "version": 1,
        }
        self._save("visualization", panel.key, attributes, references)
        return self._linked(panel, "visualization")

    def _linked(self, panel: Panel, kind: str) -> dict[str, Any]:
        name = f"panel_{panel.key if self._is_kibana else len(self._references)}"
        full_name = f"{panel.key}:{name}" if self._is_kibana else name
        self._references.append({"type": kind, "id": self._id(panel.key), "name": full_name})
        extra = {"type": kind} if self._is_kibana else {"version": "2.0.0"}
        return {"embeddableConfig": {}, "panelRefName": name, **extra}

    def _place(self, row: Row, contents: Sequence[dict[str, Any]]) -> None:
        x, unit = 0, GRID_COLUMNS // sum(panel.weight for panel in row.panels)
        for panel, content in zip(row.panels, contents, strict=True):
            grid = {"x": x, "y": self._y, "w": unit * panel.weight, "h": row.height, "i": panel.key}
            self._panels.append(
                {"panelIndex": panel.key, "title": panel.title, "gridData": grid, **content}
            )
            x += unit * panel.weight
        self._y += row.height

    def _save(
        self, kind: str, key: str, attributes: dict[str, Any], references: Sequence[Reference] = ()
    ) -> None:
        version = _MIGRATION_VERSIONS[self._config.product][kind]
        version_fields: dict[str, Any] = {"migrationVersion": {kind: version}}
        if self._is_kibana:
            version_fields = {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": version}
        self._objects.append(
            {
                "type": kind,
                "id": self._id(key),
                "attributes": attributes,
                "references": list(references),
                **version_fields,
            }
        )

    def _view(self, key: str, name: str) -> Reference:
        return {"type": "index-pattern", "id": self._id(key), "name": name}

    def _id(self, key: str) -> str:
        return f"{OWN_PREFIX}{slug(self._config.name)}-{key}"

    def _title(self, panel: Panel) -> str:
        return f"{panel.title} ({self._config.name})"


def _search_source(**more: str) -> dict[str, str]:
    source = {"query": {"query": "", "language": "kuery"}, "filter": [], **more}
    return {"searchSourceJSON": json.dumps(source)}
