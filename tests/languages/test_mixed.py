"""Several languages in one index, by every way of enriching and reading it."""

import json
from collections import Counter
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.multilingual import LANGUAGES, SWEDISH, documents_in
from tests.servers.service import serving
from tests.support import (
    FIELD_FLAGS,
    FIELDS,
    FIRST_MODEL,
    corpus,
    cycles,
    gold,
    needs_data,
    run,
    write_lines,
)
from ucphrase_index import Index, Tagger, UsageError
from ucphrase_index._analysis.detection import Detector
from ucphrase_index._base.languages import NAMES
from ucphrase_index._pipeline import languages, router


def mixed(count=24):
    documents = corpus(count) | {"sv": SWEDISH}
    for language in LANGUAGES:
        documents |= documents_in(language, count)
    return documents


def enrichments(place):
    return {id_: source["ucphrase"] for id_, source in place.sources().items()}


def test_each_language_gets_its_own_terms_and_one_with_no_model_gets_none(place):
    documents = place.add(mixed())
    summary = place.enrich(workers=2)
    place.assert_enriched(documents)
    expected = dict.fromkeys(("en", *LANGUAGES), 24) | {"sv": 1}
    assert (summary.languages, summary.unsupported) == (expected, 1)
    assert place.index.status().languages == expected
    assert enrichments(place)["sv"]["phrases"] == []
    for language, (subjects, *_) in LANGUAGES.items():
        found = place.index.search(language=language)
        assert found.total == 24
        assert {facet.phrase for facet in found.facets} <= subjects.keys()
        for key, forms in subjects.items():
            about = sum(forms[0] in d["title"] for d in documents_in(language, 24).values())
            assert place.index.search(phrases=forms[2], language=language).total == about
            assert [own["phrase"] for own in place.index.keys(forms[1])] == [key]
    labels = {entry["phrase"]: entry["label"] for entry in place.index.vocab(top=None)}
    assert labels["neuronales netz"] in ("neuronale Netze", "neuronales Netz")
    assert place.enrich().unchanged == len(documents)


def test_english_documents_come_out_as_they_do_alone(embedded):
    alone = Index("alone", **embedded.location)
    embedded.add(corpus(24), alone.name), embedded.add(mixed())
    alone.enrich(fields=FIELDS, workers=1, language="en"), embedded.enrich()
    together = enrichments(embedded)
    for id_, source in embedded.sources(alone.name).items():
        assert source["ucphrase"] | {"recipe": 0} == together[id_] | {"recipe": 0}


def test_a_short_title_leans_on_its_collection():
    def language(title, shares, among=()):
        return Detector(shares, NAMES, among).language([title])

    assert [language("Radio", {code: 1}) for code in ("de", "en", "it")] == ["de", "en", "it"]
    assert [language("北京大学", {code: 1}) for code in ("zh", "ja")] == ["zh", "ja"]
    assert [language("A short study of 古代地图", {code: 1}) for code in ("zh", "en")] == [
        "zh",
        "en",
    ]
    assert language("基于BERT的Transformer模型", {"en": 1}) == "zh"
    assert [language(title, {"en": 1}) for title in ("日本経済史", "日本经济史", "臺灣經濟史")] == [
        "ja",
        "zh",
        "zh",
    ]
    assert language("Dějiny české literatury", {"en": 0.5}) == "cs"
    assert language(SWEDISH["abstract"], {"en": 1}) == "sv"
    assert language(SWEDISH["abstract"], {"en": 1}, ("de", "fr")) in ("de", "fr")
    log = "\n".join(f"  at com.example.Reader.open(Reader.java:{n})" for n in range(40))
    assert language(f"Das Programm stürzt beim Öffnen der Datei ab.\n{log}", {"en": 1}) == "de"
    log = "```\n" + "ERROR the connection was refused by the remote server\n" * 6 + "```"
    assert (
        language(f"Nach dem Update können sich neue Benutzer nicht anmelden.\n{log}", {"en": 1})
        == "de"
    )


@needs_data
def test_news_in_eleven_languages_is_told_apart():
    detector = Detector(dict.fromkeys(NAMES, 1 / 11), NAMES)
    for field, least in (("text", 0.99), ("title", 0.9)):
        right = [detector.language([r[field]]) == c for c in NAMES for r in gold(f"ntrex/{c}")]
        assert sum(right) >= least * len(right)


@needs_data
@pytest.mark.long
def test_each_language_of_real_text_gets_its_own_topics(embedded):
    wanted = {
        "de": {"erdbeben", "oberster gerichtshof", "trump"},
        "es": {"terremoto", "tribunal supremo", "ee. uu."},
        "fr": {"séisme", "cour suprême"},
        "it": {"terremoto", "corte suprema"},
        "pl": {"trzęsienie ziemi", "unia europejska"},
        "ru": {"землетрясение", "член парламента"},
        "zh": {"地震", "英国脱欧"},
        "ja": {"地震", "上院議員"},
    }
    embedded.add({f"{c}{r['id']}": r for c in wanted for r in gold(f"ntrex/{c}")})
    embedded.enrich(fields=["title", "text"])
    for code, keys in wanted.items():
        topics = {
            facet.phrase
            for facet in embedded.index.search(language=code, facets=60, order="count").facets
        }
        assert keys <= topics and not {"trumps", "unido", "ee", "kto"} & topics


