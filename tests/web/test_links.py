"""Every number on every page leads to just that many documents, on both stores."""

import csv
import io
import json
import re
import unicodedata
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.dated import dated_corpus
from tests.multilingual import documents_in
from tests.servers.service import serving
from tests.support import Place, run

LONG = (
    "The survey took many years, and nothing in it was a surprise. " * 20
    + "Then <i>Iraq</i> &amp; its marshes were mapped."
)
EXTRA = {
    "long": {"abstract": LONG, "title": "Wetlands", "date": "2016", "url": "https://a.example/1"},
    "undated": {"title": "Iraq", "abstract": "Quantum sensors in Iraq."},
}
PAGES = (
    "/",
    "/?q=sensors&start=2023-02&end=2023",
    "/?show=subjects&mention=sea+ice",
    "/?show=keyphrases&start=2021&end=2021",
    "/phrase?phrase=quantum+sensors",
    "/phrase?phrase=sensor",
    "/emerging",
    "/emerging?q=%22we+study%22&start=2023-02&end=2023",
    "/emerging?fading=true&start=2022&end=2024",
    "/emerging?subjects=true",
    "/map",
    "/vocabulary?sort=documents&letter=S",
)


def filled(place, folder):
    Path(thesaurus := folder / "ours.txt").write_text("Sensors, Quantum\nSea ice\nCoral reefs")
    Path(rules := folder / "rules.yaml").write_text("relabel: {coral reef: Atolls and the like}")
    place.add(dated_corpus() | EXTRA)
    place.enrich(
        fields=["abstract", "title"], date_field="date", thesaurus=thesaurus, curation=rules
    )
    place.add({"late": {"title": "Sea ice", "abstract": "Not enriched.", "date": "2023-05-01"}})
    return serving("explore", place.name, "--port", 0, *place.flags)


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    with closing(Place("papers", None, folder / "store.db")) as place, filled(place, folder) as own:
        own.place = place
        yield own


@pytest.fixture
def page(browser, explorer):
    with closing(browser.new_page(base_url=explorer.url)) as page:
        yield page


def follow_every_counted_link(page, paths):
    """Each finds that many documents. If it is for words or a phrase, each result has a mark."""
    links = "all => all.map(a => [new URL(a.getAttribute('href'), location).href, a.dataset.count])"
    follow = """async url => {
        const found = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
        const unmarked = found.querySelectorAll("article:not(:has(mark.chosen))");
        return [found.querySelector("h1").textContent, [...unmarked].map(a => a.textContent)];
    }"""
    promised = set()
    for path in paths:
        page.goto(path)
        counted = page.eval_on_selector_all("[data-count]", links)
        assert len(counted) > 2, path
        promised |= set(map(tuple, counted))
    for url, count in promised:
        heading, unmarked = page.evaluate(follow, url)
        assert heading == f"{int(count):,} document{'s' * (count != '1')}", url
        assert not (unmarked and re.search(r"[?&](q|phrase|keyphrase|mention)=", url)), url


def test_every_counted_link_finds_that_many_documents(browser, place, tmp_path):
    with (
        filled(place, tmp_path) as running,
        closing(browser.new_page(base_url=running.url)) as page,
    ):
        follow_every_counted_link(page, PAGES)
        page.goto("/emerging")
        page.locator(".example a").first.click()
        expect(page.locator("article mark.chosen").first).to_have_text(re.compile("quantum", re.I))


def test_counted_links_hold_in_mixed_languages_that_are_dated_by_bare_years(browser, embedded):
    documents = {
        k: v for code in ("de", "fr", "ru", "zh") for k, v in documents_in(code, 24).items()
    }
    decomposed = {k: unicodedata.normalize("NFD", v) for k, v in documents["fr0"].items()}
    documents["fr0"] = decomposed
    embedded.add({k: v | {"year": 2021 + n % 3} for n, (k, v) in enumerate(documents.items())})
    embedded.enrich(date_field="year")
    with (
        serving("explore", embedded.name, "--port", 0, *embedded.flags) as running,
        closing(browser.new_page(base_url=running.url)) as page,
    ):
        paths = "/", "/?language=ru&start=2022", "/phrase?phrase=neuronale+Netze", "/vocabulary"
        follow_every_counted_link(page, paths)
        page.get_by_role("link", name="Н", exact=True).click()
        expect(page.locator("tbody th").first).to_contain_text(re.compile("^н", re.I))
        page.goto("/?phrase=нейронная+сеть")
        marks = "".join(page.locator("article").first.locator("mark.chosen").all_text_contents())
        assert marks == "Нейронные сетинейронную сетьнейронных сетях"


def test_the_front_page_leads_from_an_area_to_its_topics_and_documents(page):
    page.goto("/")
    card = page.locator(".areas .card", has_text="quantum sensors").first
    expect(card.locator(".growth")).to_have_class("growth up")
    card.locator(".topics").get_by_role("link", name="quantum sensors").click()
    expect(page.locator(".filters li")).to_have_count(2)
    expect(page.locator(".areas")).to_have_count(0)


