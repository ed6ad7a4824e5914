"""The collection's terms: the facet, the vocabulary's order, variants, and counts of every use."""

import json
import re
from contextlib import closing

import pytest

from tests.clinical import SUBJECTS, clinical_corpus, newcomers
from tests.support import FIELD_FLAGS, Place, run, write_lines
from ucphrase_index import StoreError, UsageError
from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._topics.snapshot import FORMAT, Snapshot


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    with closing(Place("clinic", None, tmp_path_factory.mktemp("clinic") / "store.db")) as place:
        place.add(clinical_corpus())
        place.enrich(date_field="date")
        yield place


def facet(place, **options):
    return {own.phrase: own.count for own in place.index.search(facets=1000, **options).facets}


def test_each_subject_is_the_first_topic_of_its_documents_under_any_spelling(clinic):
    for source in clinic.sources().values():
        [subject] = source["subjects"]
        assert subject in source["ucphrase"]["topics"][:2], source
    assert {subject: facet(clinic)[subject] for subject in SUBJECTS} == dict.fromkeys(SUBJECTS, 20)


def test_filler_fragments_and_variants_are_no_topics(clinic):
    unwanted = "overview, control group, cell carcinoma, brain tumour, healthcare, ms, type"
    assert set(facet(clinic)).isdisjoint(unwanted.split(", "))


@pytest.mark.every_server
def test_a_facets_count_is_what_its_filter_finds(place):
    place.add(clinical_corpus(100))
    place.enrich()
    for name in (None, "topics", "keyphrases"):
        found = place.index.search("nurses", facet=name, facets=12)
        assert (found.facet, len(found.facets)) == (name or "topics", 12)
        for own in found.facets:
            assert place.index.search("nurses", phrases=own.phrase, facet=name).total == own.count
    assert place.index.search(phrases="Brain Tumours").total == 10


def test_termhood_ranks_the_vocabulary_and_quality_is_another_order(clinic):
    entries = clinic.index.vocab(top=None)
    assert {entry["phrase"] for entry in entries[:12]} >= SUBJECTS.keys()
    assert [entry["rank"] for entry in entries] == list(range(1, len(entries) + 1))
    for order in ("termhood", "quality"):
        values = [entry[order] for entry in clinic.index.vocab(top=None, order=order)]
        assert values == sorted(values, reverse=True)
    sclerosis = next(entry for entry in entries if entry["phrase"] == "multiple sclerosis")
    assert (sclerosis["acronyms"], sclerosis["topic_count"]) == (["MS"], 20)


@pytest.mark.parametrize(
    ("key", "pattern"),
    [
        ("breast cancer", "breast cancer"),
        ("brain tumor", "brain tumou?rs"),
        ("insulin", "insulin"),
        ("covid-19", "covid-19"),
        ("multiple sclerosis", r"multiple sclerosis|\bms\b"),
    ],
)
def test_counts_and_first_dates_agree_with_a_text_search(clinic, key, pattern):
    dates = [
        source["date"]
        for source in clinical_corpus().values()
        if re.search(pattern, f"{source['title']} {source['abstract']}", re.IGNORECASE)
    ]
    entry = next(entry for entry in clinic.index.vocab(top=None) if entry["phrase"] == key)
    assert (entry["doc_count"], entry["first_seen"]) == (len(dates), min(dates))
    assert clinic.index.search(mentions=key).total == len(dates)


@pytest.mark.parametrize(("count", "fields"), [(50, ["title", "abstract"]), (200, ["title"])])
def test_fifty_documents_or_titles_alone_have_topics(embedded, count, fields):
    embedded.add(clinical_corpus(count))
    embedded.enrich(fields=fields, max_topics=3)
    wanted = ("breast cancer", "stroke", "obesity", "covid-19", "malaria", "type 2 diabetes")
    assert [facet(embedded).get(subject) for subject in wanted] == [count // 10] * len(wanted)
    assert max(len(s["ucphrase"]["topics"]) for s in embedded.sources().values()) == 3


def test_a_plural_that_the_model_keeps_is_one_topic_with_its_singular(embedded):
    embedded.add(clinical_corpus() | newcomers(12, "the motor"))
    embedded.add({f"more-{id_}": own for id_, own in newcomers(8, "motors").items()})
    embedded.enrich()
    assert [count for key, count in facet(embedded).items() if key in ("motor", "motors")] == [20]


def test_documents_with_nothing_in_common_fall_back_on_keyphrases(embedded):
    embedded.add({"1": {"title": "Tidal energy"}, "2": {"title": "Rare books"}})
    embedded.enrich(fields=["title"])
    assert facet(embedded) == {"tidal energy": 1, "rare book": 1}
    assert facet(embedded, facet="topics") == {}


def test_an_acronym_with_two_meanings_joins_neither(embedded):
    documents = clinical_corpus(60)
    for number, source in enumerate(list(documents.values())[:12]):
        long = ("Life cycle assessment", "Latent class analysis")[number % 2]
        source["abstract"] += f" {long} (LCA) helped {number} of the {source['title']}."
    embedded.add(documents)
    embedded.enrich()
    for long in ("life cycle assessment", "latent class analysis"):
        assert embedded.index.search(mentions=long).total == 6


def test_a_document_that_defines_an_acronym_otherwise_is_not_counted(embedded):
    other = {"title": "Peptides", "abstract": "We use mass spectrometry (MS). The MS was fast."}
    embedded.add(clinical_corpus() | {"other": other})
    embedded.enrich()
    assert embedded.index.search(mentions="multiple sclerosis").total == 20


@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        ("pre trained model", "pretrained models", True),
        ("behaviour modelling", "behavior modeling", True),
        ("paediatric anaemia", "pediatric anemia", True),
        ("data centre optimisation", "data center optimization", True),
        ("covid-19", "covid 19", True),
        ("python 3.10", "python 31.0", False),
        ("four", "for", False),
        ("organic chemistry", "organ chemistry", False),
        ("c++", "c#", False),
    ],
)
def test_spellings_of_one_term_have_one_signature(shipped, one, other, are_one):
    signature = Spellings(shipped.lexicon).signature
    assert (signature(one) == signature(other)) == are_one


