"""A stand-in for the dashboard's page: each panel's request, its rows, and the filters of clicks.

It follows the source of Kibana and OpenSearch Dashboards, for the attributes that we write.
"""

import copy
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import vl_convert

ALL_TIME = {"gte": "1000-01-01T00:00:00.000Z", "lte": "now+10y"}


class Row(NamedTuple):
    label: str
    figures: list
    click: dict  # The filter that a click on the row adds.


def unpacked(value):
    """With the JSON inside its strings parsed."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        return {key: unpacked(item) for key, item in value.items()}
    return list(map(unpacked, value)) if isinstance(value, list) else value


def parts(value):
    if isinstance(value, dict):
        yield value
    for item in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from parts(item)


class Viewer:
    def __init__(self, server, objects, replies):
        """`replies` keeps the server's answers, since many requests are the same."""
        self.server, self.objects, self.replies = server, unpacked(objects), replies
        self.saved = {item["id"]: item for item in self.objects}
        dashboard = self.objects[-1]
        linked = {r["name"].rpartition(":")[2]: r["id"] for r in dashboard["references"]}
        self.panels = {}
        for panel in dashboard["attributes"]["panelsJSON"]:
            if "panelRefName" in panel:
                item = self.saved[linked[panel["panelRefName"]]]
                content = item["attributes"] | {"references": item["references"]}
            else:
                content = panel["embeddableConfig"]["attributes"]
            self.panels[panel["panelIndex"]] = content
        self.panels.pop("controls", None)

    def show(self, key, filters=(), time=ALL_TIME):
        """A table's rows, the number of matching documents, or a chart's spec with its data."""
        panel = self.panels[key]
        if spec := copy.deepcopy(_spec(panel)):
            return self._with_data(spec, filters, time)
        view = self.saved[panel["references"][0]["id"]]["attributes"]
        if "state" in panel:
            (layer,) = panel["state"]["datasourceStates"]["formBased"]["layers"].values()
            assert not panel["state"]["query"]["query"]
            filters = () if layer["ignoreGlobalFilters"] else filters
        if field := view.get("timeFieldName"):
            filters = [*filters, {"range": {field: time}}]
        body = {"size": 0, "query": {"bool": {"filter": list(filters)}}, "track_total_hits": True}
        if "columns" in panel:
            return self._search(view["title"], body)["hits"]["total"]["value"]
        buckets, metrics = _lens_aggs(panel, layer) if "state" in panel else _classic_aggs(panel)
        aggs = {name: agg for name, agg in metrics.items() if agg}
        for bucket in reversed(buckets):
            aggs = {"rows": bucket | {"aggs": aggs}}
        found = [self._search(view["title"], body | {"aggs": aggs})["aggregations"]]
        for _ in buckets:
            found = [row for outer in found for row in _buckets(outer["rows"]["buckets"])]
        return [_row(row, buckets[-1], metrics, view) for row in found]

    def _with_data(self, spec, filters, time):
        for part in parts(spec):
            if part.pop("%timefilter%", None):
                part |= time | {"format": "strict_date_optional_time"}
        for data in spec["data"]:
            if url := data.pop("url", None):
                if url.get("%context%"):
                    assert "query" not in url["body"]
                    url["body"]["query"] = {"bool": {"filter": list(filters)}}
                data["values"] = self._search(url["index"], url["body"])
        return spec | {"width": 520, "height": 360, "autosize": "fit"}

    def _search(self, index, body):
        request = json.dumps([index, body], sort_keys=True)
        if request not in self.replies:
            self.replies[request] = self.server("POST", f"/{index}/_search", body)
        return self.replies[request]


