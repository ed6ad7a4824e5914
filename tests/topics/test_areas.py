"""Broad areas and the tree of topics."""

import json
from collections import Counter
from contextlib import closing

import pytest
import rdflib

from tests.clinical import SUBJECTS, clinical_corpus, newcomers
from tests.shop import shop
from tests.support import Place, gold, needs_data, run
from ucphrase_index._topics.area_learning import share_out_areas


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with closing(Place("shop", None, tmp_path_factory.mktemp("shop") / "store.db")) as place:
        place.add(shop())
        place.enrich(fields=["title"])
        yield place


def holders(place, facet):
    found = {}
    for id_, source in place.sources().items():
        for key in source["ucphrase"][facet]:
            found.setdefault(key, set()).add(id_)
    return found


@pytest.mark.every_server
def test_each_subject_is_an_area_whose_count_is_what_its_filter_finds(place):
    place.add(clinical_corpus())
    place.enrich()
    areas = place.index.areas()
    assert len({area["label"] for area in areas}) == len(areas) == len(SUBJECTS)
    for area in areas:
        found = place.index.search(areas=area["label"], size=50)
        assert found.total == area["count"] == len(holders(place, "areas")[area["key"]])
        [subject] = {hit.source["subjects"][0] for hit in found.hits}
        assert subject in area["topics"] and subject in area["label"].lower()


def test_a_shop_has_its_goods_and_models_as_topics_and_no_fragments(store):
    topics, titles = holders(store, "topics"), {i: s["title"] for i, s in shop().items()}
    for key in ("case", "iphone 7", "iphone 8", "nokia 3310", "hard shell case"):
        assert topics[key] == {id_ for id_, title in titles.items() if key in title.lower()}
    assert topics.keys().isdisjoint(["hard shell", "shell case", "spade", "gb", "google pixel 32"])


def test_a_document_with_a_topic_has_its_broader_one(store):
    topics, entries = holders(store, "topics"), store.index.vocab(top=None)
    parents = {entry["phrase"]: entry["broader"] for entry in entries if entry["broader"]}
    assert parents.items() >= {"iphone 7": "iphone", "wallet case": "case"}.items()
    assert all(topics[child] <= topics[parent] for child, parent in parents.items())
    areas = {area["key"] for area in store.index.areas()}
    assert all(entry["area"] in areas for entry in entries if entry["topic_count"])


@pytest.mark.parametrize("most", [1, 2])
def test_broader_topics_come_first_where_there_is_little_room(embedded, most):
    embedded.add(shop(200))
    embedded.enrich(fields=["title"], max_topics=most)
    topics = holders(embedded, "topics")
    assert max(len(s["ucphrase"]["topics"]) for s in embedded.sources().values()) == most
    assert topics.get("iphone 7", set()) <= topics["iphone"]


@pytest.mark.slow
def test_the_commands_and_the_skos_export_show_the_tree(store):
    lines = [
        line.rstrip(" 0123456789,")
        for line in run("search", "shop", *store.flags).stdout.splitlines()
    ]
    assert "Areas" in lines and lines.index("  hard shell case") == lines.index("case") + 1
    listed = json.loads(run("areas", "shop", "--format", "json", *store.flags).stdout)
    assert listed == store.index.areas()
    store.index.export_vocab("shop.ttl", base_uri="urn:shop:")
    graph, skos = rdflib.Graph().parse("shop.ttl"), rdflib.SKOS
    assert graph.value(rdflib.URIRef("urn:shop:iphone%207"), skos.broader) == rdflib.URIRef(
        "urn:shop:iphone"
    )
    area = graph.value(None, skos.member, rdflib.URIRef("urn:shop:wall%20charger"))
    assert "Charger" in graph.value(area, skos.prefLabel)


def test_a_private_name_may_label_an_area_but_is_never_in_its_key(embedded):
    secret = newcomers(30, "Zorvanix")
    public = {"title": "A rash", "abstract": "The rash cleared with tecovirimat. The rash was red."}
    embedded.add(clinical_corpus() | secret | {"public": public})
    embedded.enrich()
    enrichment = embedded.sources()["public"]["ucphrase"]
    [label] = (a["label"] for a in embedded.index.areas() if a["key"] == enrichment["areas"][0])
    assert "Zorvanix" in label
    assert "zorvanix" not in json.dumps(enrichment).lower()


def test_a_growing_area_is_a_trend(embedded):
    embedded.add(
        clinical_corpus()
        | newcomers(30)
        | {"late": clinical_corpus()["0"] | {"date": "2022-01-01"}}
    )
    embedded.enrich(date_field="date")
    [trend] = embedded.index.trends(facet="areas", recent="2022")
    assert (trend["label"], trend["recent_docs"], trend["earlier_docs"]) == ("Mpox", 30, 0)


def test_languages_share_the_areas_by_size_and_each_keeps_one():
    sizes = {"en": 9000, "de": 900, "fr": 20}
    assert share_out_areas(sizes, dict.fromkeys(sizes, 0)) == {"en": 21, "de": 2, "fr": 1}
    assert share_out_areas({"en": 50}, {"en": 7}) == {"en": 12}


@needs_data
@pytest.mark.slow
def test_every_language_of_a_mixed_index_has_areas(embedded):
    codes = ("en", "de", "ru", "zh", "ja")
    embedded.add({f"{c}-{n}": row for c in codes for n, row in enumerate(gold(f"ntrex/{c}")[:40])})
    embedded.enrich(fields=["text"])
    enrichments = [source["ucphrase"] for source in embedded.sources().values()]
    placed = Counter(own["language"] for own in enrichments if 1 <= len(own["areas"]) <= 3)
    assert all(placed[code] >= 38 for code in codes), placed
    labels = [area["label"] for area in embedded.index.areas()]
    assert 10 <= len(set(labels)) == len(labels) <= 24
