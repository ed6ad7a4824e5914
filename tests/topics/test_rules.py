"""Curation changes what it names and nothing else, and `explain` says what would."""

import json
import random
from contextlib import closing
from pathlib import Path

import pytest

from tests.clinical import clinical_corpus
from tests.shop import shop
from tests.support import Place, run
from ucphrase_index import UsageError


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    with closing(Place("mixed", None, tmp_path_factory.mktemp("mixed") / "store.db")) as place:
        place.add(clinical_corpus(80) | {f"p{id_}": own for id_, own in shop(120).items()})
        place.enrich(max_topics=4)
        yield place


@pytest.fixture
def plain(mixed):
    yield mixed
    mixed.enrich(curation="")


def values(place):
    """The documents of each topic and area."""
    found = {}
    for id_, source in place.sources().items():
        for key in (*source["ucphrase"]["topics"], *source["ucphrase"]["areas"]):
            found.setdefault(key, set()).add(id_)
    return found


def curate(place, **rules):
    Path("rules.yaml").write_text(json.dumps(rules))
    return place.enrich(curation="rules.yaml")


def lineage(key, parents):
    return {key} | lineage(parents[key], parents) if parents.get(key) else {key}


@pytest.mark.parametrize("seed", range(12))
def test_a_rule_moves_no_value_that_it_does_not_name(plain, seed):
    chance, entries = random.Random(seed), plain.index.vocab(top=None, min_docs=3)
    parents = {entry["phrase"]: entry["broader"] for entry in entries}
    topics = [entry["phrase"] for entry in entries if entry["topic_count"]]
    others = [entry["phrase"] for entry in entries if not entry["topic_count"]]
    areas = [area["key"] for area in plain.index.areas()]
    untouched, rules, named = plain.sources(), {}, set()
    for _ in range(3):  # Each rule joins the earlier ones.
        pool = chance.choice([topics[:25], topics, others + topics, areas])
        first, second = chance.sample([key for key in pool if key not in named], 2)
        action = chance.choice(["hide", "merge", *(["block", "keep"] if pool != areas else [])])
        named |= {first, second}
        if action == "merge":
            rules.setdefault("merge", {})[first] = second
        else:
            rules.setdefault(action, []).append(first)
        before, sources = values(plain), plain.sources()
        written, after = curate(plain, **rules).written, values(plain)
        may_move = {first} | (lineage(second, parents) if action == "merge" else set())
        moved = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
        assert moved <= may_move, rules
        assert (first in after) == (action == "keep"), rules
        if action == "merge" and first in before and second in before:
            assert after[second] == before[first] | before[second]
        assert written == sum(source != sources[id_] for id_, source in plain.sources().items())
        assert plain.index.status().problems == []
    plain.enrich(curation="")
    assert plain.sources() == untouched


def test_a_hidden_topic_stays_a_phrase_and_only_its_documents_are_tagged_again(plain):
    before = values(plain)
    Path("rules.yaml").write_text("hide: [iPhone]")
    preview = plain.index.preview(curation="rules.yaml", workers=1)
    assert {"value": "iphone", "before": len(before["iphone"]), "after": 0} in preview["topics"]
    assert preview["estimated_writes"] == len(before["iphone"])
    plain.enrich(curation="rules.yaml", step="vocabulary")
    status = plain.index.status()
    assert (status.stale, status.problems) == (len(before["iphone"]), [])
    assert plain.enrich().written == len(before.pop("iphone"))
    assert values(plain) == before
    assert plain.index.keys("iphone")[0]["doc_count"] == sum(
        "iPhone" in own["title"] for own in shop(120).values()
    )
    assert plain.index.explain("iphone 7")["broader"] is None
    assert plain.index.explain("iPhones")["reason"] == "A curation rule hides it."


def test_a_rule_for_a_variant_holds_for_its_term(plain):
    curate(plain, hide=["MS"], block=["brain tumours"])
    assert values(plain).keys().isdisjoint(["multiple sclerosis", "brain tumor", "brain tumour"])


def test_areas_are_merged_and_renamed_by_their_keys(plain):
    first, second, third, *_ = (area["key"] for area in plain.index.areas())
    before = values(plain)
    curate(plain, merge={"Shop": [first, second]}, relabel={third: "Third"})
    areas = {area["key"]: (area["label"], area["count"]) for area in plain.index.areas()}
    assert areas["shop"] == ("Shop", len(before[first] | before[second]))
    assert areas[third] == ("Third", len(before[third]))
    assert areas.keys().isdisjoint([first, second])


@pytest.mark.parametrize("term", ["malaria", "control group", "burden", "shell case"])
def test_the_rule_that_explain_gives_turns_the_verdict(plain, term):
    explained = plain.index.explain(term)
    assert explained["is_topic"] == (term in values(plain)) == (term == "malaria")
    Path("rules.yaml").write_text(explained["rule"])
    plain.enrich(curation="rules.yaml")
    assert plain.index.explain(term)["is_topic"] != explained["is_topic"]


@pytest.mark.slow
def test_the_terms_that_titles_use_and_were_turned_down_are_listed_with_the_reason(mixed):
    listed = {own["phrase"]: own for own in mixed.index.turned_down(top=100)}
    assert "inside a longer term" in listed["shell case"]["reason"]
    assert listed.keys().isdisjoint(values(mixed))
    assert "Turned down" in run("explain", "mixed", *mixed.flags).stdout
    assert "not among" in run("explain", "mixed", "zebra", *mixed.flags).stdout
    with pytest.raises(UsageError, match="Give a word"):
        mixed.index.explain(" ")


def test_a_mistyped_rule_is_pointed_out(plain, caplog):
    area = plain.index.areas()[0]["key"]
    curate(plain, hide=["malria", "Stroke"], relabel={area[:-1]: "First"})
    assert "'malria', which is no topic. Did you mean 'malaria'?" in caplog.text
    assert f"which is no area. Did you mean '{area}'?" in caplog.text
    assert "stroke" not in caplog.text
