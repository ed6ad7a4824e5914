"""The application that owns an index does not notice that it is enriched."""

import time

import pytest

from tests.servers.proxy import once
from tests.support import corpus, on_the_full_server, without_enrichment
from ucphrase_index import StoreError
from ucphrase_index._stores.cluster import indices

VERSIONED = {"version": 7, "version_type": "external"}


def count(place, query):
    return place.server("POST", f"/{place.name}/_count", {"query": query})["count"]


def write(place, method, id_, version, source=None):
    """The status of one of the application's own writes."""
    path = f"/{place.name}/_doc/{id_}?version={version}&version_type=external"
    return place.server.request(method, path, source)[0]


def with_final_pipeline(place):
    """Such an index takes only partial updates."""
    place.server("PUT", "/_ingest/pipeline/nothing", {"processors": []})
    place.create(final_pipeline="nothing")


@pytest.mark.every_server
def test_a_search_that_names_no_field_does_not_match_the_bookkeeping(cluster):
    german = "Die Regierung plant ein neues Gesetz für die Schulen des Landes."
    texts = ["Coral reefs are dying", "It is false in 1 case en route", german]
    cluster.add({str(number): {"title": text} for number, text in enumerate(texts)})
    cluster.enrich(fields="title")
    stored = cluster.sources()["0"]["ucphrase"]
    expected = {"false": 1, "1": 1, "2": 0, "en": 1, "de": 0, "coral -en": 1}
    expected |= {f"{stored[name][:5]}*": 0 for name in ("model", "recipe", "text_hash")}
    for kind in ("query_string", "simple_query_string"):
        for fields in ({}, {"fields": ["*"]}):
            asked = {"default_operator": "and", **fields}
            assert {q: count(cluster, {kind: {"query": q, **asked}}) for q in expected} == expected
    assert count(cluster, {"multi_match": {"query": "en"}}) == 1
    assert cluster.facet(field="_ucphrase_language") == {"en": 2, "de": 1}
    assert cluster.index.search(language="de").total == 1
    assert count(cluster, {"exists": {"field": "ucphrase.recipe"}}) == 3


@pytest.mark.every_server
def test_the_next_external_version_stays_free_through_enrich_and_clean(cluster):
    documents = corpus(4)
    cluster.server.add(cluster.name, documents, **VERSIONED)
    assert write(cluster, "PUT", "lines", 7, b'{"title":\n"Coral reefs"}') == 201
    assert cluster.enrich().written == 5
    assert write(cluster, "PUT", "0", 8, documents["1"]) == write(cluster, "DELETE", "1", 8) == 200
    assert write(cluster, "DELETE", "lines", 8) == 200
    assert cluster.index.clean().written == 2
    assert write(cluster, "PUT", "2", 8, documents["3"]) == 200


def test_an_index_that_takes_only_updates_is_refused_if_it_has_external_versions(elastic):
    with_final_pipeline(elastic)
    elastic.server.add(elastic.name, documents := corpus(4), **VERSIONED)
    with pytest.raises(StoreError, match=r"external versions.*dest"):
        elastic.enrich()
    elastic.assert_untouched(documents)
    assert elastic.enrich(dest=f"{elastic.name}-side").written == 4


def test_a_document_that_gets_an_external_version_during_the_run_is_not_updated(elastic):
    def reindex(_):
        write(elastic, "PUT", "1", 70, documents["1"])

    with_final_pipeline(elastic)
    documents = elastic.add(corpus(4))
    [failure] = elastic.enrich_through(once(lambda e: e.is_update, reindex)).failures
    assert (failure.id, "external version" in failure.reason) == ("1", True)
    assert write(elastic, "DELETE", "1", 71) == 200


def test_an_index_that_forgets_deletions_at_once_is_refused(elastic):
    elastic.create(gc_deletes="500ms")
    documents = elastic.add(corpus(4))
    with pytest.raises(StoreError, match=r"gc_deletes.*dest"):
        elastic.enrich()
    elastic.assert_untouched(documents)


