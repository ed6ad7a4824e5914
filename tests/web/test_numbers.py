"""A phrase has one count, one first date and one change, wherever it is shown."""

import csv
import html
import io
import json
import random
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import Place
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._trends.changes import area_changes
from ucphrase_index._web.explorer.cache import ResultCache
from ucphrase_index._web.explorer.emerging_page import EmergingParameters, emerging_page
from ucphrase_index._web.explorer.histogram import histogram
from ucphrase_index._web.explorer.query import SearchQuery

_FRAMES = ("We study {}.", "Few have measured {}.", "This is about {}.", "Our data on {} is new.")
_MODELS = ["large language models (LLMs)"] * 20 + ["open-source LLMs"] * 14
_MODELS += ["small large language models"] * 3


def mixed_corpus():
    """Three years by month, in which every tenth record gives only its year."""
    documents, chance = dated_corpus(), random.Random(3)
    documents = {id_: source for id_, source in documents.items() if 2020 < source["year"] < 2024}
    for source in list(documents.values())[::10]:
        source["date"] = str(source["year"])
    for number, phrase in enumerate(_MODELS):
        frames = chance.sample(_FRAMES, 2)
        documents[f"2022-{number}"]["abstract"] += "".join(f" {f.format(phrase)}" for f in frames)
    for number in range(20):  # A new area.
        text = " ".join(chance.choice(_FRAMES).format(w) for w in ("lava flows", "volcanic ash"))
        source = {"title": "Volcanic ash", "abstract": text, "date": "2023-06-15", "year": 2023}
        documents[f"volcano-{number}"] = source
    return documents


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    with closing(Place("papers", None, tmp_path_factory.mktemp("numbers") / "store.db")) as place:
        place.add(mixed_corpus())
        place.enrich(date_field="year")
        # The scheme is not revised for so few, so this phrase is no term.
        late = {"title": "Heated glass bridges", "abstract": "We study heated glass bridges."}
        untagged = {"title": "Sea ice", "abstract": "They heated glass. Bridges were not."}
        place.add({"tagged": late | {"year": 2023}, "untagged": untagged | {"year": 2021}})
        place.enrich()
        with serving("explore", place.name, "--port", 0, *place.flags) as running:
            running.place = place
            yield running


def text_of(explorer, path):
    page = re.sub("<td|<small", r" \g<0>", explorer.request(path)[1])
    return " ".join(html.unescape(re.sub("<[^>]+>", "", page)).split())


def test_a_phrase_has_the_same_figures_everywhere(explorer):
    index = explorer.place.index
    trend = next(t for t in index.trends() if t["phrase"] == "quantum sensor")
    assert (trend["recent"], trend["first_seen"], trend["change"]) == ("2023", "2023", "new")
    rows = csv.DictReader(io.StringIO(explorer.request("/emerging.csv")[1].lstrip("\ufeff")))
    row = next(row for row in rows if row["phrase"] == "quantum sensor")
    assert (row["recent_docs"], row["first_seen"], row["change"]) == ("50", "2023", "new")
    entry = next(e for e in index.vocab(top=None) if e["phrase"] == "quantum sensor")
    assert (entry["doc_count"], entry["first_seen"]) == (50, "2023")
    assert "Emerging in 2023 Download" in text_of(explorer, "/emerging")
    page = text_of(explorer, "/phrase?phrase=quantum+sensor")
    assert "In 50 documents, first in 2023. In 2023, against all earlier dates: new." in page
    assert "quantum sensors 50 50 2023" in text_of(explorer, "/vocabulary?q=quantum")


def test_the_map_calls_just_those_changes_clear_that_trends_does(explorer):
    index = explorer.place.index
    trends = index.trends(top=1000) + index.trends(top=1000, fading=True)
    titles = re.findall(
        r'class="node".*?<title>(.*?): .*?, (.*?)<', explorer.request("/map")[1], re.S
    )
    changes = {label: t["change"] for t in trends for label in (t["label"], *t["alongside"])}
    twins = {label for trend in trends for label in trend["also"]}
    assert {"new", "gone", "no clear change"} <= {change for _, change in titles}
    for label, change in titles:
        assert label in twins or change == changes.get(label, "no clear change"), label


