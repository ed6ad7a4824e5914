"""Which headings a document gets: by language, spelling, the collection and the hierarchy."""

import random
from pathlib import Path

import pytest

from tests.clinical import SUBJECTS, clinical_corpus
from tests.multilingual import documents_in
from ucphrase_index import Tagger
from ucphrase_index._formats.headings import read_headings
from ucphrase_index._models import phrase_model as files
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._subjects.thesaurus import Thesaurus

SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<urn:1> s:prefLabel "Solar power"@en, "Sonnenenergie"@de, "énergie solaire"@fr-CA ;
    s:altLabel "Solarstrom"@de ; s:broader <urn:3> .
<urn:2> s:prefLabel "Gift"@en, "Geschenk"@de .
<urn:3> s:prefLabel "Energy"@en ; s:narrower <urn:4> .
<urn:4> s:prefLabel "Fracking"@en .
<urn:5> s:prefLabel "Pain"@en ."""
TABLE = """uri,label_en,label_de,label_fr,altLabel@de,broader
urn:1,Solar power,Sonnenenergie,énergie solaire,Solarstrom,Energy
urn:2,Gift,Geschenk,,,
urn:3,Energy,,,,
urn:4,Fracking,,,,urn:3
urn:5,Pain,,,,"""


@pytest.fixture(params=[("ours.ttl", SKOS), ("ours.csv", TABLE)], ids=["skos", "table"])
def multilingual(request):
    name, text = request.param
    Path(name).write_text(text)
    return name


def subjects(headings, text):
    Path("ours.txt").write_text("\n".join(headings))
    return Tagger(thesaurus="ours.txt").tag(text)["subjects"]


def test_a_document_is_matched_against_the_labels_in_its_own_language(multilingual):
    texts = {
        "Der Solarstrom wird billiger, und das Gift im Boden wird weniger.": ["Solar power"],
        "L'énergie solaire coûte de moins en moins cher que le pain.": ["Solar power"],
        "Das Fracking ist in vielen Ländern seit Jahren verboten.": ["Fracking"],
        "Solar power is a gift.": ["Solar power", "Gift"],
    }
    found = Tagger(thesaurus=multilingual).tag_many(list(texts))
    assert [enrichment["subjects"] for enrichment in found] == list(texts.values())


def test_links_and_translations_are_stored(multilingual, shipped):
    thesaurus = Thesaurus.of(read_headings(multilingual, "en"), shipped.lexicon)
    stored = Thesaurus.from_bytes(thesaurus.to_bytes())
    assert stored.links.tolist() == [[0, 2], [3, 2]]
    assert ("de", "Solarstrom") in stored.heading(0).translations


@pytest.mark.parametrize(
    ("headings", "text", "expected"),
    [
        (["Working poor", "Worked poor"], "Aid for the working poor", ["Working poor"]),
        (["Image segmentation"], "We study image segmenting.", ["Image segmentation"]),
        (
            ["Darwin, Charles, 1809-1882"],
            "A life of Charles Darwin",
            ["Darwin, Charles, 1809-1882"],
        ),
        (["Operating systems"], "The operation of the system is cheap.", []),
        (["Ion channel", "Ion channels"], "An ion channel opens.", ["Ion channel"]),
        (["markets", "Märket"], "The market is open.", ["markets"]),
        (["Märket", "lighthouses", "ferries"], "The market is open.", []),
        (["Märket", "lighthouses", "ferries"], "They sailed to Märket.", ["Märket"]),
        (["Roses", "Prices"], "Prices rose sharply last year.", ["Prices"]),
        (["Roses", "Prices"], "She planted a rose.", ["Roses"]),
        (["Affect", "Drugs"], "These drugs affect the liver.", ["Drugs"]),
    ],
)
def test_a_word_gives_only_the_heading_that_it_means(headings, text, expected):
    assert subjects(headings, text) == expected


def test_a_word_that_the_collection_uses_in_passing_gets_no_heading(embedded):
    chance, documents = random.Random(0), clinical_corpus()
    for source in chance.sample(list(documents.values()), len(documents) // 2):
        n, city = chance.randrange(900), chance.choice(source["abstract"].split()).strip(".,")
        source["abstract"] += f" Of {n} patients, a third knew of {city}."
    Path("ours.txt").write_text("\n".join(["Patients", *SUBJECTS]))
    embedded.add(documents)
    embedded.enrich(thesaurus="ours.txt")
    counts = {f.phrase: f.count for f in embedded.index.search(facet="subjects", facets=20).facets}
    assert (counts["malaria"], counts.get("Patients")) == (len(documents) // 10, None)


@pytest.mark.torch
def test_training_gives_headings_that_the_text_lacks_and_trains_no_tagger(embedded, shipped):
    codes = {subject: f"Class {number}x" for number, subject in enumerate(SUBJECTS)}
    documents = clinical_corpus()
    for source in documents.values():
        text = source["abstract"].lower()
        source["class"] = [
            codes[s] for s, (_, words) in SUBJECTS.items() if any(w in text for w in words)
        ]
    embedded.add(documents)
    report = embedded.index.train("model", fields=["title", "abstract"], subjects="class")
    assert (report.subjects["before"], report.subjects["after"] > 90) == (0, True)
    assert Model.load("model").files[files.FAST] == shipped.files[files.FAST]
    Path("ours.txt").write_text("\n".join(codes.values()))
    found = Tagger(model="model", thesaurus="ours.txt").tag("Malaria and mosquitoes in the hills")
    assert found["subjects"] == [codes["malaria"]]


@pytest.mark.torch
def test_subjects_are_learnt_in_the_language_of_the_documents(embedded):
    documents = documents_in("de", 60)
    embedded.add({id_: source | {"class": "Energie"} for id_, source in documents.items()})
    embedded.index.train("model", fields=["title", "abstract"], subjects="class")
    assert Model.load("model").lexicon.language == "de"


def test_a_subject_model_of_format_4_gives_its_headings(shipped):
    """The release learnt this file from made-up abstracts, whose classes are not in their text."""
    learnt = (Path(__file__).parents[1] / "stored/format-2/subjects.safetensors").read_bytes()
    parts = {**shipped.files, files.SUBJECTS: learnt}
    Model.build(parts, shipped.manifest["attention"], {}).save(Path("model"))
    Path("ours.txt").write_text("\n".join(f"Class {number}x" for number in range(len(SUBJECTS))))
    found = Tagger(model="model", thesaurus="ours.txt").tag("Malaria, mosquitoes and artemisinin")
    assert found["subjects"] == ["Class 9x"]
