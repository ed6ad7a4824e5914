"""What only a real cluster can show: mappings, settings, routing, aliases and data streams."""

import elasticsearch
import pytest

from tests.servers.choice import server_names
from tests.support import FIELDS, assert_matches_its_text, corpus, without_enrichment
from ucphrase_index import Index, StoreError

TEXT = {"title": {"type": "text"}, "abstract": {"type": "text"}}


def test_a_plain_terms_aggregation_and_a_completion_work(cluster):
    cluster.add(corpus(30))
    cluster.enrich()
    facets = {"size": 0, "aggs": {"k": {"terms": {"field": "ucphrase.keyphrases", "size": 100}}}}
    buckets = cluster.server("POST", f"/{cluster.name}/_search", facets)["aggregations"]["k"][
        "buckets"
    ]
    assert "coral reef" in {bucket["key"] for bucket in buckets}
    suggest = {"suggest": {"s": {"prefix": "cora", "completion": {"field": "suggest"}}}}
    answer = cluster.server("POST", f"/ucphrase-vocab-{cluster.name}/_search", suggest)
    assert answer["suggest"]["s"][0]["options"][0]["text"] == "coral reefs"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"enabled": False}, "disabled"),
        ({"excludes": ["pages"]}, "erase"),
        ({"includes": FIELDS}, "erase"),
    ],
)
def test_a_disabled_or_pruned_source_is_refused(cluster, source, message):
    cluster.create(mappings={"_source": source})
    cluster.add(corpus(2))
    with pytest.raises(StoreError, match=message):
        cluster.enrich()
    hits = cluster.server("POST", f"/{cluster.name}/_search?version=true")["hits"]["hits"]
    assert [hit["_version"] for hit in hits] == [1, 1]
    assert cluster.server.indices(cluster.name) == [cluster.name]


@pytest.mark.parametrize(
    "cluster", [n for n in server_names() if n not in ("opensearch-2", "own")], indirect=True
)
def test_a_rebuilt_source_and_an_index_without_updates_are_refused(cluster):
    settings = {
        "elasticsearch": [({"mapping.source.mode": "synthetic"}, "synthetic")],
        "opensearch-3": [
            ({"derived_source.enabled": True}, "synthetic"),
            ({"append_only.enabled": True}, "no guarded"),
        ],
    }
    cases = [
        case for name in settings if cluster.server.name.startswith(name) for case in settings[name]
    ]
    assert cases
    for setting, message in cases:
        cluster.create(mappings={"properties": {"title": {"type": "keyword"}}}, **setting)
        cluster.server("POST", f"/{cluster.name}/_doc?refresh=true", {"title": "Rare books"})
        with pytest.raises(StoreError, match=message):
            cluster.enrich(fields=["title"])
        cluster.server("DELETE", f"/{cluster.name}")


def test_one_blocked_index_stops_a_pattern_before_any_write_and_dest_still_works(cluster):
    documents = cluster.add(corpus(3))
    cluster.add(documents, f"{cluster.name}-old")
    cluster.server("PUT", f"/{cluster.name}-old/_settings", {"index.blocks.write": True})
    both = Index(f"{cluster.name}*", **cluster.location)
    with pytest.raises(StoreError, match=f"{cluster.name}-old: it has a write block"):
        both.enrich(fields=FIELDS)
    cluster.assert_untouched(documents)
    assert both.enrich(fields=FIELDS, dest=f"{cluster.name}-side", workers=1).written == 6
    assert (both.enrich().unchanged, len(cluster.sources(f"{cluster.name}-side"))) == (6, 6)


def test_required_routing_through_a_filtered_alias(cluster):
    cluster.create(shards=3, mappings={"_routing": {"required": True}})
    documents = corpus(21)
    for routing, ids in (("north", range(10)), ("south", range(10, 21))):
        cluster.server.add(cluster.name, {str(n): documents[str(n)] for n in ids}, routing=routing)
    only = {"bool": {"must_not": {"ids": {"values": ["20"]}}}}
    cluster.server("PUT", f"/{cluster.name}/_alias/{cluster.name}-alias", {"filter": only})
    alias = Index(f"{cluster.name}-alias", **cluster.location)
    assert alias.enrich(fields=FIELDS, workers=1).written == 20
    sources = cluster.sources()
    assert without_enrichment(sources) == documents
    assert [id_ for id_, source in sources.items() if "ucphrase" not in source] == ["20"]
    alias.clean()
    assert cluster.sources() == documents


