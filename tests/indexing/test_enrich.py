"""The main job on every store."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from tests.support import (
    COMMAND,
    FIELD_FLAGS,
    FIELDS,
    ROOT,
    assert_matches_its_text,
    corpus,
    without_enrichment,
)
from ucphrase_index import Index, ModelError, StoreError, UsageError
from ucphrase_index._analysis.english_analyser import EnglishAnalyser
from ucphrase_index._catalog import snapshot
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._stores.base import Ref


def enrichments(place, name=None):
    return {id_: source["ucphrase"] for id_, source in place.sources(name).items()}


def test_enriches_in_place_and_builds_the_vocabulary(place):
    documents = place.add(corpus(60))
    summary = place.enrich(date_field="date")
    assert (summary.documents, summary.written, summary.failed) == (60, 60, 0)
    place.assert_enriched(documents)

    stored = enrichments(place)
    vocabulary = place.index.vocab(top=None)
    assert {e["phrase"]: e["doc_count"] for e in vocabulary} == Counter(
        p for e in stored.values() for p in e["phrases"]
    )
    assert [entry["rank"] for entry in vocabulary] == list(range(1, summary.vocabulary + 1))
    standing = [(entry["termhood"], entry["quality"]) for entry in vocabulary]
    assert standing == sorted(standing, reverse=True)
    reefs = next(entry for entry in vocabulary if entry["phrase"] == "coral reef")
    uses = [d for d in documents.values() if "coral reefs" in str(d).lower()]
    assert (reefs["label"], reefs["variants"]) == ("coral reefs", ["coral reefs"])
    assert reefs["first_seen"] == min(d["date"] for d in uses)
    assert reefs["count"] == sum(
        f"{d['title']} {d['abstract']}".lower().count("coral reefs") for d in uses
    )

    facet = place.index.search().facets[0]
    assert facet.count == max(Counter(k for e in stored.values() for k in e["topics"]).values())
    assert place.index.search(phrases=facet.phrase).total == facet.count
    assert place.index.search(mentions="Coral  Reefs.").total == len(uses)


def test_later_runs_write_only_what_is_new_edited_or_of_another_recipe(place):
    documents = place.add(corpus(20))
    place.enrich(top_k=3)
    assert place.index.enrich().written == 0

    stale = place.sources()["3"] | {"abstract": "Peat bogs store carbon. Peat bogs dry out."}
    documents |= without_enrichment(place.add({"3": stale, "new": {"title": "Glass recycling"}}))
    status = place.index.status()
    assert (status.documents, status.current, status.stale, status.missing) == (21, 19, 1, 1)
    summary = place.index.enrich()
    assert (summary.written, summary.unchanged) == (2, 19)
    place.assert_enriched(documents)
    assert max(len(e["keyphrases"]) for e in enrichments(place).values()) == 3
    assert "peat bog" in {entry["phrase"] for entry in place.index.vocab(top=None)}

    assert place.index.enrich(fields=FIELDS[::-1]).written == 0
    assert place.index.enrich(top_k=4).written == place.index.enrich(force=True).written == 21


def test_documents_without_phrases_are_counted_and_done_once(place):
    values = [
        "",
        " \n\t",
        None,
        "It is as it was, and it is as it was.",
        "도서관은 오래된 지도를 보관한다.",
    ]
    place.add(
        {str(n): {"abstract": value} for n, value in enumerate(values)} | {"x": {"title": ""}}
    )
    summary = place.enrich()
    assert (summary.written, summary.empty, summary.unsupported) == (6, 6, 1)
    assert all(
        e["keyphrases"] == e["phrases"] == e["spans"] == [] for e in enrichments(place).values()
    )
    assert place.enrich().written == 0
    assert place.index.status().unsupported == 1


def test_arrays_objects_and_dotted_names(place):
    place.add(
        {
            "flat": {"dc.title": "Rare book care"},
            "deep": {"dc": {"title": "Rare book care"}},
            "list": {
                "dc": [
                    {"title": ["We map urban heat", None, 7]},
                    {"title": "islands of coral reefs"},
                ]
            },
        }
    )
    place.enrich(fields=["dc.title"])
    for source in place.sources().values():
        assert_matches_its_text(source, ["dc.title"])
    stored = enrichments(place)
    assert stored["flat"] == stored["deep"]
    assert {(span["item"], span["phrase"]) for span in stored["list"]["spans"]} >= {
        (1, "coral reef")
    }
    assert not any("heat island" in phrase for phrase in stored["list"]["phrases"])


def test_spellings_share_one_facet(place):
    place.add(
        {
            str(n): {"title": t}
            for n, t in enumerate(["Oral History.", " oral history ", "ORAL  HISTORY:"])
        }
    )
    place.enrich(fields=["title"])
    facet = place.index.search().facets[0]
    assert (facet.phrase, facet.count, place.index.search(phrases=facet.phrase).total) == (
        "oral history",
        3,
        3,
    )


def test_boilerplate_ranks_below_the_subject(embedded):
    ending = " Experimental results follow in this doctoral thesis."
    embedded.add({id_: d | {"abstract": d["abstract"] + ending} for id_, d in corpus(50).items()})
    embedded.enrich()
    for enrichment in enrichments(embedded).values():
        assert not {"doctoral thesis", "experimental results"} & set(enrichment["keyphrases"][:3])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fields": ["abstarct"]}, StoreError, "Did you mean 'abstract'"),
        ({"fields": ["title.keyword"]}, StoreError, 'Use `fields="title"`'),
        ({"fields": ["pages"]}, StoreError, "not text"),
        ({"fields": None}, UsageError, "`fields`"),
        ({"date_field": "dat"}, StoreError, "Did you mean 'date'"),
        ({"target": "date"}, StoreError, "already has a field 'date'"),
        ({"target": "title"}, UsageError, "both read and written"),
        ({"top_k": 0}, UsageError, "`top_k`"),
        ({"model": "nowhere"}, ModelError, "no model at"),
        ({"query": '{"no_such": 1}'}, (StoreError, UsageError), "query"),
    ],
)
def test_refusals_write_nothing(place, options, error, message):
    documents = place.add(corpus(2))
    with pytest.raises(error, match=message):
        place.enrich(**options)
    place.assert_untouched(documents)


def test_missing_and_empty_indices(place):
    with pytest.raises(StoreError, match="no index"):
        place.enrich()
    place.store.create(place.name)
    with pytest.raises(StoreError, match="is empty"):
        place.enrich()
    place.assert_untouched({})


def test_a_bare_run_never_switches_models(embedded, tmp_path, shipped):
    embedded.add(corpus(3))
    folder = shutil.copytree(ROOT / "tests/stored/model-1", tmp_path / "mine")
    embedded.enrich(model="mine")
    Model.build(shipped.files, {**shipped.manifest["attention"], "threshold": 1}, {}).save(folder)
    with pytest.raises(ModelError, match="now holds"):
        embedded.index.enrich()
    assert embedded.enrich(model=folder).written == 3
    shutil.rmtree(folder)
    with pytest.raises(ModelError, match="was enriched with the model"):
        embedded.index.enrich()


def test_query_limits_the_pass_and_the_vocabulary_covers_all_passes(place):
    documents = place.add(corpus(30))
    for word in ("coral", "tidal"):
        place.enrich(query=word)
    done = {id_ for id_, source in place.sources().items() if "ucphrase" in source}
    assert done == {id_ for id_, d in documents.items() if re.search("(?i)coral|tidal", str(d))}
    assert {"coral reef", "tidal energy"} <= {
        entry["phrase"] for entry in place.index.vocab(top=None)
    }


def test_rerank_gives_the_keyphrases_of_a_first_run_and_writes_only_changes(place):
    documents = corpus(40)
    place.add(dict(list(documents.items())[:25]))
    place.enrich()
    place.add(dict(list(documents.items())[25:]))
    assert place.enrich().written == 15
    assert place.enrich(rerank=True).written > 0
    assert place.enrich(rerank=True).written == 0
    place.add(documents, f"{place.name}-b")
    Index(f"{place.name}-b", **place.location).enrich(fields=FIELDS, workers=1)
    revised, fresh = enrichments(place), enrichments(place, f"{place.name}-b")
    for id_, own in revised.items():  # A revision keeps the stored areas, and the topics' weights.
        assert own | {"areas": [], "topics": []} == fresh[id_] | {"areas": [], "topics": []}


@pytest.mark.parametrize("numbers", [(0, 1, 2), (1, 2, 3)])
def test_slices_give_the_single_result(place, numbers):
    place.add(place.add(corpus(50)), f"{place.name}-b")
    whole = Index(f"{place.name}-b", **place.location)
    whole.enrich(fields=FIELDS, workers=1)
    if numbers[0]:
        assert place.enrich(step="statistics").written == 0
    assert sum(place.enrich(slice=f"{number}/3").written for number in numbers) == 50
    place.enrich(step="vocabulary")
    assert enrichments(place) == enrichments(place, f"{place.name}-b")
    assert place.index.vocab(top=None) == whole.vocab(top=None)


@pytest.mark.parametrize("mode", [{}, {"force": True}, {"rerank": True}])
def test_an_index_larger_than_the_sample_is_written_once(place, monkeypatch, mode):
    monkeypatch.setattr(snapshot, "MAX_SAMPLE_DOCUMENTS", 30)
    documents = place.add(corpus(100))
    summary = place.enrich(**mode)
    assert (summary.documents, summary.written) == (100, 100)
    place.assert_enriched(documents)
    counts = Counter(phrase for e in enrichments(place).values() for phrase in e["phrases"])
    assert {entry["phrase"]: entry["doc_count"] for entry in place.index.vocab(top=None)} == counts


def test_dest_leaves_the_original_alone_and_follows_it(place):
    documents, side = place.add(corpus(12)), f"{place.name}-side"
    assert place.enrich(dest=side, date_field="date").written == 12
    assert place.sources() == documents
    place.store.delete([Ref(place.name, "0")])
    place.add({"1": {"title": "Glass recycling"}})
    assert place.index.enrich().written == 1
    copies = place.sources(side)
    assert sorted(map(int, copies)) == list(range(1, 12))
    for copy in copies.values():
        assert_matches_its_text(copy)
    assert [hit.id for hit in place.index.search("glass", phrases="glass recycling").hits] == ["1"]
    assert place.index.status().current == 11
    place.index.clean()
    assert place.store.describe(side) == []
    with pytest.raises(StoreError, match="not the side index"):
        place.enrich(dest=place.name)


def test_clean_removes_all_that_was_written_and_nothing_else(place):
    documents = place.add(corpus(8))
    neighbour = Index(f"{place.name}-b", **place.location)
    place.add(documents, neighbour.name)
    neighbour.enrich(fields=FIELDS, workers=1)
    place.enrich()
    place.enrich(target="tags", vocab_index=f"{place.name}-words")
    assert place.index.clean().failed == 0
    assert place.sources() == documents
    assert place.index.status().settings is None
    for name in (f"ucphrase-vocab-{place.name}", f"{place.name}-words"):
        assert place.store.tables.size(name) is None
    assert neighbour.status().current == 8
    assert neighbour.vocab()
    assert place.enrich().written == 8


def test_a_pattern_skips_the_products_own_indices(place):
    for suffix in "ab":
        place.add(corpus(3), f"{place.name}-{suffix}")
    both = Index(f"*{place.name}*", **place.location)
    assert both.enrich(fields=FIELDS, workers=1).written == 6
    summary = both.enrich()
    assert (summary.documents, summary.written) == (6, 0)
    assert both.search().total == 6
    both.clean()


def test_a_document_past_the_limit_is_named_and_the_rest_are_written(embedded):
    embedded.add(corpus(2) | {"huge": {"abstract": "word " * 3_300_000}})
    summary = embedded.enrich()
    assert (summary.written, summary.failed, summary.failures[0].id) == (2, 1, "huge")
    assert "limit is 16,000,000" in summary.failures[0].reason


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is Linux's")
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.long
def test_a_document_that_exhausts_memory_is_named_and_the_rest_are_written(embedded, workers):
    documents = corpus(50)
    embedded.add({"0": documents["0"], "monster": {"abstract": "1,1," * 2_000_000}} | documents)
    capped = ["bash", "-c", 'ulimit -d 500000; exec "$@"', "-", *COMMAND]
    options = [*FIELD_FLAGS, *embedded.flags, "--workers", str(workers), "--format", "json"]
    done = subprocess.run([*capped, "enrich", embedded.name, *options], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (3, False), done.stderr
    assert json.loads(done.stdout)["written"] == 50
    assert b"monster: a worker ran out of memory" in done.stderr


@pytest.mark.slow
def test_a_huge_document_that_fits_is_enriched(embedded):
    documents = embedded.add(corpus(2) | {"book": {"abstract": "We saw sand dunes. " * 30_000}})
    assert embedded.enrich().written == 3
    embedded.assert_enriched(documents)


def test_a_new_version_of_an_analyser_makes_documents_stale(embedded, monkeypatch):
    embedded.add(corpus(5))
    embedded.index.enrich(fields="title", workers=1)
    assert embedded.index.status().stale == 0
    monkeypatch.setattr(EnglishAnalyser, "version", EnglishAnalyser.version + 1)
    assert embedded.index.status().stale == 5
    assert embedded.index.enrich(workers=1).written == 5
