"""`explore --curate`, in headless Chromium."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import corpus, wait_for, write_lines
from ucphrase_index._formats.curation import read_rules
from ucphrase_index._vocabulary.suggestions import suggest

RULES = "# Agreed in March\nblock:\n  - rare books  # not ours\n"


@pytest.fixture
def explorer(embedded):
    Path("rules.yaml").write_text(RULES)
    turned = {"title": "The storage of carbon", "abstract": "The storage of carbon is slow."}
    embedded.add(
        corpus(60) | {f"t{n}": turned | {"abstract": f"Storage of carbon {n}."} for n in range(6)}
    )
    embedded.enrich(curation="rules.yaml")
    with serving("explore", embedded.name, "--curate", "--port", 0, *embedded.flags) as running:
        yield running


def submit(page, action, to=""):
    page.get_by_role("radio", name=action).check()
    page.get_by_label("Merge into, or new name").fill(to)
    page.get_by_role("button", name="Preview").click()


def apply(page):
    page.get_by_role("button", name="Apply the rule").click()
    expect(page.get_by_role("status")).to_contain_text("The rules are applied", timeout=120_000)


@pytest.mark.slow
def test_a_librarian_corrects_the_facet_and_it_holds_when_the_file_is_opened_again(browser):
    def shown(path, selector):
        page.goto(running.url + path)
        return page.locator(selector).all_inner_texts()

    records = [{"id": id_, **source} for id_, source in dated_corpus().items()]
    command = "open", write_lines("papers.jsonl", records), "--curate", "--port", 0, "--workers", 1
    with closing(browser.new_page()) as page:
        with serving(*command) as running:
            assert "--curate" in running.log
            page.goto(running.url + "/emerging")
            page.get_by_label("Correct quantum sensors").click()
            submit(page, "Relabel", "<b>Quantum</b> gagues")
            page.get_by_role("button", name="Apply the rule").click()
            page.get_by_label("Edit: Relabel").click()
            submit(page, "Relabel", "<b>Quantum</b> gauges")
            expect(page.get_by_role("status")).to_contain_text("This undoes the rule to relabel")
            apply(page)
            for phrase, action, to, preview in (
                ("lunar greenhouses", "Block", "", "will leave 13 documents"),
                ("floppy disks", "Merge", "sea ice", "(105 documents) will be counted as"),
                ("coral reefs", "Hide", "", "will leave the topics of"),
            ):
                page.get_by_label("Topic or phrase").fill(phrase)
                page.get_by_role("button", name="Correct it").click()
                submit(page, action, to)
                expect(page.get_by_role("status")).to_contain_text(preview)
                apply(page)
            page.get_by_label("Remove: Hide").click()
            page.goto(running.url)
            page.locator(".areas .curate").first.click()
            submit(page, "Relabel", "Our main area")
            apply(page)
        write_lines("papers.jsonl", [*records, records[0] | {"id": "new"}])
        with serving(*command) as running:
            assert "Our main area" in shown("/", ".areas h3")
            assert shown("/?q=floppy&by_count=1", ".tabs + .counted span")[:2] == ["sea ice", "105"]
            emerging = " ".join(shown("/emerging", "tbody th"))
            assert "<b>Quantum</b> gauges" in emerging and "lunar greenhouses" not in emerging
            mapped = " ".join(shown("/map", ".clusters .card"))
            assert all(name in mapped for name in ("Our main area", "gauges", "coral reefs"))
            assert "floppy disks" not in mapped and "lunar greenhouses" not in mapped
            assert len(shown("/curate", ".rules li")) == 4


def test_a_likely_mistake_is_refused_and_the_form_stays_as_it_was(browser, explorer):
    with closing(browser.new_page(base_url=explorer.url)) as page:
        page.goto("/phrase?phrase=sea+ice")
        page.get_by_role("link", name="Correct it").click()
        for action, to, refusal in (
            ("Block", "ice", "choose Merge or Relabel"),
            ("Relabel", "coral reefs", "merge them"),
            ("Merge", "Sea-Ice", "are one value already"),
            ("Merge", "rare books", "is blocked, so both would vanish"),
            ("Merge", "coral reeefs", "Did you mean “coral reefs”?"),
        ):
            submit(page, action, to)
            expect(page.get_by_role("alert")).to_contain_text(refusal)
            expect(page.get_by_role("radio", name=action)).to_be_checked()
            expect(page.get_by_label("Merge into, or new name")).to_have_value(to)
        assert Path("rules.yaml").read_text() == RULES
        page.goto("/curate")
        page.get_by_role("link", name="Merge “storage of carbon”").click()
        apply(page)
        assert Path("rules.yaml").read_text().startswith(RULES)


def test_rules_that_were_saved_but_never_applied_take_effect_at_the_start(embedded):
    embedded.add(corpus(40))
    embedded.enrich()
    Path(f"{embedded.name}-rules.yaml").write_text("block: [sea ice]")
    with serving("explore", embedded.name, "--curate", "--port", 0, *embedded.flags) as running:
        wait_for(lambda: not running.request("/progress")[1]["is_running"])
    assert "sea ice" not in {entry["phrase"] for entry in embedded.index.vocab(top=None)}


def test_suggestions_have_everyday_words_and_no_merges_of_opposites(shipped):
    keys = "speech to text,text to speech,act,small,carbon storage,storage of carbon,enzyme"
    counts = {"topic_count": 30, "doc_count": 40, "acronyms": [], "variants": []}
    entries = [{"phrase": key, "label": key.title(), **counts} for key in keys.split(",")]
    found = suggest(entries, shipped.lexicon, set())
    assert {suggestion.key for suggestion in found["hide"]} == {"act", "small"}
    assert [(s.key, s.to) for s in found["merge"]] == [("storage of carbon", "Carbon Storage")]


def test_changes_are_taken_only_from_its_own_pages(explorer):
    token = re.search(r'name="token" value="(.*?)"', explorer.request("/curate")[1])[1]
    form = f"action=block&phrase=sea+ice&token={token}".encode()
    for body, headers in (
        (b"action=block&phrase=sea+ice", {}),
        (form + b"x", {}),
        (form, {"origin": "http://127.0.0.1:1"}),
        (form, {"origin": "null"}),
        (form, {"sec-fetch-site": "same-site"}),
        (form, {"host": "rebound.invalid"}),
    ):
        assert explorer.request("/curate", body, **headers)[0] == 403
    assert Path("rules.yaml").read_text() == RULES


def test_two_explorers_on_one_file_save_every_rule_that_they_accept(explorer, embedded):
    def block(running, phrase):
        token = re.search(r'name="token" value="([^"]+)"', running.request("/curate")[1])[1]
        form = urlencode({"token": token, "action": "block", "phrase": phrase, "to": ""}).encode()
        headers = {"origin": running.url, "content-type": "application/x-www-form-urlencoded"}
        return running.request("/curate", form, **headers)[0]

    phrases = [f"phrase number {number}" for number in range(30)]
    with (
        serving("explore", embedded.name, "--curate", "--port", 0, *embedded.flags) as second,
        ThreadPoolExecutor(6) as threads,
    ):
        assert set(threads.map(block, cycle([explorer, second]), phrases)) == {303}
    assert {rule.phrase for rule in read_rules("rules.yaml")} == {"rare books", *phrases}
