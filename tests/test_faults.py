"""Faults and concurrent writers, through a proxy in front of each real server."""

import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.servers.local import free_port
from tests.servers.proxy import EXPIRED, Proxy, Storm
from tests.servers.writer import Editor
from tests.support import FIELDS, corpus, run, start, wait_for
from ucphrase_index import Index, StoreError
from ucphrase_index._stores.cluster import connection

FIELD_FLAGS = ["--field", "title", "--field", "abstract"]


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_WAIT", 0.005)


def enrich_through(place, rule, **address):
    with (
        Proxy(place.server.url, rule) as proxy,
        Index(place.name, url=proxy.url, **address) as index,
    ):
        return index.enrich(fields=FIELDS, workers=1)


def once(applies, *actions):
    """A rule that answers the first requests that it applies to, one action each."""
    left = list(actions)

    def rule(exchange):
        return left.pop(0)(exchange) if applies(exchange) and left else None

    rule.left = left
    return rule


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
    summary = enrich_through(cluster, rule)
    assert (summary.documents, summary.written, rule.left) == (450, 450, [])
    cluster.assert_enriched(documents)


def test_shards_that_keep_failing_fail_the_run(cluster):
    cluster.add(corpus(300))
    with pytest.raises(StoreError, match="shards kept failing"):
        enrich_through(
            cluster, lambda e: e.with_failed_shard() if e.is_later_page else None, retries=2
        )
    assert cluster.store.tables.size(f"ucphrase-vocab-{cluster.name}") is None


def test_a_stall_and_rejected_items_are_retried(elastic):
    documents = elastic.add(corpus(5))
    rule = once(
        lambda e: e.is_update,
        lambda _: (time.sleep(4), (504, {}))[1],
        lambda e: e.rejecting(lambda n: n < 2),
    )
    assert enrich_through(elastic, rule, timeout=3).written == 5
    assert not rule.left
    elastic.assert_enriched(documents)


def test_retries_are_bounded(elastic):
    elastic.add(corpus(5))
    tries = []

    def always_busy(exchange):
        return (
            tries.append(1) or exchange.rejecting(lambda n: n == 0) if exchange.is_update else None
        )

    summary = enrich_through(elastic, always_busy, retries=3)
    assert (len(tries), summary.written, summary.failed) == (4, 4, 1)
    assert "rejected_execution" in summary.failures[0].reason


def test_an_edit_is_kept_and_retagged_and_a_deletion_stays(cluster):
    documents = cluster.add(corpus(5))

    def meddle(_):
        documents.update(cluster.add({"1": {"abstract": "Peat bogs store carbon."}}))
        cluster.server("DELETE", f"/{cluster.name}/_doc/2")
        del documents["2"]

    summary = enrich_through(cluster, once(lambda exchange: exchange.is_update, meddle))
    assert (summary.written, summary.deleted, summary.failed) == (4, 1, 0)
    cluster.assert_enriched(documents)


@pytest.mark.parametrize("block", ["write", "read_only_allow_delete"])
def test_a_block_during_the_run_stops_it_with_the_reason(cluster, block):
    documents = cluster.add(corpus(5))

    def impose(_):
        cluster.server("PUT", f"/{cluster.name}/_settings", {f"index.blocks.{block}": True})

    with pytest.raises(StoreError, match="blocked for writes"):
        enrich_through(cluster, once(lambda exchange: exchange.is_update, impose))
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
        return Index(cluster.name, **cluster.where).enrich(force=True, date_field="date", workers=1)

    with ThreadPoolExecutor(3) as threads:
        threads.submit(read)
        try:
            summaries = list(threads.map(enrich, range(2)))
        finally:
            done.set()
    assert ([summary.failed for summary in summaries], sizes) == ([0, 0], {size})
    assert len(cluster.server.indices(name)) == 1
    cluster.assert_enriched(documents)


def test_every_fault_with_a_concurrent_writer_and_kill_9(elastic):
    elastic.create(shards=2)
    documents = elastic.add(corpus(3000))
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
        with Editor(elastic.server, elastic.name, documents, seed=7) as editor:
            process = start(*command, "--max-rate", 400)
            wait_for(lambda: enriched_count(elastic) > 300)
            process.kill()
            process.communicate()
            assert json.loads(run(*command).stdout)["unchanged"] > 200
        # Each edit drops the enrichment, so one that is there was written for the present text.
        editor.assert_nothing_lost_or_stale(elastic.sources())
        run(*command)
    assert set(storm.seen) == storm.kinds
    assert editor.edits > 10
    elastic.assert_enriched(documents)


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