def test_a_strict_mapping_and_nested_spans(cluster):
    cluster.create(mappings={"dynamic": "strict", "properties": TEXT})
    documents = cluster.add(
        {"1": {"title": "Coral reefs"}, "long": {"abstract": "We saw sand dunes. " * 12000}}
    )
    summary = cluster.enrich(nested_spans=True)
    assert (summary.written, [failure.id for failure in summary.failures]) == (1, ["long"])
    assert "nested" in summary.failures[0].reason
    query = {
        "nested": {
            "path": "ucphrase.spans",
            "query": {"term": {"ucphrase.spans.phrase": "coral reef"}},
        }
    }
    assert cluster.server("POST", f"/{cluster.name}/_count", {"query": query})["count"] == 1
    assert without_enrichment(cluster.sources()) == documents


def test_long_documents_and_words_fit_the_servers_limits(cluster):
    cluster.create(mappings={"properties": TEXT})
    documents = cluster.add(
        {"many": {"abstract": "We saw sand dunes. " * 12000}, "wide": {"abstract": "x" * 40000}}
    )
    assert cluster.enrich().written == 2
    cluster.assert_enriched(documents)


def test_a_data_stream(cluster):
    name, server = cluster.name, cluster.server
    server("PUT", f"/_index_template/{name}", {"index_patterns": [name], "data_stream": {}})
    documents = {id_: d | {"@timestamp": d["date"]} for id_, d in corpus(6).items()}
    server.add(name, dict(list(documents.items())[:3]), "create")
    server("POST", f"/{name}/_rollover")
    server.add(name, dict(list(documents.items())[3:]), "create")
    assert cluster.enrich(date_field="@timestamp").written == 6
    cluster.assert_enriched(documents)
    cluster.index.clean()
    assert cluster.sources() == documents
    server.request("DELETE", f"/_data_stream/{name}")


def test_dates_are_read_by_the_mappings_format(cluster):
    cluster.create(
        mappings={"properties": {"day": {"type": "date", "format": "dd/MM/yyyy||epoch_second"}}}
    )
    cluster.add(
        {
            "1": {"title": "Coral reefs", "day": "01/02/2021"},
            "2": {"title": "Sea ice", "day": 86400},
        }
    )
    assert cluster.enrich(fields=["title"], date_field="day").undated == 0
    seen = {entry["phrase"]: entry["first_seen"] for entry in cluster.index.vocab()}
    assert (seen["coral reef"], seen["sea ice"]) == ("2021-02-01", "1970-01-02")


def test_unmapped_text_is_tagged_and_an_unmapped_field_of_the_targets_name_is_kept(cluster):
    cluster.create(mappings={"dynamic": False})
    documents = cluster.add(corpus(2) | {"own": {"title": "Sea ice", "ucphrase": {"note": "mine"}}})
    summary = cluster.enrich()
    assert (summary.written, [failure.id for failure in summary.failures]) == (2, ["own"])
    assert_matches_its_text(cluster.sources()["0"])
    cluster.index.clean()
    assert cluster.sources() == documents


def test_the_vocabulary_never_takes_over_a_users_index(cluster):
    documents = cluster.add(corpus(2))
    cluster.add(documents, f"{cluster.name}-mine")
    with pytest.raises(StoreError, match="is taken"):
        cluster.enrich(vocab_index=f"{cluster.name}-mine")
    assert cluster.sources(f"{cluster.name}-mine") == documents
    cluster.assert_untouched(documents)


@pytest.mark.every_server
def test_the_callers_own_client_is_used_and_left_open(cluster):
    documents = cluster.add(corpus(4))
    with elasticsearch.Elasticsearch(cluster.server.url) as client:
        for written in (4, 0):
            with Index(cluster.name, client=client) as index:
                assert index.enrich(fields=FIELDS, workers=1).written == written
    cluster.assert_enriched(documents)
