"""Completions, corrections and synonyms."""

import io
from contextlib import closing

import pytest

from tests.clinical import clinical_corpus
from tests.shop import shop
from tests.support import Place, on_the_full_server
from ucphrase_index._vocabulary.synonyms import synonym_lines

RULES = "merge:\n  armband: [sport sleeve]\n"
TEXTS = [
    "Use HTTP or HTTPS. The http server and the https server differ.",
    "A ski lay under grey skies. The ski was lost, and the skies cleared.",
    "Foreign aid fights AIDS. Hearing aids are aid too.",
    "Les élections à Besançon. Besançon is a city, and Besançon votes.",
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suggesting")
    (folder / "rules.yaml").write_text(RULES)
    with closing(Place("both", None, folder / "store.db")) as place:
        place.add(clinical_corpus() | {f"p{id_}": own for id_, own in shop(200).items()})
        place.add({f"t{n}": {"abstract": f"{text} Note {n}."} for n, text in enumerate(TEXTS * 2)})
        place.enrich(curation=folder / "rules.yaml", language="en")
        yield place.index


def synonyms(index, **options):
    index.export_vocab(file := io.BytesIO(), "synonyms", **options)
    return file.getvalue().decode().splitlines()


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("charger", "wall charger"),
        ("Sclero", "multiple sclerosis"),
        ("ms", "multiple sclerosis"),
        ("brain tumou", "brain tumor"),
        ("sport sl", "armband"),
        ("otterbx", "otterbox"),
        ("otter box", "otterbox"),
        ("samsng gal", "samsung galaxy"),
        ("mlar", "malaria"),
        ("besanc", "besancon"),
    ],
)
def test_a_completion_may_start_at_any_word_or_variant_and_forgives_an_error(index, typed, key):
    assert key in [own["phrase"].replace("ç", "c") for own in index.suggest(typed, size=4)]


def test_topics_come_before_everyday_words(index):
    topics = {entry["phrase"] for entry in index.vocab(top=None) if entry["topic_count"]}
    kinds = [own["phrase"] in topics for own in index.suggest("co", size=30)]
    assert kinds == sorted(kinds, reverse=True) and set(kinds) == {True, False}
    assert index.suggest("") == index.suggest("?!") == index.suggest("qqqqzz") == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("otterbx", "otterbox"),
        ("samsng galaxy", "samsung galaxy"),
        ("otter box", "otterbox"),
        ("wallcharger", "wall charger"),
        ('"renal cell carcimona" OR malaira', '"renal cell carcinoma" OR malaria'),
        ("studied besanon", None),
        ("besanon", "besançon"),
        ("malaria", None),
        ("malaria otterbox", None),
        ("qqqqzz", None),
    ],
)
def test_a_search_that_finds_nothing_offers_one_that_finds_documents(index, typed, meant):
    assert index.search(typed).did_you_mean == meant


def test_synonyms_join_spellings_acronyms_and_merges_and_no_different_words(index):
    lines = synonyms(index)
    wanted = {"multiple sclerosis, MS", "health care, healthcare", "armband, sport sleeve"}
    assert wanted | {"tumor, tumours"} == set(lines)
    with_plurals = [set(line.lower().split(", ")) for line in synonyms(index, plurals=True)]
    assert {"nurse", "nurses"} in with_plurals
    for pair in ({"http", "https"}, {"ski", "skies"}):
        assert not any(pair <= line for line in with_plurals)


@pytest.mark.parametrize(
    ("key", "variant"),
    [("час", "часы"), ("очко", "очки"), ("redo", "ReDoS"), ("'s office", "Office"), ("c m", "Cm")],
)
def test_a_case_a_fragment_or_a_name_in_capitals_is_no_synonym(key, variant):
    entry = {"phrase": key, "variants": [variant], "acronyms": []}
    assert list(synonym_lines([entry], set(), {}, [], plurals=True)) == []


@on_the_full_server
def test_the_synonyms_load_into_a_server_and_find_each_spelling(cluster, index):
    filters = {"own": {"type": "synonym_graph", "synonyms": synonyms(index), "lenient": False}}
    chains = {"written": ["lowercase", "kstem"], "searched": ["lowercase", "kstem", "own"]}
    analysers = {name: {"tokenizer": "standard", "filter": own} for name, own in chains.items()}
    field = {"type": "text", "analyzer": "written", "search_analyzer": "searched"}
    settings = {"analysis": {"filter": filters, "analyzer": analysers}}
    cluster.server(
        "PUT",
        f"/{cluster.name}",
        {"settings": settings, "mappings": {"properties": {"abstract": field}}},
    )
    cluster.add(clinical_corpus())
    for text in ("MS", "multiple sclerosis", "healthcare", "brain tumour"):
        query = {"match": {"abstract": {"query": text, "operator": "and"}}}
        assert cluster.server("POST", f"/{cluster.name}/_count", {"query": query})["count"] == 20