def test_the_terms_do_not_depend_on_the_order_of_the_documents(clinic, embedded):
    embedded.add(dict(reversed(clinical_corpus().items())))
    embedded.enrich(date_field="date", workers=2)
    assert embedded.sources() == clinic.sources()


def test_the_snapshot_keeps_only_the_commonest_terms(embedded, monkeypatch):
    monkeypatch.setattr("ucphrase_index._topics.learning.MAX_TERMS", 120)
    embedded.add(clinical_corpus())
    embedded.enrich()
    stored = embedded.store.state.read(f"terms/{embedded.name}").partition(b"\n")[2]
    assert 0 < len(Snapshot.from_bytes(stored).terms) <= 120
    assert facet(embedded)["stroke"] == 20
    with pytest.raises(StoreError, match="newer release"):
        Snapshot.from_bytes(b"%d" % (FORMAT + 1) + stored[1:])


def test_a_query_is_turned_into_the_indexs_own_keys(clinic):
    query = "Is COVID-19 worse with Type 2 Diabetes, MS or brain tumours?"
    found = clinic.index.keys(query)
    keys = ["covid-19", "type 2 diabetes", "multiple sclerosis", "brain tumor"]
    assert [(own["phrase"], own["topic_count"]) for own in found] == [(key, 20) for key in keys]
    assert all(query[own["start"] : own["end"]] == own["text"] for own in found)
    assert clinic.index.keys("") == clinic.index.keys("zebras, of course") == []
    with pytest.raises(UsageError, match="1,000 characters"):
        clinic.index.keys("a " * 501)


@pytest.mark.slow
def test_the_commands_show_topics_keys_and_the_scores_against_subjects(clinic):
    assert "Topics" in run("search", clinic.name, *clinic.flags).stdout
    assert "Keyphrases" in run("search", clinic.name, "--facet", "keyphrases", *clinic.flags).stdout
    assert "brain tumor " in run("keys", clinic.name, "Brain tumours", *clinic.flags).stdout
    scoring = ("--subjects", "subjects", "--format", "json")
    of_index = json.loads(run("eval", clinic.name, *scoring, *clinic.flags).stdout)
    assert (of_index["subjects"], of_index["recovery"], of_index["reach"]) == (10, 100, 100)
    file = write_lines("clinic.jsonl", clinical_corpus().values())
    of_file = json.loads(run("eval", file, *scoring, *FIELD_FLAGS).stdout)
    assert of_file == of_index
    failed = run("eval", clinic.name, "--subjects", "subject", *clinic.flags, code=2)
    assert "has a value in 'subject'" in failed.stderr


def test_search_says_when_a_filter_finds_fewer_or_other_documents_than_it_suggests(clinic):
    def notes(*options):
        return run("search", clinic.name, *options, *clinic.flags).stderr

    assert "'overview' is not one of the collection's terms" in notes("--mention", "overview")
    assert "'overview' is no topic" in notes("--phrase", "overview")
    assert notes("--mention", "Strokes", "--phrase", "stroke") == ""


def test_an_acronym_does_not_join_a_part_of_its_long_form(embedded):
    documents = clinical_corpus(60)
    for number, source in enumerate(list(documents.values())[:12]):
        source["abstract"] += (
            " The National Institute of Neurological Disorders and Stroke (NINDS) paid for "
            f"{source['title']}. NINDS asked for {number} reports."
        )
    embedded.add(documents)
    embedded.enrich()
    assert not any(entry["acronyms"] == ["NINDS"] for entry in embedded.index.vocab(top=None))
