"""Faults and concurrent writers, through a proxy in front of each real server."""

import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.servers.local import free_port
from tests.servers.proxy import EXPIRED, Proxy, Storm, once
from tests.servers.writer import Editor
from tests.support import FIELD_FLAGS, corpus, run, start, wait_for
from ucphrase_index import Index, StoreError
from ucphrase_index._stores.cluster import connection

pytestmark = pytest.mark.every_server


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_WAIT", 0.005)


def enriched_count(place):
    place.server("POST", f"/{place.name}/_refresh")
    query = {"query": {"exists": {"field": "ucphrase.recipe"}}}
    return place.server("POST", f"/{place.name}/_count", query)["count"]


@pytest.mark.parametrize(
    "fault",
    [lambda _: EXPIRED, lambda e: e.with_failed_shard(), lambda e: (e.forward(), (504, {}))[1]],
)
def test_a_broken_scan_resumes_without_gaps_or_repeats(cluster, fault):
    documents = cluster.add(corpus(450))
    rule = once(lambda exchange: exchange.is_later_page, fault)
    summary = cluster.enrich_through(rule)
    assert (summary.documents, summary.written, rule.left) == (450, 450, [])
    cluster.assert_enriched(documents)


def test_shards_that_keep_failing_fail_the_run(cluster):
    cluster.add(corpus(300))
    with pytest.raises(StoreError, match="shards kept failing"):
        cluster.enrich_through(
            lambda e: e.with_failed_shard() if e.is_later_page else None, retries=2
        )
    assert cluster.store.tables.size(f"ucphrase-vocab-{cluster.name}") is None


def test_a_stall_and_rejected_items_are_retried(elastic):
    documents = elastic.add(corpus(5))
    rule = once(
        lambda e: e.is_update,
        lambda _: (time.sleep(4), (504, {}))[1],
        lambda e: e.rejecting(lambda n: n < 2),
    )
    assert elastic.enrich_through(rule, timeout=3).written == 5
    assert not rule.left
    elastic.assert_enriched(documents)


def test_retries_are_bounded(elastic):
    elastic.add(corpus(5))
    tries = []

    def always_busy(exchange):
        return (
            tries.append(1) or exchange.rejecting(lambda n: n == 0) if exchange.is_update else None
        )

    summary = elastic.enrich_through(always_busy, retries=3)
    assert (len(tries), summary.written, summary.failed) == (4, 4, 1)
    assert "rejected_execution" in summary.failures[0].reason


def test_an_edit_is_kept_and_retagged_and_a_deletion_stays(cluster):
    documents = cluster.add(corpus(5))

    def meddle(_):
        documents.update(cluster.add({"1": {"abstract": "Peat bogs store carbon."}}))
        cluster.server("DELETE", f"/{cluster.name}/_doc/2")
        del documents["2"]

    summary = cluster.enrich_through(once(lambda exchange: exchange.is_update, meddle))
    assert (summary.written, summary.deleted, summary.failed) == (4, 1, 0)
    cluster.assert_enriched(documents)


@pytest.mark.parametrize("block", ["write", "read_only_allow_delete"])
def test_a_block_during_the_run_stops_it_with_the_reason(cluster, block):
    documents = cluster.add(corpus(5))

    def impose(_):
        cluster.server("PUT", f"/{cluster.name}/_settings", {f"index.blocks.{block}": True})

    with pytest.raises(StoreError, match="blocked for writes"):
        cluster.enrich_through(once(lambda exchange: exchange.is_update, impose))
    assert cluster.sources() == documents


def test_large_requests_are_split_and_what_cannot_fit_is_named(elastic):
    elastic.add(corpus(200) | {"big": {"abstract": "We saw sand dunes. " * 12000}})
    with Proxy(elastic.server.url, lambda e: (413, {}) if len(e.body) > 50_000 else None) as proxy:
        done = run(
            "enrich", elastic.name, *FIELD_FLAGS, "--url", proxy.url, "--format", "json", code=3
        )
    assert json.loads(done.stdout)["written"] == 200
    [failure] = map(json.loads, Path("ucphrase-failures.jsonl").read_text().splitlines())
    assert (failure["index"], failure["id"]) == (elastic.name, "big")
    assert "more than the server" in failure["reason"]