@pytest.mark.parametrize("answer", [None, (503, {})], ids=["arrives late", "is sent again"])
def test_a_write_that_outlasts_a_tombstone_brings_no_document_back(elastic, monkeypatch, answer):
    def delete_and_stall(_):
        elastic.server("DELETE", f"/{elastic.name}/_doc/2")
        del documents["2"]
        time.sleep(1.5)
        return answer

    monkeypatch.setattr(indices, "_MIN_TOMBSTONE_SECONDS", 1)
    elastic.create(gc_deletes="1s")
    documents = elastic.add(corpus(4))
    summary = elastic.enrich_through(once(lambda e: e.is_update, delete_and_stall))
    assert (summary.written, summary.deleted, summary.failed) == (3, 1, 0)
    elastic.assert_enriched(documents)


@pytest.mark.every_server
def test_a_field_that_was_left_unmapped_stays_so_after_dynamic_is_turned_on(cluster):
    unmapped = {
        "notes": {"type": "object", "dynamic": False},
        "raw": {"type": "object", "enabled": False},
        "at": {"type": "geo_point"},
    }
    texts = {name: {"type": "text"} for name in ("title", "abstract")}
    cluster.create(mappings={"dynamic": False, "properties": texts | unmapped})
    usual = {
        "title": "Sea ice",
        "notes.a": 1,
        "raw": {"b": 2},
        "at": {"lat": 1, "lon": 2},
        "no": [],
    }
    cluster.add({"usual": usual, "private": usual | {"staff": [{"salary": 100}]}})
    cluster.server("PUT", f"/{cluster.name}/_mapping", {"dynamic": True})
    summary = cluster.enrich()
    assert (summary.written, [failure.id for failure in summary.failures]) == (1, ["private"])
    assert "'staff.salary'" in summary.failures[0].reason
    assert "staff" not in cluster.store.describe(cluster.name)[0].fields


def test_a_disabled_mapping_is_refused_and_works_with_a_side_index(elastic):
    elastic.create(mappings={"enabled": False})
    documents = elastic.add(corpus(20))
    with pytest.raises(StoreError, match=r"enabled: false.*dest"):
        elastic.enrich()
    elastic.assert_untouched(documents)
    assert elastic.enrich(dest=f"{elastic.name}-side").written == 20
    assert elastic.index.search().facets
    assert elastic.index.enrich(workers=1).written == 0


@on_the_full_server
def test_parents_children_and_stored_queries_survive_enrich_and_clean(cluster):
    def answers():
        queries = (
            {"has_child": {"type": "answer", "query": {"match": {"abstract": "peat"}}}},
            {"has_parent": {"parent_type": "question", "query": {"match_all": {}}}},
            {"percolate": {"field": "alert", "document": {"abstract": "Coral reefs bleach."}}},
        )
        pages = (cluster.server("POST", f"/{cluster.name}/_search", {"query": q}) for q in queries)
        return [{(hit["_id"], hit.get("_routing")) for hit in p["hits"]["hits"]} for p in pages]

    properties = {
        "thread": {"type": "join", "relations": {"question": "answer"}},
        "alert": {"type": "percolator"},
        **{name: {"type": "text", "analyzer": "english"} for name in ("title", "abstract")},
    }
    cluster.create(shards=3, mappings={"properties": properties})
    cluster.add({id_: source | {"thread": "question"} for id_, source in corpus(6).items()})
    for parent in "135":
        answer = {
            "abstract": "Peat bogs store carbon.",
            "thread": {"name": "answer", "parent": parent},
        }
        cluster.server.add(cluster.name, {f"answer-{parent}": answer}, routing=parent)
    cluster.add({"alert": {"title": "Reef alert", "alert": {"match": {"abstract": "reef"}}}})
    documents, before = cluster.sources(), answers()
    assert list(map(len, before)) == [3, 3, 1]
    assert cluster.enrich().written == 10
    assert (without_enrichment(cluster.sources()), answers()) == (documents, before)
    assert cluster.index.clean().written == 10
    assert (cluster.sources(), answers()) == (documents, before)
