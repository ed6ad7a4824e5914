"""`explore --curate`, in headless Chromium."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.servers.service import serving
from tests.support import corpus, run
from ucphrase_index._formats.curation import read_rules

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


def test_marks_become_rules_and_the_page_says_what_to_run(browser, explorer, embedded):
    def save(phrase, action, to=""):
        page.get_by_label("Phrase", exact=True).fill(phrase)
        page.get_by_label("Action").select_option(action)
        page.get_by_label("Other phrase").fill(to)
        page.get_by_role("button", name="Save the rule").click()

    with closing(browser.new_page(base_url=explorer.url)) as page:
        page.goto("/phrase?phrase=sea+ice")
        page.get_by_role("link", name="Block, merge or relabel").click()
        expect(page.get_by_label("Phrase", exact=True)).to_have_value("sea ice")
        for slip, said in (
            (("sea ice", "block", "ice"), "choose Merge or Relabel"),
            (("sea ice", "relabel", "coral reefs"), "merge them"),
        ):
            save(*slip)
            expect(page.get_by_role("alert")).to_contain_text(said)
        save("heat pmups", "block")
        expect(page.get_by_role("status")).to_contain_text("check its spelling")
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("status")).to_have_count(0)
        assert Path("rules.yaml").read_text() == RULES
        save("sea ice", "relabel", "<b>Sea</b> ice")
        save("coral reefs", "block")
        page.get_by_role("button", name="Merge “storage of carbon”").click()
        save("coral reefs", "merge", "sea ice")
        expect(page.get_by_role("alert")).to_contain_text("is blocked, and also kept or merged")
        assert Path("rules.yaml").read_text().startswith(RULES)

        run(*shlex.split(page.locator("pre").inner_text())[1:])
        labels = {own["phrase"]: own["label"] for own in embedded.index.vocab(top=None)}
        assert labels["sea ice"] == "<b>Sea</b> ice"
        assert not {"coral reef", "rare book", "storage of carbon"} & labels.keys()
        page.goto("/curate")
        assert page.locator("pre, main b").count() == 0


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
