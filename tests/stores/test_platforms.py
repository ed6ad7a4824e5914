"""The clusters that people rent, and indices without sequence numbers.

Elastic Serverless and Amazon OpenSearch Service are imitated by a proxy in front of a real server.
"""

import os
from contextlib import closing, contextmanager

import pytest

from tests.dated import dated_corpus
from tests.servers.http import Server
from tests.servers.proxy import Proxy, once
from tests.servers.rented import AmazonDomain, elastic_serverless
from tests.support import FIELD_FLAGS, FIELDS, Place, corpus, cycles, only_on, run
from ucphrase_index import Index, StoreError, UsageError
from ucphrase_index._catalog import snapshot
from ucphrase_index._stores.cluster import state

BOGS = {"title": "Peat bogs"}
DOMAIN = AmazonDomain("AKIDTEST", "hunter2", "eu-west-1")


@pytest.fixture(autouse=True)
def _own_state_index(monkeypatch, cluster):
    """So that each test has to create one, as on a new cluster."""
    monkeypatch.setattr(state, "STATE_INDEX", f"ucphrase-state-{cluster.name}")


@pytest.fixture
def aws(monkeypatch):
    """Fixed credentials, and nowhere else to look for any."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "ACCESS_KEY_ID": "AKIDTEST",
        "SECRET_ACCESS_KEY": "hunter2",
        "SESSION_TOKEN": "hunter3",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": os.devnull,
        "SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)


@contextmanager
def behind(place, rule):
    with Proxy(place.server.url, rule) as proxy:
        rented = Place(place.name, Server("rented", proxy.url), None)
        with closing(rented.index), closing(rented.store):
            yield rented


def every_command_works(place, index):
    documents = place.add(dated_corpus())
    assert index.enrich(fields=FIELDS, date_field="date", workers=1).written == len(documents)
    place.assert_enriched(documents)
    assert index.trends()[0]["phrase"] == "quantum sensor"
    assert place.store.tables.size(f"ucphrase-trends-{place.name}")
    assert (index.status().current, bool(index.vocab())) == (len(documents), True)
    assert index.clean().written == len(documents)
    assert (place.sources(), place.server.indices(place.name)) == (documents, [place.name])


@only_on("elasticsearch-9")
def test_elastic_serverless(cluster):
    with behind(cluster, elastic_serverless) as rented:
        every_command_works(cluster, rented.index)


@only_on("elasticsearch-9")
def test_watch_finds_the_shards_that_serverless_hides(cluster):
    cluster.create(shards=3)
    known = list(cluster.add(corpus(60)).values())  # Copies of these bring no new term.
    with behind(cluster, elastic_serverless) as rented, cycles(rented) as cycle:
        next(cycle)
        cluster.add({f"new-{n}": known[n] for n in range(20)})
        assert next(cycle).written == 20
        cluster.add({f"newer-{n}": known[-n] for n in range(12)})
        assert next(cycle).written == 12


@only_on("elasticsearch-9")
def test_a_rebuild_is_seen_where_the_uuid_is_hidden(cluster):
    cluster.add(corpus(20))
    rebuilt = corpus(20, seed=1)

    def rebuild(_):
        mappings = cluster.server("GET", f"/{cluster.name}")[cluster.name]["mappings"]
        cluster.server("DELETE", f"/{cluster.name}")
        cluster.create(mappings=mappings)
        cluster.add(rebuilt)

    meddle = once(lambda exchange: b"ucphrase_pin" in exchange.body, rebuild)
    cluster.enrich_through(lambda exchange: meddle(exchange) or elastic_serverless(exchange))
    cluster.assert_enriched(rebuilt)


@only_on("opensearch-3")
def test_three_zones_with_enforced_balance(cluster):
    prefix = "cluster.routing.allocation.awareness"
    zones = {"attributes": "zone", "force.zone.values": "a,b,c", "balance": True}
    documents = cluster.add(corpus(5))
    settings = {f"{prefix}.{name}": value for name, value in zones.items()}
    cluster.server("PUT", "/_cluster/settings", {"persistent": settings})
    try:
        assert cluster.enrich().vocabulary
    finally:
        cluster.server("PUT", "/_cluster/settings", {"persistent": dict.fromkeys(settings)})
    cluster.assert_enriched(documents)


@only_on("opensearch-3")
def test_an_amazon_domain_gets_signed_requests(cluster, aws):
    with Proxy(cluster.server.url, DOMAIN) as proxy:
        every_command_works(cluster, Index(cluster.name, url=proxy.url, aws_region="eu-west-1"))
        cluster.server("PUT", f"/{cluster.name}/_doc/a%20b%2Fc?refresh=true", b'{\n"title": "x"}')
        pattern = Index(f"{cluster.name}*", url=proxy.url, aws_region="eu-west-1")
        assert pattern.enrich(fields="title", query='_id:"a b/c"', workers=1).written == 1


@only_on("opensearch-3")
def test_amazons_refusals_name_the_fix_and_no_secret(cluster, aws, monkeypatch):
    cluster.add(corpus(2))
    with Proxy(cluster.server.url, DOMAIN) as proxy:
        command = ["enrich", cluster.name, *FIELD_FLAGS, "--url", proxy.url]
        assert "--aws-region" in run(*command, code=1).stderr
        [line] = run(*command, "--aws-region", "us-east-1", code=1).stderr.splitlines()
        assert ("does not match" in line, "hunter" in line) == (True, False)
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        with pytest.raises(StoreError, match="found no AWS credentials"):
            Index(cluster.name, url=proxy.url, aws_region="eu-west-1").status()
        with pytest.raises(UsageError, match="Leave out the API key"):
            Index(cluster.name, url=proxy.url, aws_region="eu-west-1", api_key="a")


@only_on("elasticsearch-9")
@pytest.mark.parametrize(
    "settings",
    [
        {"disable_sequence_numbers": True, "seq_no.index_options": "doc_values_only"},
        {"mode": "columnar"},
        {"mode": "logsdb_columnar"},
    ],
)
def test_an_index_without_sequence_numbers_is_refused_in_place_and_works_with_dest(
    cluster, settings, monkeypatch
):
    monkeypatch.setattr(snapshot, "MAX_SAMPLE_DOCUMENTS", 20)
    cluster.create(**settings)
    stamp = {"@timestamp": "2024-01-01"}
    cluster.add({id_: source | stamp for id_, source in corpus(40).items()})
    with pytest.raises(StoreError, match=r"Will not write.*`dest"):
        cluster.enrich()
    notes = []
    with cycles(cluster, notes=notes.append, options={"dest": f"{cluster.name}-side"}) as cycle:
        assert next(cycle).written == 40
        cluster.add({"new": BOGS | stamp})
        assert next(cycle).written == 1
    assert "`modified_field`" in notes[0]
