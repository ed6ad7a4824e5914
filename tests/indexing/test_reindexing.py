"""Life around the job: reindexing, lifecycle policies, and a second operator."""

import json
import re
import shlex

import pytest

from tests.servers.proxy import once
from tests.support import FIELDS, ROOT, corpus, cycles, only_on, run, without_enrichment
from ucphrase_index import Index, StoreError

TEXT = {"title": {"type": "text"}, "abstract": {"type": "text"}}


def behind_alias(place, documents):
    place.add(documents, f"{place.name}-1")
    place.server("PUT", f"/{place.name}-1/_alias/{place.name}")
    return documents


def reindex_and_swap(place, mappings):
    server, name = place.server, place.name
    server("PUT", f"/{name}-2", {"mappings": mappings})
    place.add(place.sources(), f"{name}-2")
    actions = [
        {"add": {"index": f"{name}-2", "alias": name}},
        {"remove_index": {"index": f"{name}-1"}},
    ]
    server("POST", "/_aliases", {"actions": actions})


@only_on("opensearch-3")
def test_the_documented_reindex_leaves_no_gap_in_the_facets(cluster):
    behind_alias(cluster, corpus(30))
    cluster.enrich()
    facet, written = cluster.facet(), []
    page = (ROOT / "docs/reindexing.md").read_text().replace("papers", cluster.name)
    for kind, text in re.findall(r"```(http|sh)\n(.*?)```", page, re.DOTALL):
        if kind == "http":
            line, _, body = text.partition("\n")
            cluster.server(*line.split(), json.loads(body))
        else:
            done = run(*shlex.split(text)[1:], *cluster.flags, "--format", "json")
            written.append(json.loads(done.stdout)["written"])
        assert cluster.facet() == facet
    assert (written, cluster.facet(f"{cluster.name}-2")) == ([0, 0, 0], facet)
    assert cluster.index.status().current == 30
    assert Index(f"{cluster.name}-2", **cluster.location).clean().written == 0
    assert (cluster.facet(), cluster.index.clean().written) == (facet, 30)


def test_two_names_for_the_same_documents_are_warned_of_and_cannot_both_be_watched(elastic):
    documents = behind_alias(elastic, corpus(5))
    other = Index(f"{elastic.name}-1", **elastic.location)
    other.enrich(fields="title", workers=1)
    with cycles(elastic) as cycle, pytest.raises(StoreError, match="undoes the other's work"):
        next(cycle)
    assert elastic.enrich().written == 5
    assert f'Index("{elastic.name}").clean()' in other.status().problems[0]
    assert (other.clean().written, elastic.index.status().current) == (0, 5)

    other.enrich(like=elastic.name, workers=1)
    assert (elastic.index.clean().written, elastic.sources()) == (5, documents)


def test_an_index_enriched_like_another_ranks_as_it_does(embedded):
    documents = embedded.add(corpus(30))
    embedded.enrich(top_k=3)
    embedded.add({"7": documents["7"]}, f"{embedded.name}-2")
    new = Index(f"{embedded.name}-2", **embedded.location)
    assert new.enrich(like=embedded.name, workers=1).written == 1
    assert embedded.sources(new.name)["7"] == embedded.sources()["7"]
    with pytest.raises(StoreError, match="'none' has not been enriched"):
        new.enrich(like="none")


def test_status_sees_empty_facets_after_a_reindex_and_enrich_mends_them(cluster):
    documents = behind_alias(cluster, corpus(20))
    cluster.enrich()
    facet = cluster.facet()
    reindex_and_swap(cluster, {"dynamic": False, "properties": TEXT})
    status = cluster.index.status()
    assert (cluster.facet(), status.current, status.stale) == ({}, 0, 20)
    assert "facets do not count" in status.problems[0]
    assert cluster.index.enrich(workers=1).written == 20
    status = cluster.index.status()
    assert (cluster.facet(), status.current, status.problems) == (facet, 20, [])
    cluster.assert_enriched(documents)


