"""No Kibana runs here, so all else is checked: structure, references, fields, queries, charts."""

import email
import json
import os
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import vl_convert

from tests.dated import dated_corpus
from tests.support import DATA, corpus, run

EXPORTS = DATA.parent / "reference/saved-objects"


def written(place, product):
    run("dashboards", place.name, "--out", "out.ndjson", "--product", product, *place.flags)
    return [json.loads(line) for line in Path("out.ndjson").read_text().splitlines()]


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


def drawn(server, spec, query):
    """The chart as SVG, from the server's answer. `query` stands for the dashboard's filters."""
    url = spec["data"].pop("url")
    body = url["body"] | ({"query": query} if url.get("%context%") else {})
    spec["data"]["values"] = server("POST", f"/{url['index']}/_search", body)
    spec |= {"width": 520, "height": 260}
    if folder := os.environ.get("UCPHRASE_TEST_PICTURES"):
        Path(folder, f"{len(os.listdir(folder))}.png").write_bytes(
            vl_convert.vegalite_to_png(spec, vl_version="5.16")
        )
    return vl_convert.vegalite_to_svg(spec, vl_version="5.16")


def test_every_reference_field_and_query_holds_and_every_chart_draws(cluster, type_model):
    documents = dated_corpus()
    documents["2019-0"]["abstract"] += " It was done by sampling last year."
    documents["2019-1"]["date"] = "9999-12-31"
    cluster.add(documents)
    cluster.enrich(date_field="date", types=type_model)
    cluster.add({"late": {"title": "Sea ice"}})
    for product in ("kibana", "opensearch"):
        objects = unpacked(written(cluster, product))
        saved = {(item["type"], item["id"]): item for item in objects}
        assert len(saved) == len(objects)
        assert "ucphrase.types.method__new_" in json.dumps(objects)
        for item in objects:
            references = {
                r["name"].rpartition(":")[2]: saved[r["type"], r["id"]] for r in item["references"]
            }
            assert {
                v for part in parts(item) for k, v in part.items() if k.endswith("RefName")
            } <= set(references)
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
                    found = cluster.server(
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

    query = {"term": {"ucphrase.phrases": "floppy disk"}}
    charts = {
        item["id"].rpartition("-")[2]: drawn(cluster.server, spec, query)
        for item in objects
        if (spec := item["attributes"].get("visState", {}).get("params", {}).get("spec"))
    }
    expected = {
        "emerging": "quantum sensors",
        "fading": "floppy disks",
        "chosen": "lunar greenhouse",
        "selection": "50%",
        "coverage": ">456<",
    }
    assert {
        name: expected[name] in svg and not re.search("NaN|9999<", svg)
        for name, svg in charts.items()
    } == dict.fromkeys(expected, True)


@pytest.mark.skipif(not EXPORTS.is_dir(), reason=f"the real exports are not in {EXPORTS}")
@pytest.mark.parametrize(("product", "prefix"), [("kibana", "kibana"), ("opensearch", "osd")])
def test_no_key_is_used_that_the_real_exports_lack(elastic, product, prefix):
    def keys(objects):
        return {key for part in parts(unpacked(objects)) for key in part}

    def exported(pattern):
        return [
            json.loads(line)
            for path in EXPORTS.glob(pattern)
            for line in path.read_text().splitlines()
        ]

    elastic.add(dated_corpus())
    elastic.enrich(date_field="date")
    ours = written(elastic, product)
    for part in parts(ours := unpacked(ours)):
        part.pop("spec", None)
    real = exported("*.ndjson")
    own_names = {"layer", "phrase", "measure", "Phrases", "Topics", "oneClickFilter"}
    assert keys(ours) - own_names <= keys(real)
    assert set(ours[-1]) <= set(
        next(item for item in exported(f"{prefix}*") if item.get("type") == "dashboard")
    )


class Kibana(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        form = email.message_from_bytes(
            f"content-type: {self.headers['content-type']}\n\n".encode() + body
        )
        self.server.seen.append((self.path, self.headers, form.get_payload(0)))
        status, answer = self.server.answers.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


def test_the_import_request_and_its_failures_against_a_stand_in(elastic):
    elastic.add(
        {key: {"title": source["title"], "abstract": ""} for key, source in corpus(5).items()}
    )
    assert (
        "is not enriched yet"
        in run("dashboards", elastic.name, "--out", "x", *elastic.flags, code=1).stderr
    )
    elastic.enrich()
    with HTTPServer(("127.0.0.1", 0), Kibana) as kibana:
        refused = {
            "success": False,
            "errors": [{"type": "search", "id": "x", "error": {"type": "unknown"}}],
        }
        kibana.seen, kibana.answers = [], [(200, {"success": True}), (200, refused), (401, {})]
        threading.Thread(target=kibana.serve_forever, daemon=True).start()
        url = f"http://me:hunter2@127.0.0.1:{kibana.server_port}/base"
        command = (
            "dashboards",
            elastic.name,
            "--kibana",
            url,
            "--space",
            "library",
            "--product",
            "kibana",
            *elastic.flags,
        )
        results = [run(*command, code=code) for code in (0, 1, 1)]
        kibana.shutdown()
    assert "/base/s/library/app/dashboards" in results[0].stdout
    assert "--date-field" in results[0].stderr
    assert ("search x: unknown" in results[1].stderr, "credentials" in results[2].stderr) == (
        True,
        True,
    )
    assert not any("hunter2" in result.stdout + result.stderr for result in results)
    path, headers, file = kibana.seen[0]
    assert path == "/base/s/library/api/saved_objects/_import?overwrite=true"
    assert (headers["kbn-xsrf"], headers["authorization"][:6], file.get_filename()) == (
        "true",
        "Basic ",
        "dashboard.ndjson",
    )
    assert file.get_payload() == kibana.seen[1][2].get_payload()


def test_an_opensearch_pattern_lists_its_fields_and_the_range_suits_nanoseconds(elastic):
    elastic.create(mappings={"properties": {"date": {"type": "date_nanos"}}})
    elastic.add(dated_corpus())
    elastic.enrich(date_field="date")
    documents, trends, *_, dashboard = unpacked(written(elastic, "opensearch"))
    for pattern in (documents, trends):
        fields = {field["name"]: field for field in pattern["attributes"]["fields"]}
        facet = fields["ucphrase.phrases"]
        assert (facet["type"], facet["aggregatable"]) == ("string", True)
    assert fields["score"]["type"] == "number"
    since = {"query": {"range": {"date": {"gte": dashboard["attributes"]["timeFrom"]}}}}
    assert elastic.server("POST", f"/{elastic.name}/_count", since)["count"] == len(dated_corpus())