def test_the_maps_clusters_are_the_areas_and_link_to_their_documents(explorer):
    index, page = explorer.place.index, explorer.request("/map")[1]
    areas = {area["key"]: (area["label"], area["count"]) for area in index.areas()}
    with_topics = {entry["area"] for entry in index.vocab(top=None) if entry["topic_count"]}
    clusters = {c["area"]: (c["cluster"], c["documents"]) for c in index.topic_map()}
    assert clusters == {key: areas[key] for key in with_topics}
    assert len(index.topic_map(top=len(clusters))) == len(clusters)  # The smallest too.
    links = re.findall(r'<a class="area" href="\.(.*?)" data-count="(\d+)"', page)
    assert len(links) == len(clusters)
    for url, count in links:
        assert f"<h1>{count} documents</h1>" in explorer.request(html.unescape(url))[1]
    index.export_map(exported := io.BytesIO(), "vosviewer")
    labels = [
        cluster["label"] for cluster in json.loads(exported.getvalue())["network"]["clusters"]
    ]
    assert labels == [label for label, _ in clusters.values()]
    changes = area_changes(Collection.open(explorer.place.store, "papers"))
    assert changes.keys() == areas.keys()
    trends = index.trends(facet="areas") + index.trends(facet="areas", fading=True)
    clear = {key: change.wording for key, change in changes.items() if change.is_clear}
    assert clear == {trend["phrase"]: trend["change"] for trend in trends} != {}


def test_a_phrase_that_is_no_term_is_counted_wherever_its_words_are(explorer):
    page = text_of(explorer, "/phrase?phrase=heated+glass+bridges")
    assert "In 2 documents, first in 2021." in page
    assert "It was tagged in 1 of them" in page
    assert "1 where tagged" in text_of(explorer, "/vocabulary?q=heated+glass+bridge")


def test_narrower_and_broader_phrases_are_found_through_an_acronym(explorer):
    assert "Narrower open-source LLMs14" in text_of(explorer, "/phrase?phrase=LLMs")
    assert "Broader large language models37" in text_of(explorer, "/phrase?phrase=open-source+LLMs")


def test_a_phone_shows_the_counts_of_what_is_emerging(browser, explorer):
    with closing(browser.new_page(viewport={"width": 375, "height": 700})) as page:
        page.goto(f"{explorer.url}/emerging")
        expect(page.get_by_text("50 recent, 0 earlier")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_bare_years_stay_years_on_both_stores(place):
    place.add(documents := mixed_corpus())
    place.enrich(date_field="date")
    by_year = Collection.open(place.store, place.name, "year")
    report = emerging_page(by_year, ResultCache(), EmergingParameters())["report"]
    assert (str(report.recent), list(report.periods)) == ("2023", ["2021", "2022", "2023"])
    assert report.trends[0]["first_seen"] == "2023"
    assert [bar.name for bar in histogram(by_year, by_year.selection)] == list(report.periods)

    collection = Collection.open(place.store, place.name)

    def bars(query):
        found = [bar for bar in histogram(collection, query.selection(collection)) if bar.documents]
        for bar in found:
            within = query.within(bar.first, bar.last).selection(collection)
            assert place.store.count(within) == bar.documents
        return {bar.name: bar for bar in found}

    dates = [source["date"] for source in documents.values()]
    series = {point["period"]: point for point in place.index.trends(recent="2023")[0]["series"]}
    januaries = [s for s in documents.values() if s["date"] == "2023-01-15"]
    assert series["2023-01"]["documents"] == sum("quantum" in s["abstract"] for s in januaries)
    months = bars(SearchQuery(start="2023", end="2023"))
    assert (months["2023"].documents, months["2023"].is_apart) == (dates.count("2023"), True)
    assert months["2023-01"].documents == dates.count("2023-01-15")
    january = SearchQuery(start=months["2023-01"].first, end=months["2023-01"].last)
    assert list(bars(january)) == ["2023-01-15"]
    assert list(bars(SearchQuery(start="2023-01", end="2023-01"))) == ["2023", "2023-01-15"]
