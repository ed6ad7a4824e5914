"""Real collections: the facet against people's subjects, and counts against a text search."""

import json
import re
import statistics

import pytest

from tests.support import DATA, gold, needs_data, run
from ucphrase_index import evaluate
from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._base.options.enriching import DeviceOptions, RecipeOptions
from ucphrase_index._pipeline.in_memory import enrich_together
from ucphrase_index._pipeline.recipe import recipe_for
from ucphrase_index._pipeline.router import Router

pytestmark = [needs_data, pytest.mark.slow]
MEASURES = ("recovery", "fit", "reach", "vocabulary")


@pytest.mark.parametrize(
    ("name", "floors"),
    [("inspec", (42, 44, 69, 30)), ("cooking", (37, 41, 78, 65)), ("robotics", (33, 40, 80, 32))],
)
def test_topics_match_the_subjects_that_people_gave(name, floors):
    file, fields = DATA / f"collections/{name}.jsonl.gz", ("--field", "title", "--field", "text")
    scores = json.loads(
        run("eval", file, "--subjects", "subjects", *fields, "--format", "json").stdout
    )
    assert all(scores[own] >= floor for own, floor in zip(MEASURES, floors, strict=True)), scores


@pytest.mark.long
def test_over_ten_collections_the_topics_hold_their_level_and_areas_divide_better():
    names = "inspec cooking robotics products eurlex open-data gpo-covid films reuters".split()
    files = [DATA / f"collections/{name}.jsonl.gz" for name in (*names, "tib-economics-de")]
    topics, areas = (
        [evaluate(file, subjects="subjects", facet=facet) for file in files]
        for facet in ("topics", "areas")
    )

    def mean(scores, measure):
        return statistics.mean(own[measure] for own in scores if own[measure] is not None)

    for measure, floor in {"recovery": 41.1, "fit": 36.1, "reach": 78.8}.items():
        assert mean(topics, measure) >= floor
    assert mean(areas, "broad_recovery") >= mean(topics, "broad_recovery") + 4.8
    assert mean(areas, "reach") >= 95


def test_titles_alone_have_their_commonest_subjects_as_topics(embedded):
    embedded.index.load(DATA / "collections/cooking.jsonl.gz")
    embedded.enrich(fields=["title"])
    values = {own.phrase for own in embedded.index.search(facets=20).facets}
    assert values >= {"chicken", "bread", "egg", "cake", "meat"}


@pytest.mark.long
def test_the_terms_do_not_depend_on_how_the_documents_are_batched():
    documents = [texts_of(record, ["title", "text"]) for record in gold("collections/inspec")]
    router = Router(*recipe_for(RecipeOptions(fields=("title", "text"))), DeviceOptions())
    forwards, backwards = (enrich_together(router, own)[1] for own in (documents, documents[::-1]))
    assert forwards.terms_to_bytes() == backwards.terms_to_bytes()


def test_a_shops_facet_is_its_goods(embedded):
    embedded.index.load(DATA / "collections/products.jsonl.gz")
    embedded.enrich(fields=["title", "text"])
    for name in ("topics", "keyphrases"):
        values = [own.phrase for own in embedded.index.search(facet=name, facets=50).facets]
        assert not re.search("shein|shipping|return", " ".join(values))
    assert embedded.index.search(phrases="earrings", facet="topics").total > 25


@pytest.mark.long
def test_a_new_name_in_titles_is_counted_wherever_it_stands_and_is_a_trend(embedded):
    records = [r for year in (2018, 2020) for r in gold(f"acl/acl-{year}")[::2]]
    embedded.add({record["id"]: record for record in records})
    embedded.enrich(fields=["title"], date_field="date")
    for name in ("BERT", "COVID-19"):
        using = sum(bool(re.search(rf"(?i)\b{name}\b", record["title"])) for record in records)
        assert embedded.index.search(mentions=name).total == pytest.approx(using, rel=0.05)
        assert name in [trend["label"] for trend in embedded.index.trends(recent="2020", top=10)]


def test_the_labels_of_figures_are_no_topics_of_full_papers(embedded):
    embedded.add({record["id"]: record for record in gold("dh/en-train")[:150]})
    embedded.enrich(fields=["title", "text"])
    values = {own.phrase for own in embedded.index.search(facets=1000).facets}
    assert values & {"fig", "figure", "corpus"} == {"corpus"}
