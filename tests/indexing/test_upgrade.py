"""An index from an earlier release is read as it is, and any `enrich` brings it up to date."""

import json
from dataclasses import replace

import pytest

from tests.servers.service import serving
from tests.support import FIELDS, FIRST_MODEL, STORED, assert_matches_its_text, corpus, run
from ucphrase_index import StoreError, UsageError
from ucphrase_index._catalog.settings import read_settings, write_settings


@pytest.fixture
def old(embedded):
    """458 documents in enrichment 1, which the first shipped model made."""
    embedded.restore(STORED / "format-1-dated")
    return embedded


def test_it_is_read_before_and_a_plain_enrich_says_what_it_changes(old, caplog):
    index = old.index
    assert (index.search().facet, index.search(phrases="quantum sensors").total) == (
        "keyphrases",
        50,
    )
    with pytest.raises(UsageError, match=r"has no topics.*enrich"):
        index.search(facet="topics")
    assert "no topics" in index.status().problems[0]
    assert "bill gate" in old.sources()["gift"]["ucphrase"]["phrases"]

    assert index.enrich(workers=1).written == 458
    assert "has no topics" in caplog.text and "shipped:en-1 is no longer shipped" in caplog.text
    for source in old.sources().values():
        assert_matches_its_text(source)
    assert "bill gates" in old.sources()["gift"]["ucphrase"]["phrases"]
    assert (index.search().facet, index.search(language="en").total) == ("topics", 458)
    status = index.status()
    assert (list(status.settings["fields"]), status.problems) == (FIELDS, [])
    assert index.upgrade(workers=1).written == 0


@pytest.mark.slow
def test_the_dry_run_lists_each_key_that_changes_and_writes_nothing(old):
    before, command = old.sources(), ("upgrade", old.name, *old.flags)
    keys = {entry["phrase"] for entry in old.index.vocab(top=None)}
    plan = json.loads(run(*command, "--dry-run", "--format", "json").stdout)
    assert plan["estimated_writes"] == 458
    assert plan["changed_keys"]["bill gate"] == "bill gates"
    assert (old.sources(), old.index.status().settings["schema"]) == (before, 1)
    run(*command, "--step", "statistics")
    assert old.sources() == before
    assert old.index.enrich(workers=1).written == 458
    now = {entry["phrase"] for entry in old.index.vocab(top=None)}
    assert not now & plan["changed_keys"].keys()
    assert len(plan["changed_keys"]) < len(keys) / 4


@pytest.mark.slow
def test_the_dry_run_lists_a_long_form_that_gives_way_to_its_acronym(embedded):
    embedded.restore(STORED / "format-2")
    done = run("upgrade", embedded.name, *embedded.flags, "--dry-run", "--format", "json")
    assert json.loads(done.stdout)["changed_keys"] == {"kestrel merger plan": "kmp"}


@pytest.mark.slow
def test_the_service_tags_for_an_index_that_is_not_upgraded(old):
    with serving("serve", "--port", 0, "--workers", 1, *old.flags) as service:
        request = {"index": old.name, "document": {"title": "Sea ice and coral reefs"}}
        assert "sea ice" in service.request("/tag", request)[1]["enrichment"]["keyphrases"]


def test_a_model_that_the_user_trained_from_the_first_one_stays(embedded):
    embedded.add(corpus(30))
    embedded.enrich(model=FIRST_MODEL)
    settings = read_settings(embedded.store, embedded.name)
    write_settings(embedded.store, embedded.name, replace(settings, schema=1, language=None))
    assert embedded.index.upgrade(workers=1).failed == 0
    assert read_settings(embedded.store, embedded.name) == settings
    assert embedded.index.search(mentions="sea ice").total


def test_an_index_that_was_never_enriched_is_not_upgraded(embedded):
    embedded.add(corpus(3))
    with pytest.raises(StoreError, match="nothing to upgrade"):
        embedded.index.upgrade()
