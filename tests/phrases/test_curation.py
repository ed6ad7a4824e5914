"""Blocking, keeping, merging and relabelling."""

from pathlib import Path

import pytest

from tests.servers.service import serving
from tests.support import FIRST_MODEL, assert_matches_its_text, corpus
from ucphrase_index import InputError, Tagger
from ucphrase_index._formats.curation import read_curation

YAML = """\
block: [Case Studies, thesis]
keep:
  - Internet of Things
  - "no"
merge:
  large language models: [LLMs, big language model]
  LM giants: LLM
relabel:
  sea ice: Sea Ice (Arctic)
"""
CSV = """\
My rules;;
Action;Phrase;To
block;Case Studies;
Block;thesis
;ignored;
keep;Internet of Things;
keep;no;
merge;LLMs;large language models
merge;big language model;large language models
merge;LM giants;LLM
relabel;sea ice;Sea Ice (Arctic)
"""
TEXT = (
    "Big language models run the internet of things. LLMs are used for sea ice. Case studies "
    "follow in this thesis."
)


@pytest.fixture
def rules():
    Path("rules.yaml").write_text(YAML)
    return "rules.yaml"


def test_yaml_and_csv_say_the_same(rules, splitter):
    Path("rules.csv").write_text(CSV, "utf-16")
    curation = read_curation(rules, splitter.readings)
    assert curation == read_curation("rules.csv", splitter.readings)
    assert curation.merge["lm giant"] == "large language model"


@pytest.mark.parametrize(
    ("model", "ranker", "ranked"),
    [
        ("shipped", "weighted", ["large language model", "sea ice", "internet of things"]),
        ("shipped", "tfidf", ["large language model", "internet of things", "sea ice"]),
        # The first model's frequencies make the merged phrase a common one, so there it comes last.
        (FIRST_MODEL, "weighted", ["internet of things", "sea ice", "large language model"]),
        (FIRST_MODEL, "tfidf", ["internet of things", "sea ice", "large language model"]),
    ],
)
def test_rules_shape_spans_phrases_and_keyphrases(rules, model, ranker, ranked):
    plain, curated = Tagger(model).tag(TEXT), Tagger(model, curation=rules, ranker=ranker).tag(TEXT)
    assert "case study" in plain["phrases"]
    assert [span["phrase"] for span in curated["spans"]] == [
        "large language model",
        "internet of things",
        "sea ice",
    ]
    assert not {"llm", "big language model", "case study", "thesis"} & set(curated["phrases"])
    assert curated["keyphrases"][:3] == ranked
    assert_matches_its_text({"text": TEXT, "ucphrase": curated}, ["text"])
    assert (
        "large language model"
        in Tagger(curation=rules, top_k=1).tag("Sea ice, sea ice and an LLM.")["phrases"]
    )


@pytest.mark.parametrize("ranker", ["weighted", "tfidf"])
def test_a_merged_phrase_has_the_weight_of_all_its_variants_and_comes_first(ranker):
    text = (
        "We map coral reefs. We map coral reefs again. We map peat bogs. We map raised mires. "
        "We map blanket mires. We map valley fens."
    )
    Path("rules.yaml").write_text("merge: {peat bogs: [raised mires, blanket mires, valley fens]}")
    assert Tagger(ranker=ranker).tag(text)["keyphrases"][0] == "coral reef"
    assert Tagger(curation="rules.yaml", ranker=ranker).tag(text)["keyphrases"][0] == "peat bog"


def test_enrich_rerank_and_serve_apply_them_alike(rules, elastic):
    documents = elastic.add(corpus(5) | {"x": {"abstract": TEXT}})
    elastic.enrich()
    before = elastic.sources()
    assert elastic.enrich(curation=rules, rerank=True).written == 1
    labels = {entry["phrase"]: entry["label"] for entry in elastic.index.vocab(top=None)}
    assert (labels["sea ice"], labels["large language model"]) == (
        "Sea Ice (Arctic)",
        "large language models",
    )
    assert elastic.index.search(mentions="LLMs").total == 1

    Path(rules).write_text(YAML.replace("Arctic", "polar"))
    assert elastic.enrich().written == 0
    assert "Sea Ice (polar)" in {entry["label"] for entry in elastic.index.vocab(top=None)}
    Path(rules).unlink()
    assert elastic.enrich().written == 0
    with serving("serve", "--port", 0, "--workers", 1, *elastic.flags) as service:
        _, answer = service.request("/tag", {"index": elastic.name, "document": documents["x"]})
    assert answer["enrichment"] == elastic.sources()["x"]["ucphrase"]
    assert (elastic.enrich(curation="").written, elastic.sources()) == (1, before)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("block: [a b]\nblok: [c]", "line 2: the action must be"),
        ("merge:\n  sea ice: pack ice\n  pack ice: sea ice", "go in a circle"),
        ("merge:\n  sea ice: pack ice\n  Sea-Ice: floe", "line 3: 'Sea-Ice' already goes to"),
        ("keep: [sea ice]\nblock: [Sea ice]", "blocked, and also kept"),
        ("relabel:\n  sea ice:", "say what to relabel"),
        ("block: [a\n", "not valid YAML"),
        ("- sea ice", "expected `name: value`"),
        ("version: 4", "Upgrade"),
        ("block: sea ice, coral reefs", "put a list in brackets"),
    ],
)
def test_a_bad_file_is_named_by_line(text, message, splitter):
    Path("rules.yml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_curation("rules.yml", splitter.readings)
