"""The plugin, installed in real servers by their own installer, and the `pipeline` command."""

import json
import os
import re
import secrets
import shutil
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.clinical import clinical_corpus
from tests.multilingual import documents_in
from tests.servers.downloads import plugin_zip
from tests.servers.proxy import Proxy
from tests.servers.releases import RELEASES
from tests.servers.service import service_for, serving
from tests.support import FIELDS, Place, corpus, run, wait_for, without_enrichment
from ucphrase_index import StoreError
from ucphrase_index._ingest import setup as pipeline
from ucphrase_index._ingest.without_plugin import pipeline_around

ODD = {
    "title": "\U0001f9ea\U0001d6fc Tidal energy grows",
    "abstract": [
        'We map <i>urban heat</i> "islands".',
        None,
        7,
        {"b": "Sea ice \ud800", "a": "Coral reefs"},
    ],
    "abstract.note": "Rare books",
    "pages": [1, 2**40],
}
pytestmark = pytest.mark.every_server
first_server = pytest.mark.parametrize("site", ["elasticsearch-8"], indirect=True)


@pytest.fixture(params=RELEASES)
def site(request, start_server):
    server = start_server(request.param, with_plugin=True)
    with closing(Place(f"t{secrets.token_hex(5)}", server, None)) as place:
        yield place


def attach(site, fail_closed=None, check=True):
    return pipeline.set_up(site.store, site.name, FIELDS, True, fail_closed, check, print)


def default_pipeline(site):
    settings = site.server("GET", f"/{site.name}/_settings")[site.name]["settings"]
    return settings["index"].get("default_pipeline")


def own_pipelines(site):
    return [
        name for name in site.server.request("GET", "/_ingest/pipeline")[1] if site.name in name
    ]


def test_an_indexed_document_is_as_enrich_makes_it_and_an_outage_loses_nothing(site):
    documents = corpus(300) | {"odd": ODD, "empty": {"pages": 1}}
    documents |= {f"clinical-{id_}": source for id_, source in clinical_corpus(50).items()}
    documents |= documents_in("fr", 10)
    site.create(mappings={"dynamic": False, "properties": {"title": {"type": "text"}}})
    site.add(documents)
    site.enrich()
    enriched = site.sources()
    assert "breast cancer" in enriched["clinical-0"]["ucphrase"]["topics"]
    with service_for(site.server) as service:
        report = json.loads(
            run("pipeline", site.name, "--set-default", "--format", "json", *site.flags).stdout
        )
        assert report["default_for"] == [site.name]
        assert "solar panel" in report["simulated_keyphrases"]
        site.add(without_enrichment(enriched))
        assert site.sources() == enriched
        metrics = service.request("/metrics")[1]
        assert float(metrics.split('ucphrase_requests_total{status="200"} ')[1].split()[0]) < 40
        assert site.enrich().written == 0

        more = {f"more-{n}": source for n, source in corpus(1500, seed=1).items()}
        with ThreadPoolExecutor() as pool:
            loading = pool.submit(site.add, more)
            wait_for(lambda: "ucphrase_queued_documents 0.0" not in service.request("/metrics")[1])
            service.process.kill()
            loading.result()
    site.add({"1": enriched["1"] | {"title": "Edited"}})
    sources = site.sources()
    assert "ucphrase" not in sources["1"]
    untagged = {id_ for id_, source in sources.items() if "ucphrase" not in source}
    written = site.enrich().written
    # The index has more than doubled, so its terms are learnt again, and that changes some others.
    changed = {id_ for id_, source in site.sources().items() if source != sources[id_]}
    assert len(untagged) > 1 and untagged <= changed and written == len(changed) < len(sources)
    site.assert_enriched(
        without_enrichment(enriched) | more | {"1": documents["1"] | {"title": "Edited"}}
    )
    site.index.clean()
    assert (default_pipeline(site), own_pipelines(site)) == (None, [])


@first_server
@pytest.mark.long
def test_a_hung_service_costs_one_time_out_and_failing_closed_rejects(site):
    site.create()
    with service_for(site.server) as service:
        attach(site)
        service.process.send_signal(signal.SIGSTOP)
        documents = site.add(corpus(1000))
        site.add(documents)
        assert site.sources() == documents
        service.process.send_signal(signal.SIGCONT)
        wait_for(lambda: site.add({"0": documents["0"]}) and "ucphrase" in site.sources()["0"])
        for own in ({"mine": 1}, {}):
            site.add({"own": {"title": "Sea ice", "ucphrase": own}})
            assert site.sources()["own"]["ucphrase"] == own
        attach(site, fail_closed=True)
        assert attach(site)["fails"] == "closed"
    status, answer = site.server.request("PUT", f"/{site.name}/_doc/new", documents["0"])
    assert status >= 400
    assert "cannot use the service" in json.dumps(answer)


def test_a_default_pipeline_is_kept_and_restored(site):
    can_set = site.server.name == "opensearch-3"
    steps = [{"set": {"field": "title", "value": "Coral reefs"}}] * can_set
    site.server("PUT", f"/_ingest/pipeline/before-{site.name}", {"processors": steps})
    site.create(default_pipeline=f"before-{site.name}")
    attach(site, check=False)
    attach(site, check=False)
    assert default_pipeline(site) == f"ucphrase-{site.name}--after--before-{site.name}"
    if can_set:
        with service_for(site.server):
            attach(site)
            wait_for(lambda: site.add({"1": {}}) and "ucphrase" in site.sources()["1"])
        assert site.sources()["1"]["ucphrase"]["keyphrases"] == ["coral reef"]
    assert pipeline.remove(site.store, site.name)
    assert [default_pipeline(site)] == own_pipelines(site) == [f"before-{site.name}"]


