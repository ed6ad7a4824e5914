"""A dashboard as saved objects. Ids follow from the index's name, so an import can be repeated."""

import json
from collections.abc import Sequence
from typing import Any

from ucphrase_index._dashboards import filters
from ucphrase_index._dashboards.panels import Chart, DashboardConfig, Panel, TermsTable, panels_for
from ucphrase_index._dashboards.patterns import field_list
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
_GRID_COLUMNS = 48
_CONTROLS_HEIGHT = 6
_INDEX_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"

Reference = dict[str, str]


def saved_objects(config: DashboardConfig, product: str) -> list[dict[str, Any]]:
    """Returns the dashboard's saved objects, with the dashboard itself last."""
    return _Builder(config, product).build()


class _Builder:
    def __init__(self, config: DashboardConfig, product: str) -> None:
        self._config, self._product, self._is_kibana = config, product, product == "kibana"
        self._objects: list[dict[str, Any]] = []
        self._panels: list[dict[str, Any]] = []
        self._references: list[Reference] = []
        self._x = self._y = 0

    def build(self) -> list[dict[str, Any]]:
        config = self._config
        time_field = {"timeFieldName": config.date_field} if config.date_field else {}
        self._save("index-pattern", "documents", self._pattern(config.index) | time_field)
        if config.trends:
            self._save("index-pattern", "trends", self._pattern(config.trends))
        controls = self._controls()
        for panel in panels_for(config):
            self._place(panel, self._content(panel))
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
        self._save("dashboard", "dashboard", attributes | controls, self._references)
        return self._objects

    def _pattern(self, index: str) -> dict[str, str]:
        capabilities = self._config.capabilities.get(index)
        return {"title": index} | ({"fields": field_list(capabilities)} if capabilities else {})

    def _controls(self) -> dict[str, Any]:
        facets = ["phrases", self._config.facet]
        if self._config.has_subjects:
            facets.append("subjects")
        fields = {f"{self._config.target}.{name}": name.title() for name in facets}
        if self._is_kibana:
            group, names = filters.control_group(fields)
            self._references += [self._view("documents", name) for name in names]
            return {"controlGroupInput": group}
        state, names = filters.control_visualization(fields)
        panel = Panel("controls", "Choose phrases", _GRID_COLUMNS, _CONTROLS_HEIGHT, None)
        references = [self._view("documents", name) for name in names]
        self._place(panel, self._visualization(panel, state, _search_source(), references))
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
        if isinstance(content, TermsTable) and self._is_kibana:
            view = self._view(content.view, filters.LENS_REFERENCE)
            self._references.append(view | {"name": f"{panel.key}:{view['name']}"})
            return {
                "type": "lens",
                "embeddableConfig": {"attributes": filters.lens_table(content, view)},
            }
        if isinstance(content, TermsTable):
            references = [self._view(content.view, _INDEX_REFERENCE)]
            source = _search_source(content.query, indexRefName=_INDEX_REFERENCE)
            return self._visualization(
                panel, filters.table_visualization(content), source, references
            )
        attributes = {
            "title": self._title(panel),
            "description": "",
            "columns": [self._config.fields[0], f"{self._config.target}.{self._config.facet}"],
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
        name = f"panel_{panel.key if self._is_kibana else len(self._panels)}"
        full_name = f"{panel.key}:{name}" if self._is_kibana else name
        self._references.append({"type": kind, "id": self._id(panel.key), "name": full_name})
        extra = {"type": kind} if self._is_kibana else {"version": "2.0.0"}
        return {"embeddableConfig": {}, "panelRefName": name, **extra}

    def _place(self, panel: Panel, content: dict[str, Any]) -> None:
        grid = {"x": self._x, "y": self._y, "w": panel.width, "h": panel.height, "i": panel.key}
        self._panels.append(
            {"panelIndex": panel.key, "title": panel.title, "gridData": grid, **content}
        )
        self._x = (self._x + panel.width) % _GRID_COLUMNS
        self._y += 0 if self._x else panel.height

    def _save(
        self, kind: str, key: str, attributes: dict[str, Any], references: Sequence[Reference] = ()
    ) -> None:
        version = _MIGRATION_VERSIONS[self._product][kind]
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


def _search_source(query: str = "", **more: str) -> dict[str, str]:
    source = {"query": {"query": query, "language": "kuery"}, "filter": [], **more}
    return {"searchSourceJSON": json.dumps(source)}
