"""Ranked queries, their evaluation, facets for a query, and keys to filter by."""

import json
from pathlib import Path

import pytest

from tests.clinical import SUBJECTS, clinical_corpus
from tests.servers.service import serving
from tests.shop import shop
from tests.support import FIELDS, run, write_lines
from ucphrase_index import InputError, UsageError


def ids(result):
    return [hit.id for hit in result.hits]


def server_ids(cluster, body):
    found = cluster.server("POST", f"/{cluster.name}/_search", body | {"size": 500})
    return [hit["_id"] for hit in found["hits"]["hits"]]


def test_a_query_finds_what_a_plain_one_does_and_search_ranks_alike(cluster):
    cluster.add(clinical_corpus())
    cluster.enrich()
    for text in ("the risk of malaria", "the", "zebra", "", 'a "b (c) OR d:*', "stroke " * 450):
        body = cluster.index.query(text)
        plain = {"query": {"multi_match": {"query": text, "fields": FIELDS}}}
        assert set(server_ids(cluster, body)) == set(server_ids(cluster, plain)), text
    text = "what is known of mosquitoes and malaria"
    first = server_ids(cluster, cluster.index.query(text))[:20]
    assert first == ids(cluster.index.search(text, match="any", size=20))
    assert {cluster.sources()[id_]["subjects"][0] for id_ in first} == {"malaria"}


def test_feedback_lifts_the_documents_that_resemble_the_first_hits(place):
    documents = place.add(clinical_corpus())
    place.enrich()
    text = "tamoxifen for nurses"
    assert (
        place.index.search(text, match="any").total
        == place.index.search("tamoxifen OR for OR nurses").total
    )
    judged = [
        {
            "text": f"what {companions[0]} does for nurses in Oslo",
            "relevant": [id_ for id_, own in documents.items() if own["subjects"] == [subject]],
        }
        for subject, (_, companions) in SUBJECTS.items()
    ]
    scores = place.index.evaluate_ranking(write_lines("queries.jsonl", judged))
    assert scores["gain"] > 0 and scores["better"] > scores["worse"]


def test_any_word_finds_the_forms_that_all_words_do(place):
    titles = ["Two eggs", "An egg", "L'élection", "Election day", "Learning C++", "Vitamin C"]
    place.add(clinical_corpus(20) | {title: {"title": title} for title in titles})
    place.enrich(language="en")
    for word in ("eggs", "élection", "C++"):
        assert set(ids(place.index.search(word, match="any"))) == set(ids(place.index.search(word)))
    assert set(ids(place.index.search("eggs zebra election", match="any"))) == set(titles[:4])


def test_documents_outside_the_callers_filter_have_no_say(elastic):
    secret = {
        "title": "Malaria and Zorvanix",
        "abstract": "Zorvanix cures malaria. Malaria!",
        "closed": True,
    }
    elastic.add(clinical_corpus(40) | {f"s{n}": secret for n in range(3)})
    elastic.enrich()
    allowed = {"bool": {"must_not": {"term": {"closed": True}}}}
    assert "zorvanix" in json.dumps(elastic.index.query("malaria"))
    for given in (allowed, [allowed], "NOT closed:true"):
        body = elastic.index.query("malaria", filter=given)
        assert "zorvanix" not in json.dumps(body)
        assert len(server_ids(elastic, body)) == 4


def test_the_values_under_a_query_divide_its_hits_and_have_exact_counts(place):
    place.add(shop(400))
    place.enrich(fields=["title"])
    for asked in (
        {"query": "iphone case"},
        {"query": "case", "match": "any"},
        {"phrases": ["case"]},
    ):
        found = place.index.search(**asked, facets=8)
        assert len(found.facets) == 8 and "case" not in found.fields
        for value in found.facets:
            narrowed = asked | {"phrases": [*asked.get("phrases", ()), value.phrase]}
            assert place.index.search(**narrowed).total == value.count <= 0.9 * found.total
    by_count = place.index.search("iphone case", order="count")
    assert {value.phrase for value in by_count.facets[:2]} == {"case", "iphone"}