@first_server
def test_the_check_says_what_is_missing_and_attaches_nothing(site):
    site.create()
    with pytest.raises(StoreError, match="Start `ucphrase-index serve`"):
        attach(site)
    with (
        serving("serve", "--port", site.server.service_port, "--workers", 1, token="another"),
        pytest.raises(StoreError, match="keystore"),
    ):
        attach(site)

    def without_plugin(exchange):
        if "_simulate" in exchange.path:
            return 400, {
                "error": {
                    "type": "parse_exception",
                    "reason": "No processor type exists with name [ucphrase]",
                }
            }
        return None

    with Proxy(site.server.url, without_plugin) as proxy:
        done = run("pipeline", site.name, "--url", proxy.url, code=1)
    assert "Build it with `ucphrase-index plugin`" in done.stderr
    assert (default_pipeline(site), own_pipelines(site)) == (None, [])


@first_server
def test_a_pipeline_cannot_name_another_address(site):
    step = {"ucphrase": {"fields": ["title"], "url": site.server.url}}
    status, answer = site.server.request(
        "PUT", f"/_ingest/pipeline/{site.name}", {"processors": [step]}
    )
    assert (status, "[url]" in answer["error"]["reason"]) == (400, True)


@pytest.mark.parametrize("site", ["opensearch-3"], indirect=True)
def test_the_set_ups_without_a_plugin_pass_a_document_as_json(site):
    site.add({"1": {"text": "Sea ice"}})
    printed = run(
        "pipeline",
        site.name,
        "--field",
        "text",
        "--service",
        "https://tagger.invalid/",
        *site.flags,
    ).stdout
    assert printed.count("Not run against a real one") == 3
    assert '"https://tagger.invalid/completion"' in printed
    # In place of the model call, a step that hands back what it was given.
    echo = {"rename": {"field": "ucphrase_input", "target_field": "ucphrase_output"}}
    source = {"text": ['A "quoted"\nline \U0001f9ea', "b ${input} \\${c}"]}
    body = {
        "pipeline": pipeline_around(echo, "ucphrase"),
        "docs": [{"_source": source | {"ucphrase": {"old": 1}}}],
    }
    [result] = site.server("POST", "/_ingest/pipeline/_simulate", body)["docs"]
    assert result["doc"]["_source"]["ucphrase"]["text"] == source["text"]
    assert set(result["doc"]["_source"]) == {"text", "ucphrase"}


@pytest.mark.parametrize("site", ["opensearch-3"], indirect=True)
def test_the_inference_set_up_keeps_a_documents_own_model_id_and_hides_placeholders(site):
    def simulated(step, source):
        body = {"pipeline": pipeline_around(step, "out", "model_id"), "docs": [{"_source": source}]}
        return site.server("POST", "/_ingest/pipeline/_simulate", body)["docs"][0]["doc"]["_source"]

    # In place of the model call, a script that does what it is documented to do.
    call = (
        "if (ctx.ucphrase_input.contains('${')) { throw new IllegalStateException() } "
        "ctx.ucphrase_output = '[1]'; "
        "ctx.model_id = ctx.containsKey('model_id') ? [ctx.model_id, 'ours'] : 'ours'"
    )
    for source in ({"text": "${a}"}, {"text": "b", "model_id": "mine"}):
        assert simulated({"script": {"source": call}}, source) == source | {"out": [1]}
        assert simulated({"fail": {"message": "down"}}, source) == source


@pytest.mark.parametrize("site", ["opensearch-3"], indirect=True)
def test_the_ml_inference_set_up_adds_to_the_trusted_endpoints(site):
    site.add({"1": {"text": "Sea ice"}})
    trusted = "plugins.ml_commons.trusted_connector_endpoints_regex"

    def changes(service, known):
        answer = 200, {"persistent": {}, "defaults": known}
        rule = lambda e: answer if e.path.startswith("/_cluster/settings") else None  # noqa: E731
        with Proxy(site.server.url, rule) as proxy:
            options = ["--field", "text", "--service", service, "--url", proxy.url]
            printed = run("pipeline", site.name, *options).stdout
        found = re.search(r"PUT _cluster/settings\n(.*?\n})", printed, re.DOTALL)
        return json.loads(found[1])["persistent"] if found else {}

    assert changes("https://tagger.invalid", {trusted: ["^theirs$"]}) == {
        trusted: ["^theirs$", r"^https://tagger\.invalid/.*$"]
    }
    assert changes("http://tagger:8642", {}) == {
        "plugins.ml_commons.connector.private_ip_enabled": True
    }


def test_the_plugin_asks_only_for_the_network():
    if not shutil.which("mvn") and not os.environ.get("CI"):
        pytest.skip("Maven is not installed")
    with zipfile.ZipFile(plugin_zip("elasticsearch", "9.5.3")) as archive:
        assert b"elasticsearch.version=9.5.3" in archive.read("plugin-descriptor.properties")
        assert archive.read("entitlement-policy.yaml").split() == [
            b"ALL-UNNAMED:",
            b"-",
            b"outbound_network",
        ]