def test_the_way_back_and_the_form_of_dates_are_never_lost(page):
    page.goto("/?p=7")
    page.locator("article .meta a").first.click()
    page.get_by_role("link", name="Back to the documents").click()
    expect(page.get_by_role("spinbutton")).to_have_value("7")
    for start, note in (("1990", "No document matches"), ("2023-13", "is not a period")):
        page.goto(f"/?start={start}&end=1991")
        expect(page.get_by_role("textbox", name="From")).to_have_value(start)
        expect(page.locator("main")).to_contain_text(note)
    page.goto("/vocabulary?q=atolls+and+the+likes")
    expect(page.locator("tbody th")).to_have_count(1)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/")
    expect(page.locator(".tabs + .counted .row").nth(10)).to_be_visible()


def test_a_match_is_marked_in_an_excerpt_and_its_document_can_be_read_whole(page):
    page.goto("/?q=iraq+marsh")
    expect(page.locator("h1")).to_have_text("1 document")
    expect(page.locator("h3")).to_have_text("Wetlands")
    expect(page.locator("time")).to_have_text("2016")
    assert page.locator("mark.chosen").all_text_contents() == ["Iraq", "marshes"]
    expect(page.locator(".text")).to_have_text(re.compile("^… .{300,600} Iraq & its marshes"))
    page.get_by_role("link", name="Wetlands").first.click()
    expect(page.locator(".text")).to_have_text(re.sub("</?i>|amp;", "", LONG))
    expect(page.locator(".written dd")).to_have_text(LONG)
    expect(page.locator("dd a")).to_have_attribute("href", "https://a.example/1")


def test_the_histogram_has_gaps_and_narrows_and_results_sort_by_date(page):
    page.goto("/")
    lefts = [float(own.get_attribute("x")[:-1]) for own in page.locator(".column").all()]
    assert round((lefts[1] - lefts[0]) / (lefts[2] - lefts[1])) == 3  # From 2016 to 2019.
    page.locator(".chart a").nth(1).click()
    expect(page.locator("h1")).to_have_text("60 documents")
    expect(page.locator(".column")).to_have_count(12)
    for order, first in (("Newest", "2019-12-15"), ("Oldest", "2019-01-15")):
        page.get_by_label("Sort").select_option(order)
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("time").first).to_have_text(first)
    page.locator("article .chips a").first.click()
    expect(page.locator(".filters li")).to_have_count(2)


def test_suggestions_take_plurals_and_labels_and_count_within_the_filters(explorer):
    def suggested(query):
        return {own["label"]: own["doc_count"] for own in explorer.request(f"/suggest?{query}")[1]}

    assert suggested("q=quantum+sensors")["quantum sensors"] == 51
    assert suggested("q=quantum+sensors&start=2023&end=2023")["quantum sensors"] == 50
    assert "Atolls and the like" in suggested("q=atol")
    assert "quantum sensors" not in suggested("q=quantum&mention=quantum+sensor")
    assert "quantum sensors" not in suggested("q=quantum&end=2022")


def test_a_period_may_mix_a_month_with_a_year_and_a_subject_keeps_the_choices(page):
    page.goto("/emerging?start=2023-06&end=2023")
    expect(page.locator("h1")).to_have_text("Emerging in 2023-06 to 2023")
    choices = page.locator("[name=start] option").all_text_contents()
    page.goto("/emerging?q=quantum")
    assert page.locator("[name=start] option").all_text_contents() == choices
    page.goto("/emerging?fading=true&start=2022&end=2024")
    assert re.fullmatch(r"gone|down \d+%", page.locator(".change").first.inner_text())
    expect(page.locator(".spark .recent").first).to_be_attached()


def test_downloads_are_whole_and_say_what_they_are_of(explorer):
    def rows(path):
        return list(csv.DictReader(io.StringIO(explorer.request(path)[1].lstrip("\ufeff"))))

    [row] = rows("/search.csv?q=wetlands")
    assert row.items() >= EXTRA["long"].items()
    assert all(
        "Atolls and the like" in own["topics"] for own in rows("/search.csv?phrase=coral+reef")
    )
    first = rows("/emerging.csv?q=we&start=2023&end=2023")[0]
    assert (first["recent"], first["query"]) == ("2023", "we")


def test_the_map_is_coloured_by_growth_and_no_labels_overlap(page):
    page.goto("/map")
    growing = page.locator(".node", has_text="quantum sensors").last
    expect(growing.locator("circle")).to_have_class("up fast")
    boxes = [own.bounding_box() for own in page.locator(".node text").all()]
    assert len(boxes) == page.locator(".clusters .row").count() > 10
    for n, one in enumerate(boxes):
        for other in boxes[:n]:
            sides = (("x", "width"), ("y", "height"))
            assert any(
                one[a] + one[b] <= other[a] or other[a] + other[b] <= one[a] for a, b in sides
            )


def test_the_map_exports_the_same_network_in_both_formats(explorer):
    command = ("map", "papers", *explorer.place.flags, "--format")
    network = json.loads(run(*command, "vosviewer").stdout)["network"]
    assert explorer.request("/map.json")[1]["network"] == network
    graph = ElementTree.fromstring(run(*command, "graphml").stdout).find("{*}graph")
    labels = [node.findtext("{*}data[@key='label']") for node in graph.findall("{*}node")]
    assert labels == [item["label"] for item in network["items"]]
    assert len(graph.findall("{*}edge")) == len(network["links"]) > 0
    assert {item["cluster"] for item in network["items"]} == {
        c["cluster"] for c in network["clusters"]
    }
