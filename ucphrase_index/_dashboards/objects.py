"""A dashboard as saved objects. Ids follow from the index's name, so an import can be repeated."""

import json
from collections.abc import Sequence
from typing import Any

from ucphrase_index._dashboards import filters
from ucphrase_index._dashboards.panels import Chart, Panel, Subject, Terms, panels_for
from ucphrase_index._dashboards.patterns import field_list
from ucphrase_index._stores.base import OWN_PREFIX, slug

PRODUCTS = ("kibana", "opensearch")
_STAMPS = {  # The formats written here. Each product migrates them to its own on import.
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
_GRID, _CONTROLS_HEIGHT = 48, 6
_INDEX_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"

Reference = dict[str, str]


def saved_objects(subject: Subject, product: str) -> list[dict[str, Any]]:
    """The dashboard is the last."""
    return _Builder(subject, product).build()


class _Builder:
    def __init__(self, subject: Subject, product: str) -> None:
        self._subject, self._product, self._is_kibana = subject, product, product == "kibana"
        self._objects: list[dict[str, Any]] = []
        self._panels: list[dict[str, Any]] = []
        self._references: list[Reference] = []
        self._x = self._y = 0

    def build(self) -> list[dict[str, Any]]:
        subject = self._subject
        time_field = {"timeFieldName": subject.date_field} if subject.date_field else {}
        self._save("index-pattern", "documents", self._pattern(subject.index) | time_field)
        if subject.trends:
            self._save("index-pattern", "trends", self._pattern(subject.trends))
        controls = self._controls()
        for panel in panels_for(subject):
            self._place(panel, self._content(panel))
        attributes = {
            "title": f"Phrases: {subject.name}",
            "description": "Made by ucphrase-index. Save a copy before you change it.",
            "panelsJSON": json.dumps(self._panels),
            "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
            "kibanaSavedObjectMeta": _search_source(),
            "timeRestore": True,
            "timeFrom": f"{subject.first_day}T00:00:00.000Z",
            "timeTo": "now+10y",
            "version": 1,
        }
        self._save("dashboard", "dashboard", attributes | controls, self._references)
        return self._objects

    def _pattern(self, index: str) -> dict[str, str]:
        capabilities = self._subject.capabilities.get(index)
        return {"title": index} | ({"fields": field_list(capabilities)} if capabilities else {})

    def _controls(self) -> dict[str, Any]:
        fields = {
            f"{self._subject.target}.{name}": name.title()
            for name in ("phrases", self._subject.facet, *["subjects"] * self._subject.has_subjects)
        }
        if self._is_kibana:
            group, names = filters.control_group(fields)
            self._references += [self._view("documents", name) for name in names]
            return {"controlGroupInput": group}
        state, names = filters.control_visualization(fields)
        panel = Panel("controls", "Choose phrases", _GRID, _CONTROLS_HEIGHT, None)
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
        if isinstance(content, Terms) and self._is_kibana:
            view = self._view(content.view, filters.LENS_REFERENCE)
            self._references.append(view | {"name": f"{panel.key}:{view['name']}"})
            return {
                "type": "lens",
                "embeddableConfig": {"attributes": filters.lens_table(content, view)},
            }
        if isinstance(content, Terms):
            references = [self._view(content.view, _INDEX_REFERENCE)]
            source = _search_source(content.query, indexRefName=_INDEX_REFERENCE)
            return self._visualization(
                panel, filters.table_visualization(content), source, references
            )
        attributes = {
            "title": self._title(panel),
            "description": "",
            "columns": [self._subject.fields[0], f"{self._subject.target}.{self._subject.facet}"],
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
        own = {"type": kind} if self._is_kibana else {"version": "2.0.0"}
        return {"embeddableConfig": {}, "panelRefName": name, **own}

    def _place(self, panel: Panel, content: dict[str, Any]) -> None:
        grid = {"x": self._x, "y": self._y, "w": panel.width, "h": panel.height, "i": panel.key}
        self._panels.append(
            {"panelIndex": panel.key, "title": panel.title, "gridData": grid, **content}
        )
        self._x = (self._x + panel.width) % _GRID
        self._y += 0 if self._x else panel.height

    def _save(
        self, kind: str, key: str, attributes: dict[str, Any], references: Sequence[Reference] = ()
    ) -> None:
        stamp = _STAMPS[self._product][kind]
        stamps: dict[str, Any] = {"migrationVersion": {kind: stamp}}
        if self._is_kibana:
            stamps = {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": stamp}
        self._objects.append(
            {
                "type": kind,
                "id": self._id(key),
                "attributes": attributes,
                "references": list(references),
                **stamps,
            }
        )

    def _view(self, key: str, name: str) -> Reference:
        return {"type": "index-pattern", "id": self._id(key), "name": name}

    def _id(self, key: str) -> str:
        return f"{OWN_PREFIX}{slug(self._subject.name)}-{key}"

    def _title(self, panel: Panel) -> str:
        return f"{panel.title} ({self._subject.name})"


def _search_source(query: str = "", **more: str) -> dict[str, str]:
    source = {"query": {"query": query, "language": "kuery"}, "filter": [], **more}
    return {"searchSourceJSON": json.dumps(source)}
