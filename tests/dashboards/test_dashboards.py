"""No Kibana runs here, so all else is checked: structure, references, fields, clicks, charts."""

import copy
import json
from pathlib import Path

import pytest

from tests.dashboards.viewer import Viewer, drawn, parts, unpacked
from tests.dated import dated_corpus
from tests.support import DATA, run
from ucphrase_index._stores.base import replace_table

EXPORTS = DATA.parent / "reference/saved-objects"
# Keys that no export has, and that were read in the products' source instead.
FROM_THE_SOURCE = {
    "oneClickFilter",
    "hidden",
    "sortField",
    "showArrayValues",
    "lookupEntries",
    "key",
}
ADD_FILTER = {"kibana": "kibanaAddFilter(", "opensearch": "opensearchDashboardsAddFilter("}
NOTHING_MATCHES = "No dated document matches in this time range."


def written(place, product):
    run("dashboards", place.name, "--out", "out.ndjson", "--product", product, *place.flags)
    return [json.loads(line) for line in Path("out.ndjson").read_text().splitlines()]


def test_every_click_filters_every_panel_and_every_chart_draws(cluster):
    documents = dated_corpus()
    documents["2019-1"]["date"] = "9999-12-31"
    for source in documents.values():
        source["abstract"] = source["abstract"].replace("quantum sensors", "NASA sensors")
    documents["undated"] = {"title": "Sea ice", "abstract": "We study NASA sensors."}
    cluster.add(documents)
    cluster.enrich(date_field="date")
    cluster.add({"late": {"title": "Sea ice"}})
    trends = cluster.index.trends()
    # The last release's table had no `change`, so the command must rebuild it.
    tables, name = cluster.store.tables, f"ucphrase-trends-{cluster.name}"
    rows = [{k: v for k, v in row.items() if k != "change"} for row in tables.rows(name)]
    replace_table(tables, name, "trends", rows)
    replies = {}
    for product in ADD_FILTER:
        viewer = Viewer(cluster.server, written(cluster, product), replies)
        check_structure(cluster.server, viewer.objects)
        if EXPORTS.is_dir():
            check_keys(viewer.objects, product)
        check_figures(viewer, trends)
        check_clicks(viewer, product)
    check_time_picker(viewer)


def check_structure(server, objects):
    saved = {(item["type"], item["id"]): item for item in objects}
    assert len(saved) == len(objects)
    for item in objects:
        assert len({r["name"] for r in item["references"]}) == len(item["references"])
        references = {
            r["name"].rpartition(":")[2]: saved[r["type"], r["id"]] for r in item["references"]
        }
        assert {v for part in parts(item) for k, v in part.items() if k.endswith("RefName")} <= set(
            references
        )
        for owner in item["attributes"].get("panelsJSON", [item]):
            views = [
                r["id"]
                for part in parts(owner)
                for r in part.get("references", ())
                if r["type"] == "index-pattern"
            ]
            names = {
                part.get(key)
                for part in parts(owner)
                for key in ("field", "sourceField", "fieldName")
            }
            for field in names - {None, "___records___"} if views else ():
                index = saved["index-pattern", views[0]]["attributes"]["title"]
                found = server(
                    "POST", f"/{index}/_search", {"aggs": {"a": {"terms": {"field": field}}}}
                )
                assert found["aggregations"]["a"]["buckets"], field
    cells = [
        (x, y)
        for grid in (panel["gridData"] for panel in objects[-1]["attributes"]["panelsJSON"])
        for x in range(grid["x"], grid["x"] + grid["w"])
        for y in range(grid["y"], grid["y"] + grid["h"])
    ]
    assert len(set(cells)) == len(cells) == 48 * (1 + max(y for _, y in cells))


def check_keys(objects, product):
    """No key is used that the real exports lack."""

    def keys(items):
        return {key for part in parts(items) for key in part}

    def exported(pattern):
        lines = (line for path in EXPORTS.glob(pattern) for line in path.read_text().splitlines())
        return unpacked(list(lines))

    ours = copy.deepcopy(objects)
    for part in parts(ours):
        part.pop("spec", None)
        # These objects are keyed by names of our choosing.
        for name in ("layers", "columns", "fieldFormatMap", "panelsJSON"):
            if isinstance(part.get(name), dict):
                part[name] = list(part[name].values())
    assert keys(ours) - keys(exported("*.ndjson")) <= FROM_THE_SOURCE
    real = exported("kibana*" if product == "kibana" else "osd*")
    assert set(ours[-1]) <= set(next(item for item in real if item.get("type") == "dashboard"))


def check_figures(viewer, trends):
    texts, _ = drawn(viewer.show("emerging"))
    for trend in trends:
        figures = "{earlier_docs} → {recent_docs}, {change}".format_map(trend)
        assert {trend["label"], figures} <= set(texts)
    if "pick" in viewer.panels:
        assert [(row.label, row.figures[1:]) for row in viewer.show("pick")] == [
            (t["label"], [t["recent_docs"], t["earlier_docs"], t["change"]]) for t in trends
        ]
    assert "NASA sensors" in drawn(viewer.show("chosen"))[0]
    assert {row.label: row.figures for row in viewer.show("coverage")} == {
        "Enriched, dated": [455],
        "Enriched, undated": [2],
        "Not enriched yet": [1],
    }
    assert viewer.show("matching") == 458
    # 50 dated documents are about the topic, and one undated one.
    counts = [{r.label: r.figures for r in viewer.show(k)} for k in ("keyphrases", "in-range")]
    assert [count["NASA sensors"] for count in counts] == [[51], [50]]


