"""Worker processes that read, write and tally for themselves."""

import json
import time
from contextlib import suppress
from itertools import pairwise

import psutil
import pytest

from tests.clinical import clinical_corpus
from tests.servers.proxy import Proxy
from tests.support import FIELD_FLAGS, FIELDS, corpus, run, start, wait_for
from ucphrase_index import Index, UsageError
from ucphrase_index._catalog import remembering
from ucphrase_index._vocabulary import builder


def enrichments(place, name=None):
    return {id_: source["ucphrase"] for id_, source in place.sources(name).items()}


def test_processes_give_the_single_result_and_the_parent_reads_no_text(place, monkeypatch):
    twin = Index(f"{place.name}-b", **place.location)
    documents = place.add(place.add(clinical_corpus(600)), twin.name)
    twin.enrich(fields=FIELDS, workers=1)
    with monkeypatch.context() as patch:
        for method in ("fetch", "update"):
            patch.setattr(type(place.store), method, None)  # Only this process's.
        assert place.enrich(workers=2).written == 600
        assert place.enrich(workers=2).unchanged == 600
    place.assert_enriched(documents)
    assert enrichments(place) == enrichments(place, twin.name)
    assert place.index.vocab(top=None) == twin.vocab(top=None)


def test_a_lost_workers_slices_are_done_again_and_no_worker_outlives_its_parent(elastic):
    documents = elastic.add(corpus(900))
    command = ["enrich", elastic.name, *FIELD_FLAGS, *elastic.flags, "--workers", 2]
    process = start(*command, "--max-rate", 300, "--format", "json")
    wait_for(lambda: elastic.index.status().current)
    psutil.Process(process.pid).children()[0].kill()
    output, notes = process.communicate()
    summary = json.loads(output)
    assert notes.count("A worker ended") == 1
    assert (summary["written"] + summary["unchanged"], summary["documents"]) == (900, 900)
    elastic.assert_enriched(documents)
    counts = {entry["phrase"]: entry["doc_count"] for entry in elastic.index.vocab(top=None)}
    assert counts == elastic.facet(field="ucphrase.phrases")

    process = start(*command, "--max-rate", 10, "--top-k", 3)
    wait_for(lambda: len(psutil.Process(process.pid).children()) == 2)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.communicate(timeout=30)

    def has_ended(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(has_ended, workers)), 30)


def test_a_busy_cluster_gets_smaller_requests_and_fewer_at_once(elastic, monkeypatch):
    monkeypatch.setattr("ucphrase_index._stores.cluster.connection._FIRST_WAIT", 0.005)
    documents, accepted = elastic.add(corpus(1500)), []

    def small_only(exchange):
        if exchange.is_update and len(exchange.body) > 110_000:
            return exchange.rejecting(lambda _: True)
        accepted.extend([len(exchange.body)] * exchange.is_update)
        return None

    summary = elastic.enrich_through(small_only)
    assert (summary.written, summary.failed) == (1500, 0)
    assert sorted(accepted)[len(accepted) // 2] > 50_000
    elastic.assert_enriched(documents)


def test_max_rate_holds_for_all_the_workers_together(elastic):
    elastic.add(corpus(400))
    writes = []

    def note(exchange):
        if exchange.is_update:
            writes.append((time.monotonic(), exchange.body.count(b"\n") // 2))

    with Proxy(elastic.server.url, note) as proxy:
        run(
            "enrich",
            elastic.name,
            *FIELD_FLAGS,
            "--url",
            proxy.url,
            "--workers",
            2,
            "--max-rate",
            100,
        )
    assert sum(count for _, count in writes) == 400
    assert sum(later[0] - earlier[0] for earlier, later in pairwise(writes)) > 2.5


def test_the_lean_layout_has_the_same_facets_and_less_of_the_rest(place):
    place.add(corpus(40) | {"odd": {"title": "Glass recycling"}})
    place.enrich()
    full, vocabulary = enrichments(place), place.index.vocab(top=None)
    assert place.enrich(lean=True).written == 41
    assert place.index.enrich(workers=1).unchanged == 41
    for id_, lean in enrichments(place).items():
        assert lean == full[id_] | {"spans": [], "recipe": lean["recipe"]}
    shared = [entry["phrase"] for entry in vocabulary if entry["doc_count"] > 1]
    assert [entry["phrase"] for entry in place.index.vocab(top=None)] == shared
    assert len(shared) < len(vocabulary)
    with pytest.raises(UsageError, match="Leave one out"):
        place.enrich(nested_spans=True)
    assert place.enrich(lean=False).written == 41
    assert enrichments(place) == full


def test_lean_is_suggested_once_for_a_large_index(embedded, monkeypatch, caplog):
    embedded.add(corpus(5))
    monkeypatch.setattr(remembering, "_MIN_DOCUMENTS_FOR_LEAN_ADVICE", 5)
    for _ in range(2):
        embedded.enrich()
    assert caplog.text.count("`lean=True`") == 1


def test_work_that_was_left_undone_is_reported(embedded, monkeypatch, caplog):
    embedded.add(corpus(30))
    embedded.enrich(step="statistics")
    written = embedded.enrich(slice="0/2", top_k=3).written
    assert "every slice must run again" in caplog.text
    embedded.enrich(step="vocabulary")
    assert f"{30 - written} documents have no enrichment" in caplog.text
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(builder, "Ranks", lambda _: 1 / 0)
        embedded.enrich()
    assert "vocabulary is being built" in embedded.index.status().problems[0]
    assert embedded.enrich(type_tagger="full").written == 0
    assert not embedded.index.status().problems
