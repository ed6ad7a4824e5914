"""An index of the first release stays as it is until `upgrade`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.clinical import clinical_corpus, newcomers
from tests.support import FIELDS, ROOT, enrich_as_first_release, run
from ucphrase_index import StoreError, UsageError


def test_an_old_index_keeps_its_format_until_it_is_upgraded(place):
    documents = place.add(clinical_corpus(100))
    enrich_as_first_release(place, date_field="date")
    before = place.sources()
    documents |= place.add(newcomers(2))
    assert place.enrich().written == 2
    assert before.items() <= place.sources().items()
    assert not any("topics" in source["ucphrase"] for source in place.sources().values())
    assert (place.index.search().facet, place.index.status().topics) == ("keyphrases", None)
    with pytest.raises(UsageError, match="upgrade"):
        place.index.search(facet="topics")

    assert place.index.upgrade(workers=1).written == 102
    place.assert_enriched(documents)
    assert place.index.search(phrases="stroke", facet="topics").total == 10
    assert place.index.vocab(top=1)[0]["topic_count"] == 10
    assert list(place.index.status().settings["fields"]) == FIELDS
    assert place.index.upgrade(workers=1).written == place.enrich().written == 0


@pytest.mark.slow
def test_the_command_says_first_what_it_will_rewrite(embedded):
    embedded.add(clinical_corpus(50))
    enrich_as_first_release(embedded)
    before, command = embedded.sources(), ("upgrade", embedded.name, *embedded.flags)
    assert "upgrade" in run("status", embedded.name, *embedded.flags).stderr
    assert "rewrite the field 'ucphrase' of 50 documents" in run(*command, "--dry-run").stderr
    plan = json.loads(run(*command, "--dry-run", "--format", "json").stdout)
    assert plan["estimated_added_bytes"] > 50 * len('"topics":[]')
    assert (embedded.sources(), embedded.index.status().current) == (before, 50)
    run(*command, "--step", "statistics")
    assert (embedded.sources(), embedded.index.status().stale) == (before, 50)
    again = run("enrich", embedded.name, "--format", "json", *embedded.flags)
    assert json.loads(again.stdout)["written"] == 50
    assert embedded.index.search().facet == "topics"


@pytest.mark.slow
def test_an_index_keeps_its_model_and_keys_until_it_is_upgraded(embedded):
    def keys(id_):
        return set(embedded.sources()[id_]["ucphrase"]["phrases"])

    document = {"title": "A gift", "abstract": "Bill Gates and Goldman Sachs paid for the clinic."}
    embedded.add({"old": document})
    Path("rules.yaml").write_text("block: [Goldman Sachs]")
    embedded.enrich(model="shipped:en-1", curation="rules.yaml")
    embedded.add({"new": document})
    assert embedded.enrich().written == 1
    assert "bill gate" in keys("old") & keys("new")
    assert "newer shipped model" in run("status", embedded.name, *embedded.flags).stderr
    assert "shipped:en-1 to shipped:en-2" in run("upgrade", embedded.name, *embedded.flags).stderr
    assert "bill gates" in keys("old") & keys("new")
    assert not [key for key in keys("old") if "goldman sach" in key]


def test_upgrading_keeps_a_model_that_the_user_chose(embedded):
    shutil.copytree(ROOT / "models/en-1", "own")
    embedded.add(clinical_corpus(5))
    embedded.enrich(model="own")
    assert embedded.index.upgrade(workers=1).written == 0


def test_an_index_that_was_never_enriched_is_not_upgraded(embedded):
    embedded.add(clinical_corpus(3))
    with pytest.raises(StoreError, match="nothing to upgrade"):
        embedded.index.upgrade()