def drawn(spec):
    """Draws a chart. Returns its texts, and the arguments that a click on each row passes on."""
    spec = copy.deepcopy(spec)
    handlers = [on for signal in spec["signals"] for on in signal.pop("on", ())]
    if folder := os.environ.get("UCPHRASE_TEST_PICTURES"):
        Path(folder, f"{len(os.listdir(folder))}.png").write_bytes(vl_convert.vega_to_png(spec))
    for handler in handlers:
        (mark,) = (m for m in spec["marks"] if handler["events"] == f"@{m.get('name')}:click")
        # The scene graph keeps lists but not objects, so the query comes back in pieces.
        arguments = f"[{handler['update'].partition('(')[2].removesuffix(')')}]"
        pieces = ("[0].multi_match.query", "[0].multi_match.fields", "[1]", "[2]")
        listed = ", ".join(arguments + piece for piece in pieces)
        mark["encode"]["update"]["description"] = {"signal": f"[{listed}]"}
    scene = vl_convert.vega_to_scenegraph(spec)
    assert None not in scene["origin"]  # A legend with no entry puts the whole chart out of sight.
    items = list(parts(scene))
    texts = [
        item["text"] for item in items if item.get("text", "").strip() and item.get("opacity", 1)
    ]
    rows = [item["description"] for item in items if isinstance(item.get("description"), list)]
    return texts, [({"multi_match": {"query": q, "fields": f}}, *rest) for q, f, *rest in rows]


def _spec(panel):
    return panel.get("visState", {}).get("params", {}).get("spec")


def _lens_aggs(panel, layer):
    buckets, metrics = [], {}
    columns = layer["columns"]
    for name in layer["columnOrder"]:
        column = columns[name]
        kind, params = column["operationType"], column.get("params")
        if kind == "filters":
            buckets.append(_filters_agg(params))
        elif kind == "terms":
            by = params["orderBy"]["columnId"]
            by = "_count" if columns[by]["operationType"] == "count" else by
            terms = {"field": column["sourceField"], "size": params["size"]}
            buckets.append({"terms": terms | {"order": {by: params["orderDirection"]}}})
        elif kind == "last_value":
            assert params["showArrayValues"]  # Without it, Lens sends `top_metrics`.
            hits = {"size": 1, "sort": [{params["sortField"]: "desc"}], "_source": False}
            metrics[name] = {"top_hits": hits | {"fields": [column["sourceField"]]}}
        else:
            metrics[name] = None if kind == "count" else {kind: {"field": column["sourceField"]}}
    shown = panel["state"]["visualization"]["columns"]
    assert [column["columnId"] for column in shown] == layer["columnOrder"]
    assert shown[len(buckets) - 1]["oneClickFilter"]
    return buckets, metrics


def _classic_aggs(panel):
    count, bucket = panel["visState"]["aggs"]
    params = bucket["params"]
    if bucket["type"] == "filters":
        return [_filters_agg(params)], {count["type"]: None}
    return [{"terms": {"field": params["field"], "size": params["size"]}}], {count["type"]: None}


def _filters_agg(params):
    assert {entry["input"]["language"] for entry in params["filters"]} == {"lucene"}
    queries = {
        f["label"]: {"query_string": {"query": f["input"]["query"]}} for f in params["filters"]
    }
    return {"filters": {"filters": queries}}


def _buckets(found):
    return found if isinstance(found, list) else [b | {"key": key} for key, b in found.items()]


def _value(metric):
    if "hits" in metric:
        ((value,),) = metric["hits"]["hits"][0]["fields"].values()
        return value
    return metric["value"]


def _row(bucket, agg, metrics, view):
    key = bucket["key"]
    figures = [_value(bucket[name]) if metrics[name] else bucket["doc_count"] for name in metrics]
    if "filters" in agg:
        return Row(key, figures, agg["filters"]["filters"][key])
    field = agg["terms"]["field"]
    entries = view["fieldFormatMap"].get(field, {}).get("params", {}).get("lookupEntries", ())
    label = next((entry["value"] for entry in entries if entry["key"] == key), key)
    return Row(label, figures, {"match_phrase": {field: key}})