def test_a_phrase_that_ends_in_its_adjective_can_be_a_topic(embedded):
    embedded.add(documents_in("fr", 24))
    embedded.enrich()
    assert "récif corallien" in {facet.phrase for facet in embedded.index.search().facets}


def test_a_shops_titles_keep_a_linked_phrase_whole(embedded):
    goods = ("Brosse à dents électrique", "Lunettes de soleil", "Chaussures de course", "Robe")
    embedded.add({str(n): {"title": f"{goods[n % 4]}, lot de {n}"} for n in range(32)})
    embedded.enrich(fields=["title"], language="fr")
    topics = {facet.phrase for facet in embedded.index.search().facets}
    assert "brosse à dents électrique" in topics and "dent électrique" not in topics


def test_language_chooses_the_models_and_a_mistake_is_named(embedded):
    embedded.add(documents_in("de", 5) | {"sv": SWEDISH})
    assert embedded.enrich(language="de").languages == {"de": 6}
    assert embedded.index.status().settings["model"] == "shipped:multi-1/de"
    assert embedded.enrich().written == 0
    assert embedded.enrich(language="DE, sv").languages == {"de": 5, "sv": 1}
    for options, message in (
        ({"language": "German"}, "a code such as de"),
        ({"language": "sv"}, "No model is shipped"),
        ({"language": "de,qq"}, "cannot be detected"),
        ({"language": "de", "model": FIRST_MODEL}, "is for English"),
    ):
        with pytest.raises(UsageError, match=message):
            Tagger(**options)
    assert Tagger("shipped:multi-1").tag("Die Regierung plant neue Gesetze.")["language"] == "de"


def test_curation_and_a_thesaurus_hold_in_every_language(embedded):
    embedded.add(mixed(12))
    Path("rules.yaml").write_text(
        "block: [Korallenriffe, 珊瑚礁]\nrelabel: {panneau solaire: Photovoltaïque}\n"
        "merge: {солнечные батареи: нейронные сети}"
    )
    Path("headings.txt").write_text("Neuronales Netz\nКоралловые рифы\n太陽電池\n")
    embedded.enrich(curation="rules.yaml", thesaurus="headings.txt")
    labels = {entry["phrase"]: entry["label"] for entry in embedded.index.vocab(top=None)}
    assert not {"korallenriff", "珊瑚礁", "солнечная батарея"} & labels.keys()
    assert labels["panneau solaire"] == "Photovoltaïque"
    subjects = {heading for own in enrichments(embedded).values() for heading in own["subjects"]}
    assert subjects == {"Neuronales Netz", "Коралловые рифы", "太陽電池"}


def test_a_watcher_learns_a_new_term_in_another_language(embedded):
    embedded.add(corpus(40) | documents_in("ru", 60, ["солнечная батарея", "коралловый риф"]))
    with cycles(embedded) as cycle:
        next(cycle)
        later = documents_in("ru", 15, ["нейронная сеть"])
        embedded.add({f"new-{id_}": source for id_, source in later.items()})
        for _ in range(3):
            next(cycle)
    assert embedded.index.search(phrases="нейронная сеть", facet="topics").total == 15


def test_documents_that_lack_their_segmenter_wait_for_it(embedded, monkeypatch):
    embedded.add(corpus(3) | documents_in("zh", 4))
    with monkeypatch.context() as patch:
        for module in (languages, router):
            patch.setattr(module, "lacks_segmenter", "zh".__eq__)
        assert embedded.enrich().unsupported == 4
        assert (embedded.enrich().written, embedded.index.status().stale) == (0, 4)
    assert (embedded.enrich().written, embedded.index.status().unsupported) == (4, 0)
    assert all(own["topics"] or own["phrases"] for own in enrichments(embedded).values())


@pytest.mark.slow
def test_the_command_the_service_and_the_explorer_know_the_languages(embedded):
    documents = embedded.add(mixed(8))
    done = run("enrich", embedded.name, *FIELD_FLAGS, *embedded.flags, "--workers", 1)
    assert "de 8" in done.stdout and "no model (sv 1)" in done.stderr
    with serving("serve", "--port", 0, "--workers", 1, *embedded.flags) as service:
        asked = {"index": embedded.name, "documents": list(documents.values())}
        results = service.request("/tag", asked)[1]["results"]
    assert dict(zip(documents, (r["enrichment"] for r in results), strict=True)) == enrichments(
        embedded
    )
    with serving("explore", embedded.name, "--port", 0, *embedded.flags) as explorer:
        front, russian = (
            urlopen(f"{explorer.url}/{q}").read().decode() for q in ("", "?language=ru")
        )
    assert "language=ru" in front and "Russian" in front
    assert "8 documents" in russian and "Korallenriffe" not in russian
    lines = run(
        "tag", write_lines("in.jsonl", documents.values()), *FIELD_FLAGS
    ).stdout.splitlines()
    assert Counter(json.loads(line)["ucphrase"]["language"] for line in lines)["ja"] == 8
