"""The scheme follows the collection, and changes no more than it must."""

import random

import pytest

from tests.clinical import clinical_corpus, newcomers
from tests.shop import shop
from tests.support import cycles, gold, needs_data


def facet(place, name="topics", size=10_000):
    return {own.phrase: own.count for own in place.index.search(facet=name, facets=size).facets}


def enrichments(place):
    return {id_: source["ucphrase"] for id_, source in place.sources().items()}


def abstracts(years, count):
    chance = random.Random(1)
    return {r["id"]: r for year in years for r in chance.sample(gold(f"acl/acl-{year}"), count)}


def test_a_plain_run_gives_a_new_subject_its_area_and_keeps_the_others(place):
    place.add(clinical_corpus())
    place.enrich()
    before, areas = enrichments(place), facet(place, "areas")
    place.add(newcomers(45))
    assert "changed much" in place.index.status().problems[0]
    preview = place.index.preview(workers=1)
    assert {"value": "mpox", "before": 0, "after": 45} in preview["topics"]
    summary, after = place.enrich(), enrichments(place)
    [new] = summary.new_areas
    assert facet(place, "areas") == areas | {new: 45}
    assert ("mpox" in summary.new_topics, summary.lost_topics, summary.lost_areas) == (True, [], [])
    assert summary.written == sum(before.get(id_) != own for id_, own in after.items()) < 100
    assert (place.enrich().written, place.index.status().problems) == (0, [])


def test_replaced_documents_get_a_scheme_of_their_own(embedded):
    embedded.add(clinical_corpus())
    embedded.enrich()
    old = facet(embedded, "areas")
    embedded.add(shop(200))
    summary = embedded.enrich()
    assert "malaria" in summary.lost_topics and set(summary.lost_areas) == old.keys()
    assert all(own["topics"] and own["areas"] for own in enrichments(embedded).values())


def test_a_trial_on_part_of_an_index_does_not_fix_the_scheme(embedded):
    embedded.add(clinical_corpus())
    embedded.enrich(query="malaria")
    embedded.enrich()
    assert facet(embedded)["stroke"] == 20


def test_watch_revises_the_scheme_between_its_full_passes(embedded):
    embedded.add(clinical_corpus())
    with cycles(embedded) as cycle:
        next(cycle)
        embedded.add(newcomers(45))
        new = [key for _ in range(2) for key in next(cycle).new_areas]
    assert [facet(embedded, "areas")[key] for key in new] == [45]


def test_a_key_stays_when_another_spelling_becomes_commoner(embedded):
    embedded.add(clinical_corpus())
    embedded.enrich()
    embedded.add(newcomers(60, "brain tumours"))
    embedded.enrich(rerank=True, top_k=5)
    assert (facet(embedded)["brain tumor"], "brain tumour" in facet(embedded)) == (80, False)


@needs_data
@pytest.mark.slow
def test_an_index_that_gains_recent_papers_has_the_topics_of_a_fresh_one(embedded):
    old, recent = abstracts(range(2016, 2022), 150), abstracts((2024, 2025), 400)
    embedded.add(old)
    embedded.enrich()
    areas = facet(embedded, "areas")
    embedded.add(recent)
    embedded.enrich()
    revised = facet(embedded)
    assert revised["large language model"] > 350
    assert facet(embedded, "areas").keys() >= areas.keys()
    embedded.index.clean()
    embedded.enrich()
    assert len(facet(embedded, size=50).keys() & revised.keys()) >= 45


@needs_data
@pytest.mark.long
def test_a_few_more_documents_change_few_old_ones(embedded):
    records = list(abstracts([2023], 1260).items())
    embedded.add(dict(records[:1200]))
    embedded.enrich()
    before, topics = enrichments(embedded), facet(embedded)
    embedded.add(dict(records[1200:]))
    embedded.enrich(rerank=True)
    after = enrichments(embedded)
    assert facet(embedded).keys() >= {key for key, count in topics.items() if count >= 10}
    assert sum(own["topics"] != after[id_]["topics"] for id_, own in before.items()) <= 120


def test_new_subjects_in_place_of_some_documents_get_areas_of_their_own(embedded):
    embedded.add(clinical_corpus())
    embedded.enrich()
    old = facet(embedded, "areas")
    embedded.add(shop(70))
    embedded.enrich()
    for id_, own in enrichments(embedded).items():
        assert (own["areas"][0] in old) == (int(id_) >= 70)
