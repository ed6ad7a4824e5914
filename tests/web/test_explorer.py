"""The explorer, in headless Chromium."""

import csv
import html
import io
import re
import shlex
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import Place, corpus, run

EMOJI = (
    "\U0001f9ea\U0001d6fc; Kelp forests grow. A seed bank (est. 1998) is, in short, a seed bank!"
)
MARKUP = '<img src=x onerror="document.title=1"><script>f()</script> Kelp forests &amp; more'
LABEL = '=HYPERLINK("x")<b>bold</b>'


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    Path(rules := folder / "rules.yaml").write_text(f"relabel:\n  lunar greenhouse: '{LABEL}'")
    with closing(Place("papers", None, folder / "store.db")) as place:
        place.add(dated_corpus() | {"emoji": {"abstract": EMOJI}, "=1+1": {"abstract": MARKUP}})
        place.enrich(date_field="date", curation=rules)
        with serving("explore", "papers", "--port", 0, *place.flags) as running:
            yield running


@pytest.fixture
def page(browser, explorer):
    page, elsewhere = browser.new_page(base_url=explorer.url), []
    page.on(
        "request",
        lambda request: request.url.startswith(explorer.url) or elsewhere.append(request.url),
    )
    page.on("pageerror", elsewhere.append)
    expect.set_options(timeout=30_000)
    yield page
    page.close()
    assert elsewhere == []


def test_search_filter_page_and_go_back(page):
    page.goto("/")
    page.get_by_role("combobox", name="Search").fill("sensors quantum")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("50 documents")
    facet = page.locator(".facets .tabs + .counted .row").nth(2)
    count = facet.locator(".count").inner_text()
    facet.click()
    expect(page.locator("h1")).to_have_text(f"{count} documents")
    assert "phrase=" in page.url
    page.get_by_label("Remove the filter").click()
    page.get_by_text("Next").click()
    expect(page.get_by_label("Page", exact=False).last).to_have_value("2")
    page.get_by_role("spinbutton").fill("40")
    page.keyboard.press("Enter")
    expect(page.get_by_role("spinbutton")).to_have_value("5")
    expect(page.locator("article")).to_have_count(10)


def test_types_are_facets_marks_and_a_choice_of_trends(browser, embedded, type_model):
    embedded.add(dated_corpus())
    embedded.enrich(date_field="date", types=type_model)
    with serving("explore", embedded.name, "--port", 0, *embedded.flags) as running:
        page = browser.new_page(base_url=running.url)
        page.goto("/emerging")
        page.get_by_label("Type").select_option("Subject")
        page.get_by_role("button", name="Compare").click()
        expect(page.locator(".badge.type").first).to_have_text("Subject")
        page.get_by_role("link", name="quantum sensors", exact=True).click()
        expect(page.locator("h1")).to_have_text("50 documents")
        expect(page.locator("mark.chosen").first).to_have_attribute("data-type", "Subject")
        facet = page.locator("h2:text('Subject') + ul a").first
        count = facet.locator(".count").inner_text()
        facet.click()
        expect(page.locator("h1")).to_have_text(f"{count} documents")
        page.get_by_label("Remove the filter Subject").last.click()
        assert running.request("/search.csv?" + page.url.partition("?")[2])[1].count("\n") == 51
        page.goto("/phrase?phrase=quantum+sensor")
        expect(page.get_by_label("Types")).to_have_text("Subject in 50")
        assert running.request("/?type=absent")[0] == 400
        page.close()


def test_autocomplete_by_keyboard(page):
    page.goto("/")
    for _ in range(7):
        page.keyboard.press("Tab")
    page.keyboard.type("Quantum s")
    expect(page.get_by_role("option").first).to_have_text("quantum sensors50")
    page.wait_for_load_state("networkidle")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("50 documents")
    expect(page.locator("mark.chosen").first).to_have_text("quantum sensors")


