"""Terms that arise after the snapshot, and the same topics by every way of enriching."""

import pytest

from tests.clinical import clinical_corpus, newcomers
from tests.servers.service import serving
from tests.support import FIELDS, cycles, without_enrichment
from ucphrase_index import Index
from ucphrase_index._indexing.new_terms import NewTerms


def topic_count(place, phrase):
    return place.index.search(phrases=phrase, facet="topics").total


@pytest.mark.parametrize("spelling", ["mpox", "sleep apnea", "H5N1"])
def test_a_new_term_becomes_a_topic_and_a_trend_and_only_its_documents_are_rewritten(
    place, spelling
):
    aside = {"title": "Stroke", "abstract": f"Stroke is unlike {spelling}-like illness, or stroke."}
    place.add(clinical_corpus() | {"aside": aside})
    with cycles(place, options={"date_field": "date"}) as cycle:
        next(cycle)
        before = place.sources()
        place.add(newcomers(15, spelling))
        assert sum(next(cycle).written for _ in range(3)) <= 2 * 15 + 1
    about = place.index.search(phrases=spelling, facet="topics", size=20).hits
    assert {hit.id for hit in about} - {"aside"} == newcomers(15).keys()
    assert place.index.search(mentions=spelling).total == 16
    assert [id_ for id_, now in place.sources().items() if before.get(id_, now) != now] == ["aside"]
    assert place.index.trends(recent="2022")[0]["phrase"] == spelling.lower()
    table = place.store.tables.rows(f"ucphrase-trends-{place.name}")
    assert spelling.lower() in [row["phrase"] for row in table]
    assert place.index.keys(spelling)[0]["topic_count"] == len(about)
    assert (place.enrich().written, place.index.status().problems) == (0, [])


def test_a_new_footer_is_set_aside_and_not_made_a_topic(embedded):
    embedded.add(clinical_corpus())
    with cycles(embedded) as cycle:
        next(cycle)
        later = newcomers(30)
        for source in later.values():
            source["abstract"] += " Riverside Press holds the rights. Write to Riverside Press."
        embedded.add(later)
        for _ in range(3):
            next(cycle)
    assert (topic_count(embedded, "mpox"), topic_count(embedded, "riverside press")) == (30, 0)
    assert embedded.index.search(phrases="riverside press", facet="keyphrases").total == 0


def test_a_watcher_that_is_killed_before_it_rewrites_loses_nothing(embedded, monkeypatch):
    embedded.add(clinical_corpus())
    with cycles(embedded) as cycle, monkeypatch.context() as patch:
        next(cycle)
        embedded.add(newcomers(15))
        patch.setattr(NewTerms, "_apply", lambda *_: pytest.exit("killed"))
        with pytest.raises(pytest.exit.Exception):
            next(cycle)
    assert "terms or rules have changed" in embedded.index.status().problems[0]
    assert embedded.enrich().written == 15
    assert (topic_count(embedded, "mpox"), embedded.index.status().problems) == (15, [])


def test_a_plain_run_learns_a_new_term_and_counts_each_document_once(embedded):
    embedded.add(clinical_corpus())
    embedded.enrich()
    embedded.add(newcomers(15))
    summary = embedded.enrich()
    assert (summary.documents, summary.written, topic_count(embedded, "mpox")) == (215, 15, 15)
    assert "mpox" in summary.new_topics
    assert embedded.enrich().written == 0


def test_slices_and_the_service_give_the_topics_of_one_process(elastic):
    documents, twin = elastic.add(clinical_corpus()), f"{elastic.name}-b"
    elastic.add(documents, twin)
    elastic.enrich()
    expected = elastic.sources()
    assert all(source["ucphrase"]["topics"] for source in expected.values())
    with Index(twin, **elastic.location) as index:
        index.enrich(fields=FIELDS, step="statistics", workers=1)
        for number in range(3):
            index.enrich(slice=f"{number}/3", workers=1)
    assert elastic.sources(twin) == expected

    with serving("serve", "--port", 0, "--workers", 1, *elastic.flags) as service:
        body = {"index": elastic.name, "documents": list(without_enrichment(expected).values())}
        results = service.request("/tag", body)[1]["results"]
        assert [own["enrichment"] for own in results] == [s["ucphrase"] for s in expected.values()]
        asked = {"index": elastic.name, "query": "COVID-19 and type 2 diabetes"}
        assert service.request("/keys", asked) == (
            200,
            {"keys": elastic.index.keys(asked["query"])},
        )
        assert service.request("/keys", asked | {"index": "absent"})[0] == 404
        assert service.request("/keys", {"index": elastic.name})[0] == 422