def test_ctrl_c_drains_and_a_rerun_does_the_rest(elastic):
    documents = elastic.add(corpus(400))
    process = start(
        "enrich", elastic.name, *FIELD_FLAGS, *elastic.flags, "--max-rate", 60, "--format", "json"
    )
    wait_for(lambda: enriched_count(elastic))
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (130, False)
    written = json.loads(output)["written"]
    assert 0 < written == enriched_count(elastic) < 400
    assert elastic.index.enrich().written == 400 - written
    elastic.assert_enriched(documents)


def test_two_runs_at_once_and_a_reader_of_the_vocabulary(cluster):
    documents = cluster.add(corpus(150))
    size = cluster.enrich().vocabulary
    sizes, done, name = set(), threading.Event(), f"ucphrase-vocab-{cluster.name}"

    def read():
        while not done.wait(0.01):
            status, answer = cluster.server.request("GET", f"/{name}/_count")
            if status == 200 and not answer["_shards"]["failed"]:
                sizes.add(answer["count"])

    def enrich(_):
        return Index(cluster.name, **cluster.location).enrich(
            force=True, date_field="date", workers=1
        )

    with ThreadPoolExecutor(3) as threads:
        threads.submit(read)
        try:
            summaries = list(threads.map(enrich, range(2)))
        finally:
            done.set()
    assert ([summary.failed for summary in summaries], sizes) == ([0, 0], {size})
    assert len(cluster.server.indices(name)) == 1
    cluster.assert_enriched(documents)


def test_every_fault_with_concurrent_writers_and_kill_9(elastic):
    """One writer leaves versions to the server, and the other numbers its own in steps of one."""
    elastic.create(shards=2)
    documents = elastic.add(corpus(2700))
    versioned = {f"v{id_}": source for id_, source in corpus(300, seed=1).items()}
    elastic.server.add(elastic.name, versioned, version=1, version_type="external")
    storm = Storm(seed=7, chance=0.05, stall=5, max_bytes=150_000)
    with Proxy(elastic.server.url, storm) as proxy:
        command = [
            "enrich",
            elastic.name,
            *FIELD_FLAGS,
            "--url",
            proxy.url,
            "--timeout",
            4,
            "--format",
            "json",
        ]
        with (
            Editor(elastic.server, elastic.name, documents, seed=7) as editor,
            Editor(elastic.server, elastic.name, versioned, seed=8, is_versioned=True) as connector,
        ):
            process = start(*command, "--max-rate", 400)
            wait_for(lambda: enriched_count(elastic) > 300)
            process.kill()
            process.communicate()
            assert json.loads(run(*command).stdout)["unchanged"] > 200
        # Each edit drops the enrichment, so one that is there was written for the present text.
        sources = elastic.sources()
        connector.assert_nothing_lost_or_stale({id_: sources.pop(id_) for id_ in versioned})
        editor.assert_nothing_lost_or_stale(sources)
        run(*command)
    assert set(storm.seen) == storm.kinds
    assert min(editor.edits, connector.edits) > 10
    assert elastic.server("GET", f"/{elastic.name}")[elastic.name]["aliases"] == {}
    elastic.assert_enriched(documents | versioned)


def test_an_unreachable_server_and_a_page_that_is_no_server():
    done = run(
        "enrich", "papers", "--field", "t", "--url", f"http://127.0.0.1:{free_port()}", code=1
    )
    assert [line[:19] for line in done.stderr.splitlines()] == ["Error: Cannot reach"]
    with (
        Proxy("", lambda _: (200, "sign in")) as proxy,
        pytest.raises(StoreError, match="does not answer like"),
    ):
        Index("papers", url=proxy.url).search()


def is_source_read(exchange):
    """The read of whole documents that comes just before they are written."""
    return exchange.path == "/_mget" and b"_source" not in exchange.body


def refusing_pins(rule):
    """As a role that may not make aliases for the documents does."""
    denied = 403, {"error": {"type": "security_exception", "reason": "aliases"}}
    return lambda e: denied if e.path == "/_aliases" and b"ucphrase_pin" in e.body else rule(e)


def rebuilding(place, documents, mappings=None):
    def rebuild(_):
        place.server("DELETE", f"/{place.name}")
        place.create(mappings=mappings)
        place.add(documents)

    return rebuild