def check_clicks(viewer, product):
    """Applies each filter that a click can add to each panel."""
    unfiltered = {key: viewer.show(key) for key in viewer.panels}
    of_whole_collection = {"emerging", "fading", "pick", "chosen"}
    clicks = {}  # Each filter as JSON, with the number of documents that its row promised.
    for key, shown in unfiltered.items():
        if key in ("emerging", "fading"):
            assert ADD_FILTER[product] in json.dumps(shown["signals"])
            texts, arguments = drawn(shown)
            assert arguments
            for query, index, label in arguments:
                assert (index, label in texts) == (viewer.objects[0]["attributes"]["title"], True)
                clicks[json.dumps(query)] = None
        elif isinstance(shown, list):
            assert shown, key
            for row in shown:
                promised = None if key in ("pick", "in-range") else row.figures[0]
                clicks.setdefault(json.dumps(row.click), promised)
    assert any("ucphrase.areas" in click for click in clicks)
    for click, promised in clicks.items():
        filtered = {key: viewer.show(key, [json.loads(click)]) for key in viewer.panels}
        total = filtered["matching"]
        assert 0 < total < unfiltered["matching"]
        assert promised in (None, total), click
        for key in of_whole_collection & set(filtered):
            assert answers(filtered[key]) == answers(unfiltered[key]), (click, key)
        coverage = {row.label: row.figures[0] for row in filtered["coverage"]}
        assert sum(coverage.values()) == total
        charted = answers(filtered["selection"])[0]["matching"]["doc_count"]
        assert charted == coverage["Enriched, dated"]
        for key in ("areas", "keyphrases"):
            assert bool(filtered[key]) == (coverage["Not enriched yet"] < total), (click, key)
            assert all(row.figures[0] <= total for row in filtered[key])
        assert bool(filtered["in-range"]) == bool(charted)


def answers(shown):
    """A table's rows, or what the server sent to a chart."""
    if isinstance(shown, list):
        return shown
    replies = [data["values"] for data in shown["data"] if "format" in data]
    return [reply.get("aggregations", reply["hits"]) for reply in replies]


def check_time_picker(viewer):
    def ticks(key, **context):
        return [text for text in drawn(viewer.show(key, **context))[0] if text[:1].isdigit()]

    floppy = [{"match_phrase": {"ucphrase.phrases": "floppy disk"}}]
    shown = ticks("selection", filters=floppy)
    assert "50%" in shown
    assert [text for text in shown if "%" not in text] == list(map(str, range(2019, 2025)))
    lately = {"gte": "2022-01-01T00:00:00.000Z", "lte": "2023-12-31T23:59:59.999Z"}
    for key in ("chosen", "selection"):
        assert [text for text in ticks(key, time=lately) if "%" not in text] == ["2022", "2023"]
    assert drawn(viewer.show("selection", floppy, lately))[0] == [NOTHING_MATCHES]
    labels = [
        {row.label for row in viewer.show(k, time=lately)} for k in ("keyphrases", "in-range")
    ]
    assert labels[0] - labels[1] == {"floppy disks"}


@pytest.mark.long
def test_types_odd_field_names_nanoseconds_and_an_empty_chart(elastic, type_model):
    date = "day (of 'issue')"
    documents = {
        key: {"abstract": source["abstract"], date: source["date"]}
        for key, source in dated_corpus().items()
        if "floppy" not in source["abstract"]
    }
    documents["2019-0"]["abstract"] += " It was done by sampling last year."
    elastic.create(mappings={"properties": {date: {"type": "date_nanos"}}})
    elastic.add(documents)
    elastic.enrich(fields="abstract", date_field=date, types=type_model)
    replies = {}
    for product in ADD_FILTER:
        viewer = Viewer(elastic.server, written(elastic, product), replies)
        check_structure(elastic.server, viewer.objects)
        assert "ucphrase.types.method__new_" in json.dumps(viewer.objects)
        for key in (key for key in viewer.panels if key.startswith("type-")):
            for row in viewer.show(key):
                assert [viewer.show("matching", [row.click])] == row.figures
        coverage = {row.label: row.figures for row in viewer.show("coverage")}
        assert coverage["Enriched, dated"] == [len(documents)]
    assert drawn(viewer.show("fading")) == (["No phrase is clearly fading."], [])

    # OpenSearch Dashboards needs each pattern's fields, and nanoseconds need a later first day.
    *patterns, trends = (item for item in viewer.objects if item["type"] == "index-pattern")
    for pattern in (*patterns, trends):
        fields = {field["name"]: field for field in pattern["attributes"]["fields"]}
        facet = fields["ucphrase.phrases"]
        assert (facet["type"], facet["aggregatable"]) == ("string", True)
    assert fields["score"]["type"] == "number"
    time = {"gte": viewer.objects[-1]["attributes"]["timeFrom"]}
    assert answers(viewer.show("selection", time=time))[0]["matching"]["doc_count"] == len(
        documents
    )