def test_highlights_fit_after_an_emoji_and_markup_stays_text(page):
    page.goto("/?q=kelp")
    shown = [EMOJI, MARKUP.replace("&amp;", "&")]
    assert sorted(page.locator(".text").all_text_contents()) == sorted(shown)
    assert page.locator("article", has_text="emoji").locator("mark").all_text_contents() == [
        "Kelp",
        " forests",
        "seed bank",
        "seed bank",
    ]
    assert (page.locator("main img, main script").count(), page.title()) == (0, "kelp · papers")


def test_from_emerging_to_a_phrases_page_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 360, "height": 700})
    fits = "document.documentElement.scrollWidth <= 360"
    page.goto("/emerging")
    expect(page.locator("tbody")).to_contain_text(LABEL)
    assert (page.locator("tbody b").count(), page.evaluate(fits)) == (0, True)
    page.get_by_label("Show").select_option("Fading")
    page.get_by_label("From", exact=False).first.select_option("2022")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("h1")).to_have_text("Fading in 2022 to 2024")
    page.get_by_role("link", name="floppy disks", exact=True).click()
    expect(page.locator("h1")).to_have_text("105 documents")
    page.get_by_role("link", name="About floppy disks").click()
    expect(page.locator(".lead")).to_contain_text("In 105 documents, first on 2019-02-15")
    assert (page.locator(".chart .column").count(), page.evaluate(fits)) == (3, True)
    page.get_by_role("link", name="All 105").click()
    expect(page.locator("h1")).to_have_text("105 documents")
    for path in (page.url, "/map", "/vocabulary", "/document?id=emoji"):
        page.goto(path)
        assert page.evaluate(fits)


def test_downloads_keep_formulas_as_text(explorer):
    def rows(path):
        return list(csv.DictReader(io.StringIO(explorer.request(path)[1].lstrip("\ufeff"))))

    assert f"'{LABEL}" in [row["label"] for row in rows("/emerging.csv")]
    assert {row["id"] for row in rows("/search.csv?q=kelp")} == {"emoji", "'=1+1"}


def test_it_only_reads_and_answers_only_to_this_machines_names(explorer):
    assert explorer.request("/", {})[0] == 405
    assert explorer.request("/curate", b"action=block&phrase=kelp")[0] == 404
    assert explorer.request("/", host="rebound.invalid")[0] == 403
    for path in (
        "/?p=x",
        "/phrase",
        "/phrase?phrase=%00",
        "/emerging?start=soon",
        "/static/app.py",
        "/curate",
        "/document?id=absent",
        "/?start=2020..2021",
    ):
        assert explorer.request(path)[0] in (400, 404)
    assert explorer.request("/?q=%22(*%00&p=99999999999999999999")[0] == 200


def test_each_store_is_browsed_and_says_what_to_run(place):
    place.add(
        {key: {"title": s["title"], "abstract": s["abstract"]} for key, s in corpus(20).items()}
    )
    with serving("explore", place.name, "--port", 0, *place.flags) as explorer:
        assert f"Run `ucphrase-index enrich {place.name}" in explorer.request("/")[1]
        place.enrich()
        assert "<h1>20 documents</h1>" in explorer.request("/")[1]
        assert explorer.request("/suggest?q=Coral")[1][0]["phrase"] == "coral reef"
        for path in ("/emerging", "/phrase?phrase=Coral+Reefs"):
            assert f"enrich {place.name} --date-field" in explorer.request(path)[1]


def test_a_command_in_a_message_works_as_it_stands(embedded):
    embedded.add(corpus(20))
    with serving("explore", embedded.name, "--port", 0, *embedded.flags) as explorer:
        on_page = html.unescape(explorer.request("/")[1])
    command = re.search("`ucphrase-index (.*?)`", on_page)[1]
    assert command in explorer.log
    run(*shlex.split(command.replace("FIELD", "title", 1).replace("--date-field FIELD", "")))
    assert embedded.index.search().facets