def test_a_hidden_value_is_not_offered_as_a_phrase(embedded):
    embedded.add(shop(300))
    Path("rules.yaml").write_text("hide: [wallet case]")
    embedded.enrich(fields=["title"], curation="rules.yaml")
    offered = embedded.index.search("case", facets=100).fields
    assert "leather case" in offered and "wallet case" not in offered


def test_a_filter_by_keys_keeps_every_title_that_has_the_words(embedded):
    embedded.add(shop(300) | {"x": {"title": "iPhone 7 Case"}, "y": {"title": "An iPhone 7 Case"}})
    embedded.enrich(fields=["title"])
    for text in ("iphone 7 case", "samsung galaxy s6", "leather wallet case"):
        found = embedded.index.keys(text)
        keys = [key for own in found for key in own["filter_by"]]
        assert (
            keys
            and embedded.index.search(text, mentions=keys).total
            == embedded.index.search(text).total
        )
    [key] = embedded.index.keys("hard shell case")
    assert key["is_counted"] and "case" in [part["phrase"] for part in key["parts"]]


@pytest.mark.slow
def test_eval_reads_judgements_as_jsonl_or_as_qrels(embedded):
    documents = embedded.add(clinical_corpus())
    embedded.enrich()
    texts = {"malaria": "what is known about mosquitoes", "stroke": "the course of aphasia"}
    relevant = {s: [id_ for id_, own in documents.items() if own["subjects"] == [s]] for s in texts}
    file = write_lines(
        "q.jsonl", [{"text": texts[s], "relevant": dict.fromkeys(relevant[s], 1)} for s in texts]
    )
    Path("qrels").write_text("".join(f"{s} 0 {id_} 1\r\n" for s in texts for id_ in relevant[s]))
    Path("q.tsv").write_text("".join(f"{s}\t{text}\n" for s, text in texts.items()), "utf-8-sig")
    scores = json.loads(
        run("eval", embedded.name, "--judgements", file, "--format", "json", *embedded.flags).stdout
    )
    assert scores == embedded.index.evaluate_ranking("qrels", queries="q.tsv")
    assert scores["queries"] == 2 and 100 == scores["ndcg_at_10"] >= scores["plain_ndcg_at_10"]
    with pytest.raises(UsageError, match="`queries`"):
        embedded.index.evaluate_ranking("qrels")
    Path("qrels").write_text("malaria 0 9 1\nmalaria 0 19 high\n")
    with pytest.raises(InputError, match="line 2"):
        embedded.index.evaluate_ranking("qrels", queries="q.tsv")


@pytest.mark.slow
def test_the_service_and_the_commands_answer_as_python_does(elastic):
    elastic.add(clinical_corpus(100))
    elastic.enrich()
    index, asked = elastic.index, {"index": elastic.name, "query": "malaria in nurses"}
    assert json.loads(
        run("query", elastic.name, asked["query"], *elastic.flags).stdout
    ) == index.query(asked["query"])
    assert "malaria" in run("suggest", elastic.name, "mal", *elastic.flags).stdout
    assert "Did you mean: malaria" in run("search", elastic.name, "malaira", *elastic.flags).stderr
    with serving("serve", "--port", 0, "--workers", 1, *elastic.flags) as service:
        assert service.request("/query", asked) == (200, index.query(asked["query"]))
        facets = service.request("/facets", asked)[1]["facets"]
        expected = index.search(asked["query"], match="any").facets
        assert [(f["phrase"], f["count"]) for f in facets] == [
            (f.phrase, f.count) for f in expected
        ]
        assert service.request("/suggest", asked | {"query": "mal"})[1] == {
            "suggestions": index.suggest("mal")
        }
        assert service.request("/query", asked | {"index": "absent"})[0] == 404
        assert service.request("/query", asked | {"filter": "{no"})[0] == 422
        assert service.request("/query", asked | {"filter": {"no_such": {}}})[0] == 422
