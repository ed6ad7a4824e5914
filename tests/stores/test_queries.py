"""One query finds the same documents in each store, in a search and in trends."""

import pytest

from tests.dated import dated_corpus
from tests.support import only_on

DOCUMENTS = {
    "accent": {"title": "Café culture", "abstract": "A résumé of the town's cafés."},
    "plain": {"title": "The cafe", "abstract": "One sensor and one case study."},
    "plural": {"title": "Sensors", "abstract": "Case studies in language learning, with GPT-3.5."},
    "apart": {"title": "Translating", "abstract": ["Learning a language", "learning it well"]}
    | {"Shelf mark": "Oak 3"},
    "findings": {"title": "Translation", "abstract": "A sensor's drift.", "venue": "findings"},
}
FOUND = {
    "cafe": "accent plain",
    "CAFÉS": "accent plain",
    "resume town": "accent",
    "sensor": "findings plain plural",
    "sensors": "findings plain plural",
    '"language learning"': "plural",
    "\u201clanguage learning\u201d": "plural",
    '"cafes culture"': "accent",
    '"case study"': "plain plural",
    "translat*": "apart findings",
    "gpt-3*": "plural",
    "3.5": "plural",
    "5": "",
    "findings": "",
    "Venue:findings": "findings",
    "*:findings": "findings",
    "title:sensor": "plural",
    "?!": "",
    "cafe OR drift": "accent findings plain",
    'sensor cafe OR title:translation OR "no such"': "findings plain",
    "sensor AND NOT cafe": "findings plural",
    'sensor -"case study"': "findings",
    "-title:sensor -cafe": "apart findings",
    "cafe OR": "",
    "shelf_mark:oak": "apart",
}


@pytest.mark.every_server
def test_plurals_accents_quotes_and_fields(place):
    place.add(DOCUMENTS)
    place.enrich()
    found = {q: " ".join(sorted(hit.id for hit in place.index.search(q).hits)) for q in FOUND}
    assert found == FOUND


def test_trends_count_the_documents_that_a_search_finds(place):
    place.add(dated_corpus())
    place.enrich(date_field="date")
    for query in ("\u201csea ice\u201d", "sensor", "meas*", "title:reefs", "sensor OR ice -reef"):
        hits = place.index.search(query, mentions="floppy disks", size=200).hits
        trends = place.index.trends(query=query, recent="2022..2024", fading=True, least_docs=2)
        counted = [own["earlier_docs"] for own in trends if own["phrase"] == "floppy disk"]
        assert counted == [len(hits)] or (query == "title:reefs" and not counted)


@only_on("elasticsearch-9")
def test_a_cluster_that_refuses_costly_queries_is_still_searched(cluster):
    cluster.add(DOCUMENTS)
    cluster.enrich()
    setting = "search.allow_expensive_queries"
    cluster.server("PUT", "/_cluster/settings", {"persistent": {setting: False}})
    try:
        assert {hit.id for hit in cluster.index.search("sensors").hits} == {"plain", "plural"}
    finally:
        cluster.server("PUT", "/_cluster/settings", {"persistent": {setting: None}})