def test_an_index_rebuilt_while_a_write_is_in_flight_keeps_its_new_documents(cluster):
    cluster.add(corpus(50))
    rebuilt = corpus(50, seed=1)
    summary = cluster.enrich_through(once(lambda e: e.is_update, rebuilding(cluster, rebuilt)))
    assert (summary.written, summary.failed) == (50, 0)
    cluster.assert_enriched(rebuilt)
    assert sum(cluster.facet().values()) > 50
    counts = {entry["phrase"]: entry["doc_count"] for entry in cluster.index.vocab(top=None)}
    assert counts == cluster.facet(field="ucphrase.phrases")
    assert cluster.server("GET", f"/{cluster.name}")[cluster.name]["aliases"] == {}


@pytest.mark.parametrize("moment", ["read", "retry"])
def test_without_a_pin_a_rebuilt_index_is_seen_before_each_write(elastic, moment):
    elastic.add(corpus(50))
    rebuild = rebuilding(elastic, rebuilt := corpus(50, seed=1))
    rule = once(is_source_read, rebuild)
    if moment == "retry":
        rule = once(lambda e: e.is_update, lambda e: rebuild(e) or (503, {}))
    assert elastic.enrich_through(refusing_pins(rule)).written == 50
    elastic.assert_enriched(rebuilt)


def test_without_a_pin_a_write_that_a_rebuild_overtook_is_named(elastic):
    elastic.add(corpus(5))
    rule = once(lambda e: e.is_update, rebuilding(elastic, corpus(5, seed=1), {"dynamic": False}))
    summary = elastic.enrich_through(refusing_pins(rule))
    assert sorted(failure.id for failure in summary.failures) == list("01234")
    assert "may have its old content" in summary.failures[0].reason


def test_an_index_deleted_during_the_run_is_not_made_again(cluster):
    cluster.add(corpus(50))

    def delete(_):
        cluster.server("DELETE", f"/{cluster.name}")

    with pytest.raises(StoreError, match="was deleted during the run"):
        cluster.enrich_through(once(lambda exchange: exchange.is_update, delete))
    assert cluster.server.indices(cluster.name) == []


def test_a_rollover_with_a_write_block_during_the_run(cluster):
    server, alias, first = cluster.server, cluster.name, f"{cluster.name}-000001"
    server("PUT", f"/{first}", {"aliases": {alias: {"is_write_index": True}}})
    old, new = cluster.add(corpus(60)), {f"new-{n}": d for n, d in corpus(10, seed=1).items()}

    def roll_over(_):
        server("POST", f"/{alias}/_rollover")
        server("PUT", f"/{first}/_settings", {"index.blocks.write": True})
        cluster.add(new)

    summary = cluster.enrich_through(once(lambda e: e.is_update, lambda _: None, roll_over))
    assert summary.written + summary.failed == 70
    assert {failure.index for failure in summary.failures} == {first}
    assert all("write block" in failure.reason for failure in summary.failures)
    assert all("ucphrase" in source for source in cluster.sources(f"{alias}-000002").values())
    assert "has a write block" in cluster.index.status().problems[0]
    server("PUT", f"/{first}/_settings", {"index.blocks.write": False})
    assert cluster.index.enrich(workers=1).written == summary.failed > 0
    cluster.assert_enriched(old | new)


def test_an_alias_swapped_during_the_run_is_followed(cluster):
    server, alias = cluster.server, cluster.name
    cluster.add(corpus(50), f"{alias}-1")
    new = cluster.add(corpus(40, seed=1), f"{alias}-2")
    server("PUT", f"/{alias}-1/_alias/{alias}")

    def swap(_):
        moves = {"remove": f"{alias}-1", "add": f"{alias}-2"}
        actions = [{verb: {"index": index, "alias": alias}} for verb, index in moves.items()]
        server("POST", "/_aliases", {"actions": actions})

    assert cluster.enrich_through(once(lambda exchange: exchange.is_update, swap)).failed == 0
    cluster.assert_enriched(new)
    counts = {entry["phrase"]: entry["doc_count"] for entry in cluster.index.vocab(top=None)}
    assert counts == cluster.facet(field="ucphrase.phrases")
    assert server("GET", f"/{alias}-1")[f"{alias}-1"]["aliases"] == {}
