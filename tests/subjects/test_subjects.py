"""The headings of a user's thesaurus, from its file to facets, trends, exports and ingest."""

import json
from itertools import combinations
from pathlib import Path

import pytest
import rdflib

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import TOPICS, corpus, gold, needs_data, run
from ucphrase_index import InputError, Tagger, UsageError
from ucphrase_index._evaluation.measures import keyphrase_scores
from ucphrase_index._formats.headings import read_headings

BASE = "http://thesaurus.example/"
HEADINGS = {
    "ice": ("Sea ice", "Pack ice"),
    "quantum": ("Sensors, Quantum",),
    "art": ("Art, Modern",),
    "automation": ("Libraries--Automation",),
    "planet": ("Mercury (Planet)",),
    "metal": ("Mercury (Metal)",),
    "aids": ("AIDS (Disease)",),
    "dwarf": ("Dwarf ellipticals", "dE"),
    "galaxy": ("Milky Way", "The Galaxy"),
    "data": ("Data bases",),
    "school": ("Library schools",),
    "models": ("Large language models",),
    "colour": ("Colour vision",),
}


@pytest.fixture
def thesaurus():
    lines = ["@prefix s: <http://www.w3.org/2004/02/skos/core#> ."]
    for name, (label, *others) in HEADINGS.items():
        more = "".join(f'; s:altLabel "{other}"@en' for other in others)
        lines.append(f'<{BASE}{name}> s:prefLabel "Etwas"@de, "{label}"@en {more} .')
    Path("ours.ttl").write_text("\n".join(lines))
    return "ours.ttl"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Pack ice in winter", ["ice"]),
        ("A history of modern art", ["art"]),
        ("The automation of libraries", ["automation"]),
        ("Mercury is the smallest planet. Mercury has craters.", ["planet"]),
        ("Mercury was rising.", []),
        ("AIDS in rural clinics", ["aids"]),
        ("Foreign aid and hearing aids", []),
        ("A dE in a cluster", ["dwarf"]),
        ("De novo synthesis in far galaxies", []),
        ("Databases for beginners", ["data"]),
        ("School libraries in towns", []),
        ("Color vision in bees", ["colour"]),
        ("", []),
    ],
)
def test_headings_are_found_by_their_labels_and_spelt_as_the_thesaurus_has_them(
    thesaurus, text, names
):
    found = Tagger(thesaurus=thesaurus).tag(text)
    assert found["subjects"] == [HEADINGS[name][0] for name in names]
    assert found["subject_ids"] == [BASE + name for name in names]