def test_a_mapping_of_the_facet_alone_is_completed_by_partial_updates_too(elastic):
    behind_alias(elastic, corpus(5))
    elastic.enrich()
    phrases = elastic.facet(field="ucphrase.phrases")
    own = {"ucphrase": {"properties": {"keyphrases": {"type": "keyword"}}}}
    reindex_and_swap(elastic, {"dynamic": False, "properties": own})
    elastic.server("PUT", f"/_ingest/pipeline/{elastic.name}", {"processors": []})
    elastic.server("PUT", f"/{elastic.name}/_settings", {"index.final_pipeline": elastic.name})
    assert elastic.index.enrich(workers=1).written == 5
    assert elastic.facet(field="ucphrase.phrases") == phrases


@pytest.mark.parametrize(
    "mappings",
    [{}, {"dynamic": False}, {"properties": {"ucphrase": {"type": "object", "enabled": False}}}],
)
def test_a_facet_that_cannot_work_is_never_called_fine_and_clean_finds_it_all(elastic, mappings):
    documents = behind_alias(elastic, corpus(5))
    elastic.enrich()
    reindex_and_swap(elastic, mappings)
    assert elastic.index.status().current == 0
    if "dynamic" not in mappings:
        assert "enrich --like" in run("status", elastic.name, *elastic.flags).stderr
        for command in (elastic.index.enrich, elastic.index.search):
            with pytest.raises(StoreError, match=r"facets do not work.*enrich\(like="):
                command()
    assert elastic.index.clean().written == 5
    assert elastic.sources() == documents


@pytest.mark.parametrize("block", ["write", "read_only"])
def test_a_read_only_index_that_needs_nothing_stops_nothing(elastic, block):
    server, name = elastic.server, elastic.name
    server("PUT", f"/{name}-000001", {"aliases": {name: {"is_write_index": True}}})
    elastic.add(corpus(5))
    elastic.enrich()
    server("POST", f"/{name}/_rollover")
    server("PUT", f"/{name}-000001/_settings", {f"index.blocks.{block}": True})
    try:
        elastic.add({"new": {"title": "Peat bogs"}})
        summary = elastic.enrich(force=True)
        assert (summary.written, summary.unchanged, summary.failed) == (1, 5, 0)
        with cycles(elastic) as cycle:
            next(cycle)
            elastic.add({"newer": {"title": "Sea ice"}})
            assert next(cycle).written == 1
        summary = elastic.index.clean()
        assert (summary.written, summary.failed) == (2, 5)
    finally:
        server("PUT", f"/{name}-000001/_settings", {f"index.blocks.{block}": False})
    assert elastic.index.clean().written == 5


def test_the_scope_that_a_first_run_suggests_leaves_out_a_blocked_index(elastic):
    for suffix in ("old", "new"):
        elastic.add(corpus(3), f"{elastic.name}-{suffix}")
    elastic.server("PUT", f"/{elastic.name}-old/_settings", {"index.blocks.write": True})
    both = Index(f"{elastic.name}-*", **elastic.location)
    with pytest.raises(StoreError) as refused:
        both.enrich(fields=FIELDS)
    scope = re.search('`scope="(.*?)"`', str(refused.value))[1]
    assert both.enrich(fields=FIELDS, scope=scope, workers=1).written == 3
    assert (both.status().current, both.status().out_of_scope) == (3, 3)


@pytest.mark.parametrize("place", ["embedded", "elasticsearch-8"], indirect=True)
def test_watch_waits_for_an_index_that_is_away_and_takes_in_its_successor(place):
    place.add(corpus(10))
    rebuilt, notes = {"0": {"title": "Peat bogs", "abstract": "We map peat bogs."}}, []
    with cycles(place, notes=lambda note: (notes.append(note), place.add(rebuilt))) as cycle:
        next(cycle)
        place.store.drop(place.name)
        assert next(cycle).written == 1
    assert "`watch` keeps trying" in notes[0]
    place.assert_enriched(rebuilt)
    assert "coral reef" not in {entry["phrase"] for entry in place.index.vocab(top=None)}


