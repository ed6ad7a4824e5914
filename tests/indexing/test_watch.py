import signal
from datetime import UTC, datetime

import pytest

from tests.support import corpus, cycles, start, wait_for, without_enrichment
from ucphrase_index import StoreError

BOGS = {"abstract": "Peat bogs store carbon. We map peat bogs and coral reefs."}


def doc_counts(place):
    return {entry["phrase"]: entry["doc_count"] for entry in place.index.vocab(top=None)}


def test_a_cycle_reads_only_what_changed_and_patches_the_vocabulary(place):
    if place.server:
        place.create(shards=2)
    documents = place.add(corpus(80))
    with cycles(place) as cycle:
        assert next(cycle).written == 80
        assert [next(cycle).documents for _ in range(4)][-1] == 0
        edited = (
            place.sources()["5"] | BOGS
        )  # With its old enrichment, as a partial update leaves it.
        documents |= without_enrichment(place.add({"5": edited, "new": BOGS}))
        summary = next(cycle)
        assert (summary.documents, summary.written) == (2, 2)
        next(cycle)
    place.assert_enriched(documents)
    counts = doc_counts(place)
    assert (counts["peat bog"], counts["coral reef"]) == (
        2,
        place.index.search(mentions="coral reef").total,
    )


def test_a_modified_field_is_followed_and_a_full_comparison_finds_the_rest(cluster):
    cluster.add(corpus(10))
    now = datetime.now(UTC).isoformat()
    with cycles(cluster, modified_field="date") as cycle:
        next(cycle)
        cluster.add({"stamped": BOGS | {"date": now}, "unstamped": BOGS})
        summary = next(cycle)
        assert (summary.documents, summary.written) == (1, 1)
    with cycles(cluster, modified_field="date", full_every=0.001) as cycle:
        next(cycle)
        cluster.add({"later": BOGS})
        assert next(cycle).written == 1
    assert doc_counts(cluster)["peat bog"] == 3


def test_a_new_index_behind_a_pattern_is_checked_and_taken_in(cluster):
    cluster.create(shards=3)
    cluster.add(corpus(10))
    with cycles(cluster, f"{cluster.name}*") as cycle:
        next(cycle)
        cluster.add({"1": BOGS}, f"{cluster.name}-2")
        assert next(cycle).written == 1
        cluster.server("PUT", f"/{cluster.name}-3", {"mappings": {"_source": {"excludes": ["x"]}}})
        with pytest.raises(StoreError, match="pruned"):
            next(cycle)


def test_watching_stops_when_the_index_is_cleaned(embedded):
    documents = embedded.add(corpus(3))
    with cycles(embedded) as cycle:
        next(cycle)
        embedded.index.clean()
        with pytest.raises(StoreError, match="changed or cleaned"):
            next(cycle)
    assert embedded.sources() == documents


def test_the_command_starts_on_an_empty_index_and_ends_on_sigterm(elastic):
    elastic.create(mappings={"properties": {"abstract": {"type": "text"}}})
    process = start(
        "enrich", elastic.name, "--field", "abstract", "--watch", "--interval", 0.1, *elastic.flags
    )
    try:
        wait_for(lambda: elastic.index.status().vocabulary == 0)
        elastic.add({"1": BOGS})
        wait_for(lambda: "peat bog" in doc_counts(elastic))
    finally:
        process.send_signal(signal.SIGTERM)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
