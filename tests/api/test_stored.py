"""What earlier releases wrote still opens, and `enrich` brings it up to date."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from tests.support import FIELDS, FIRST_MODEL, ROOT, run
from ucphrase_index import Index, Tagger
from ucphrase_index._catalog.collection import Collection

STORED = ROOT / "tests/stored/format-1"
SECOND = ROOT / "tests/stored/format-2"


def test_the_embedded_store_with_its_config_and_curation_files():
    Path("old.db").write_bytes(gzip.decompress((STORED / "store.sqlite.gz").read_bytes()))
    shutil.copy(STORED / "ucphrase.yaml", ".")
    assert json.loads(run("status", "papers").stdout)["stale"] == 3
    with Index("papers", db="old.db") as index:
        assert index.search("tidal", phrases="tidal energy").total == 2
        assert "Sea Ice" in [entry["label"] for entry in index.vocab()]
        assert index.enrich(curation=STORED / "rules.yaml", workers=1).written == 3
        assert index.upgrade(workers=1).written == 0
        assert index.search("tidal", phrases="tidal energy").total == 2
        assert index.status().settings["schema"] == 3
        assert index.clean().written == 3


def test_a_clusters_documents_state_and_vocabulary(elastic):
    elastic.restore(STORED)
    assert "Sea Ice" in [entry["label"] for entry in elastic.index.vocab()]
    assert elastic.index.search(phrases="tidal energy").total == 2
    assert elastic.index.enrich(workers=1).written == 3
    assert elastic.index.enrich(workers=1).unchanged == 3
    [problem] = elastic.index.status().problems
    assert "ucphrase.schema, ucphrase.unsupported. That mapping cannot change. Reindex" in problem
    assert elastic.store.describe(elastic.name)[0].fields["ucphrase.topics"] == "keyword"
    assert "Sea Ice" in [entry["label"] for entry in elastic.index.vocab()]


def test_the_second_releases_index_with_its_thesaurus_and_curation(place):
    """Only the store has the rules and the headings: their files are not on this machine."""
    index = place.restore(SECOND)
    status = index.status()
    assert (status.stale, status.languages) == (19, {"en": 17, "de": 2})
    assert index.search(phrases="Tidal energy", facet="subjects").total == 7
    assert index.search(phrases="tidal power").total == 7
    assert index.search(language="de").total == 2

    place.add({"new": {"title": "Tide mills", "abstract": "Tidal power meets pack ice."}})
    assert index.enrich(workers=1).failed == 0
    new = place.sources()["new"]["ucphrase"]
    assert set(new["subjects"]) == {"Tidal energy", "Sea ice"}
    assert "tidal energy" in new["topics"]
    assert "Sea Ice" in [entry["label"] for entry in index.vocab()]
    assert index.search(language="de").total == 2
    assert (index.status().current, index.status().problems) == (20, [])
    assert index.clean().written == 20


def test_a_long_form_that_the_second_release_spread_is_taken_back(place):
    index = place.restore(SECOND)
    assert "kestrel merger plan" in place.sources()["7"]["ucphrase"]["topics"]
    assert any("long form" in problem for problem in index.status().problems)
    before = {facet.phrase for facet in index.search(facets=50).facets}
    index.enrich(workers=1)
    assert "kestrel" not in json.dumps(place.sources()["7"])
    after = {facet.phrase for facet in index.search(facets=50).facets}
    # That release also cut the last letter off the German word.
    assert before - after == {"kestrel merger plan", "wärmepump"} and "wärmepumpe" in after


def test_the_second_releases_mapping_is_repaired(cluster):
    def found(words):
        query = {"query": {"query_string": {"query": words}}}
        return cluster.server("POST", f"/{cluster.name}/_count", query)["count"]

    index = cluster.restore(SECOND)
    stored = cluster.sources()["0"]["ucphrase"]
    searches = ["en", "de", *(f"{stored[name][:4]}*" for name in ("model", "recipe", "text_hash"))]
    assert all(map(found, searches))
    assert any("ucphrase.language" in problem for problem in index.status().problems)
    index.enrich(workers=1)
    assert not any(map(found, searches))
    assert cluster.facet(field="_ucphrase_language") == {"en": 17, "de": 2}
    assert (index.status().problems, index.enrich(workers=1).written) == ([], 0)


def test_the_second_releases_embedded_store_gets_its_dates_in_utc(embedded):
    embedded.restore(SECOND)
    collection = Collection.open(embedded.store, embedded.name)
    assert collection.store.counts.timeline(collection.dated(), 4).documents["2024"] == 1


def test_the_second_releases_curation_file_and_thesaurus_keep_their_meaning():
    files = {"curation": SECOND / "rules.yaml", "thesaurus": SECOND / "headings.csv"}
    tagger = Tagger(fields=FIELDS, **files)
    stored = json.loads((SECOND / "cluster.json").read_text())["papers"]["documents"]["18"]
    new = tagger.tag(stored)
    assert new["spans"] == stored["ucphrase"]["spans"]
    assert new["subject_ids"] == stored["ucphrase"]["subject_ids"] == ["https://example.org/1"]
    assert not any(phrase.startswith("last ") for phrase in new["phrases"])


@pytest.mark.parametrize(
    ("folder", "text", "scores"),
    [
        (
            "model-3",
            "Old reports show neural networks rising.",
            {"neural network": 0.936, "report": 0.351},
        ),
        (
            "model-4",
            "Die künstliche Intelligenz verändert den öffentlichen Dienst.",
            {"künstliche intelligenz": 0.81, "öffentlicher dienst": 0.586},
        ),
    ],
)
def test_the_second_releases_model_folders(folder, text, scores):
    """They are the shipped models, cut down to the subwords of these sentences."""
    found = Tagger(SECOND.parent / folder).tag(text)
    assert dict(zip(found["keyphrases"], found["keyphrase_scores"], strict=True)) == scores


def test_the_second_releases_type_model():
    found = Tagger(types=SECOND.parent / "types-2").tag("We study sea ice.")
    assert found["types"] == {"method__new_": [], "subject": ["sea ice"]}


def test_a_model_of_the_first_format_gives_the_keys_and_spans_that_it_gave():
    options = {"model": FIRST_MODEL, "fields": FIELDS, "curation": STORED / "rules.yaml"}
    tagger = Tagger(**options)
    for source in json.loads((STORED / "cluster.json").read_text())["papers"]["documents"].values():
        old, new = source["ucphrase"], tagger.tag(source)
        assert new["text_hash"] == old["text_hash"]
        assert [s | {"score": 0} for s in new["spans"]] == [s | {"score": 0} for s in old["spans"]]


@pytest.mark.parametrize("encoder", ["transformer", "bilstm"])
@pytest.mark.torch
def test_the_first_type_models(encoder):
    """Tiny ones, over a made-up encoder and the sentences of `tests.labelled`."""
    folder = STORED.parent / "types-1" / encoder
    assert Tagger(types=folder).tag("We study sea ice.")["types"] == {"old": ["sea ice"]}


@pytest.mark.torch
def test_the_first_model_with_another_classifier():
    tagger = Tagger(STORED.parent / "model-2", precision="fp32")
    assert [
        span["text"] for span in tagger.tag("Old reports show neural networks rising.")["spans"]
    ] == ["neural networks"]