@pytest.mark.parametrize(
    ("name", "text", "id_"),
    [
        ("a.txt", "Subjects\nArt, Modern\n", ""),
        ("a.csv", "Art, Modern\nSea ice\n", ""),
        ("a.csv", 'uri,label_de,label_en\nurn:1,Kunst,"Art, Modern"\n', "urn:1"),
        ("a.csv", "ID;Preferred term;Used for\n7;Art, Modern;Modernism|New art\n", "7"),
        ("a.tsv", "<urn:1>\tArt, Modern\n", "urn:1"),
    ],
)
def test_a_table_or_a_list_is_a_thesaurus_too(name, text, id_):
    Path(name).write_text(text)
    headings = {own.label: own for own in read_headings(name, "en")}
    assert headings["Art, Modern"].id == id_
    assert headings["Art, Modern"].others == ("Modernism", "New art") * ("Used" in text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\n", "holds no headings"),
        ("a.json", '{"@context": "http://thesaurus.example/"}', "JSON-LD"),
        ("a.rdf", '<!DOCTYPE r [<!ENTITY a "b">]><rdf:RDF/>', "entities"),
        ("a.csv", "Sea ice,Pack ice\n", "no names for them"),
    ],
)
def test_a_file_that_is_no_thesaurus_is_refused(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        Tagger(thesaurus=name)


def test_subjects_are_a_facet_and_a_trend_and_outlast_their_file(place, thesaurus):
    documents = place.add(dated_corpus())
    place.enrich(date_field="date")
    with pytest.raises(UsageError, match="has no subjects"):
        place.index.search(facet="subjects")
    assert place.enrich(thesaurus=thesaurus).written == len(documents)
    found = place.index.search(facet="subjects", phrases="Sensors, Quantum")
    assert (found.total, found.facets[0].phrase) == (50, "Sensors, Quantum")
    [trend] = place.index.trends(facet="subjects", recent="2023")
    assert (trend["label"], trend["recent_docs"]) == ("Sensors, Quantum", 50)

    Path(thesaurus).unlink()
    place.add({"new": {"title": "Pack ice", "abstract": "It drifts."}})
    assert place.enrich().written == 1
    assert place.sources()["new"]["ucphrase"]["subjects"] == ["Sea ice"]
    with serving("serve", "--port", 0, "--workers", 1, *place.flags) as service:
        request = {"index": place.name, "document": {"title": "Pack ice", "abstract": "It drifts."}}
        assert (
            service.request("/tag", request)[1]["enrichment"] == place.sources()["new"]["ucphrase"]
        )
    place.enrich(thesaurus="")
    assert "subjects" not in place.sources()["new"]["ucphrase"]
    assert place.store.state.read(f"thesaurus/{place.name}") is None


def test_an_edited_thesaurus_is_read_again(embedded):
    embedded.add(corpus(20))
    Path("a.txt").write_text("Sea ice")
    embedded.enrich(thesaurus="a.txt")
    assert embedded.enrich().written == 0
    Path("a.txt").write_text("Sea ice\nCoral reefs")
    embedded.enrich()
    assert {own.phrase for own in embedded.index.search(facet="subjects").facets} == {
        "Sea ice",
        "Coral reefs",
    }


@pytest.mark.parametrize("short", [1, 30])
def test_an_acronym_that_the_collection_defines_finds_its_heading(embedded, thesaurus, short):
    """With many short uses, the term's key is the acronym."""
    documents = corpus(200)
    for number, topic in enumerate(TOPICS[:8]):
        documents[f"d{number}"] = {"abstract": f"Large language models (LLMs) ignore {topic}."}
    for number, pair in enumerate(list(combinations(TOPICS, 2))[::5][:short]):
        documents[f"s{number}"] = {"title": "LLMs for {} and {}".format(*pair)}
    embedded.add(documents)
    embedded.enrich(thesaurus=thesaurus)
    assert "Large language models" in embedded.sources()["s0"]["ucphrase"]["subjects"]


@pytest.mark.slow
def test_the_skos_export_links_our_terms_to_theirs(embedded, thesaurus):
    embedded.add(corpus(20) | {"x": {"title": "Pack ice", "abstract": "The pack ice drifts."}})
    embedded.enrich(thesaurus=thesaurus)
    text = run("vocab", embedded.name, "--format", "skos", *embedded.flags).stdout
    graph, ice = rdflib.Graph().parse(data=text), rdflib.URIRef(BASE + "ice")
    linked = (
        graph.value(None, own, ice) for own in (rdflib.SKOS.exactMatch, rdflib.SKOS.closeMatch)
    )
    assert [own.rpartition(":")[2] for own in linked] == ["sea%20ice", "pack%20ice"]


def inspec():
    records = gold("collections/inspec")
    Path("inspec.txt").write_text("\n".join({own for r in records for own in r["subjects"]}))
    return records


def f1(embedded, records):
    stored = embedded.sources()
    found = (stored[str(record["id"])]["ucphrase"]["subjects"] for record in records)
    return keyphrase_scores(found, [{"keyphrases": own["subjects"]} for own in records])["f1"]


@needs_data
@pytest.mark.slow
def test_without_labels_it_beats_stem_matching(embedded):
    records = inspec()
    embedded.add({str(record["id"]): record for record in records})
    embedded.enrich(fields=["title", "text"], thesaurus="inspec.txt")
    assert f1(embedded, records) >= 24


@needs_data
@pytest.mark.long
def test_catalogued_documents_teach_it_which_matches_to_trust(embedded):
    records = inspec()
    hidden = [record | {"subjects": []} for record in records[1000:]]
    embedded.add({str(record["id"]): record for record in (*records[:1000], *hidden)})
    options = ["--field", "title", "--field", "text", "--thesaurus", "inspec.txt", *embedded.flags]
    train = ("train", embedded.name, "--subjects", "subjects", "--out", "m", "--format", "json")
    report = json.loads(run(*train, *options).stdout)["subjects"]
    assert (report["documents"], report["after"] > report["before"]) == (1000, True)
    run("enrich", embedded.name, "--model", "m", *options)
    assert f1(embedded, records[1000:]) >= 30