def test_watch_writes_what_a_block_held_back_once_it_is_lifted(elastic):
    elastic.add(corpus(3))

    def block(on):
        elastic.server("PUT", f"/{elastic.name}/_settings", {"index.blocks.write": on})

    with cycles(elastic) as cycle:
        next(cycle)
        elastic.add({"new": {"title": "Peat bogs"}})
        block(True)
        assert [next(cycle).failed for _ in range(3)] == [1, 1, 0]
        block(False)
        assert next(cycle).written == 1


def test_a_run_stops_when_another_changes_the_settings_and_spoils_none_of_its_work(elastic):
    elastic.add(corpus(50))

    def other_run(_):
        assert elastic.enrich(fields=["title"]).written == 50

    with pytest.raises(StoreError, match="Another run changed"):
        elastic.enrich_through(once(lambda exchange: exchange.is_update, other_run))
    assert elastic.index.status().current == 50


@pytest.mark.parametrize("option", ["target", "dest"])
def test_a_clean_during_a_run_leaves_nothing_behind(elastic, option):
    documents = elastic.add(corpus(50))

    def clean(exchange):
        elastic.index.clean()

    rule = once(lambda e: e.path.startswith("/_bulk") and b'"text_hash"' in e.body, clean)
    with pytest.raises(StoreError, match="changed or cleaned"):
        elastic.enrich_through(rule, options={option: f"{elastic.name}-kp"})
    elastic.assert_untouched(documents)
    assert elastic.server.indices(elastic.name) == [elastic.name]


def test_clean_finds_a_target_whose_settings_are_lost(embedded):
    documents = embedded.add(corpus(3))
    embedded.enrich(target="kp")
    embedded.store.state.delete(f"settings/{embedded.name}")
    assert embedded.index.clean().written == 3
    assert embedded.sources() == documents


def test_clean_finds_what_left_a_filtered_alias_and_spares_another_tenant(elastic):
    tenants = {"0": "a", "1": "a", "2": "b"}
    documents = elastic.add({id_: d | {"tenant": tenants[id_]} for id_, d in corpus(3).items()})
    aliases = {tenant: Index(f"{elastic.name}-{tenant}", **elastic.location) for tenant in "ab"}
    for tenant, alias in aliases.items():
        only = {"filter": {"term": {"tenant": tenant}}}
        elastic.server("PUT", f"/{elastic.name}/_alias/{alias.name}", only)
        alias.enrich(fields=FIELDS, workers=1)
    elastic.server("POST", f"/{elastic.name}/_update/1", {"doc": {"tenant": "none"}})
    documents["1"]["tenant"] = "none"
    assert aliases["a"].clean().written == 2
    sources = elastic.sources()
    assert [id_ for id_, source in sources.items() if "ucphrase" in source] == ["2"]
    assert without_enrichment(sources) == documents


@pytest.mark.parametrize("place", ["embedded", "elasticsearch-8"], indirect=True)
def test_a_scope_is_remembered_until_it_is_cleared(place):
    documents = place.add(corpus(30))
    wanted = {id_ for id_, source in documents.items() if "coral" in str(source).lower()}
    assert place.enrich(scope="coral").written == len(wanted)
    assert place.index.enrich(workers=1).written == 0
    assert {id_ for id_, source in place.sources().items() if "ucphrase" in source} == wanted
    status = place.index.status()
    assert (status.current, status.missing) == (len(wanted), 0)
    assert status.out_of_scope == 30 - len(wanted)
    # The index more than doubles, so its terms are learnt again, and topics may change.
    before, written = place.sources(), place.index.enrich(scope="", workers=1).written
    place.assert_enriched(documents)
    assert written == sum(before[id_] != now for id_, now in place.sources().items())
