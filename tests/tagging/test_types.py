"""Types in an index, and in everything that reads one."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import FIELDS, ROOT, corpus, run, write_lines
from ucphrase_index import ModelError, Tagger, UsageError
from ucphrase_index._stores.base import Ref

OTHER = ROOT / "tests/stored/types-1/bilstm"  # Its one type is "Old".


def documents():
    made = dated_corpus()
    for number, source in enumerate(made.values()):
        source["abstract"] += " It was done by sampling last year." * (number % 4 == 0)
    return made


def test_types_reach_documents_facets_the_vocabulary_and_trends(place, type_model):
    originals, index = place.add(documents()), place.index
    place.enrich(types=type_model, date_field="date", nested_spans=place.server is not None)
    place.assert_enriched(originals)
    stored = [source["ucphrase"] for source in place.sources().values()]
    assert index.enrich(workers=1).unchanged == index.status().current == len(originals)

    def holding(slug, key):
        return sum(key in enrichment["types"][slug] for enrichment in stored)

    sampled = holding("method__new_", "sampling")
    assert sampled == len(originals) // 4
    result = index.search(types="Method (new)=Sampling")
    assert (result.total, result.types["method__new_"][0].count) == (sampled, sampled)
    assert index.search(types={"method__new_": "sampling"}).total == sampled
    assert list(index.search(types="subject").types) == ["subject"]
    for facet in index.search().types["subject"]:
        assert facet.count == holding("subject", facet.phrase)

    entries = {entry["phrase"]: entry for entry in index.vocab(top=None, type="Subject")}
    assert entries["sea ice"]["types"]["Subject"] == holding("subject", "sea ice")
    assert "sampling" not in entries
    before = index.vocab(top=None)
    place.store.state.delete(f"vocabulary/{place.name}")
    index.enrich(step="vocabulary")
    assert index.vocab(top=None) == before

    for options in ({}, {"type": "subject"}):
        trends = {t["phrase"]: t["type"] for t in index.trends(recent="2023", **options)}
        assert trends["quantum sensor"] == "Subject"
    assert "sampling" not in trends
    with pytest.raises(UsageError, match=r"no type 'Task'\. Use one of Method \(new\), Subject"):
        index.trends(type="Task")


def test_another_type_model_or_none_leaves_nothing_of_the_last(place, type_model):
    place.add(corpus(6))
    place.enrich()
    plain, vocabulary = place.sources(), place.index.vocab()
    assert place.enrich(types=OTHER).written == place.enrich(types=type_model).written == 6
    for source in place.sources().values():
        assert source["ucphrase"]["types"].keys() == {"subject", "method__new_"}
    assert place.enrich(types="").written == 6
    assert (place.sources(), place.index.vocab()) == (plain, vocabulary)
    settings = place.index.status().settings
    assert [settings[name] for name in ("types", "types_id", "type_names")] == [None] * 3
    with pytest.raises(UsageError, match="has no types"):
        place.index.search(types="Subject")


def test_where_a_document_cannot_be_indexed_again_old_types_are_at_least_null(elastic, type_model):
    originals = elastic.add({"0": {"title": "We study sea ice.", "abstract": "", "mass": 1e30}})
    elastic.enrich(types=OTHER)
    assert elastic.enrich(types=type_model).written == 1
    types = elastic.sources()["0"]["ucphrase"]["types"]
    assert (types.get("old"), types["subject"]) == (None, ["sea ice"])
    assert elastic.enrich(types="").written == 1
    assert elastic.sources()["0"]["ucphrase"].get("typed_spans") is None
    elastic.assert_enriched(originals)


def test_a_side_index_curation_and_a_model_that_has_gone(embedded, type_model):
    embedded.add({"1": {"abstract": "We study sea ice. This is about coral reefs.", "title": ""}})
    Path("rules.yaml").write_text("block: [sea ice]\nmerge:\n  reef system: [coral reef]")
    embedded.enrich(types=shutil.copytree(type_model, "copy"), dest="side", curation="rules.yaml")
    assert [facet.phrase for facet in embedded.index.search().types["subject"]] == ["reef system"]
    shutil.rmtree("copy")
    with pytest.raises(ModelError, match="cannot be loaded"):
        embedded.enrich()
    assert embedded.enrich(types=type_model).unchanged == 1


def test_tagged_records_keep_their_facets_when_loaded(place, type_model):
    record = {"id": "1", "text": "We study sea ice."}
    record["ucphrase"] = Tagger(types=type_model).tag(record)
    place.index.load(write_lines("a.jsonl", [record]))
    assert place.index.search(types="subject=sea ice").total == 1
    place.store.delete([Ref(place.name, "1")])
    place.store.refresh(place.name)
    assert place.index.search().types["subject"] == []


def test_the_commands_and_the_service(embedded, type_model):
    source = embedded.add(corpus(8))["0"]
    Path("ucphrase.yaml").write_text(f"types: {type_model}\nfields: [title, abstract]")
    name, flags = embedded.name, embedded.flags
    run("enrich", name, "--workers", 2, *flags)
    Path("ucphrase.yaml").write_text(f"types: {type_model}\ntype: Subject")
    stored = embedded.sources()["0"]["ucphrase"]
    assert (
        stored["typed_spans"] == Tagger(types=type_model, fields=FIELDS).tag(source)["typed_spans"]
    )
    assert "Type: Subject" in run("search", name, *flags).stdout
    listed = run("vocab", name, "--format", "csv", *flags).stdout.splitlines()
    assert {row["type"] for row in csv.DictReader(listed)} == {"Subject"}
    Path("ucphrase.yaml").unlink()
    with serving("serve", "--port", 0, "--workers", 1, *flags) as service:
        assert service.request("/tag", {"index": name, "document": source})[1] == {
            "enrichment": stored
        }
        assert "types" not in service.request("/tag", {"text": "Sea ice."})[1]["enrichment"]
    labels = write_lines("a.jsonl", [{"text": "We study sea ice.", "spans": [[9, 16, "subject"]]}])
    scores = json.loads(run("eval", labels, "--types", type_model, "--format", "json").stdout)
    assert scores["exact_labelled_f1"] == 100
