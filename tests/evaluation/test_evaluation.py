import csv
import io
import json
from pathlib import Path

import pytest

from tests.support import DATA, corpus, needs_data, run, write_lines
from ucphrase_index._evaluation.facets import facet_scores, vocabulary_score
from ucphrase_index._evaluation.measures import keyphrase_scores, tagging_scores


def f1_on(name, *options):
    file = DATA / f"{name}.jsonl.gz"
    return json.loads(run("eval", file, *options, "--format", "json").stdout)["f1"]


def test_tagging_sums_the_counts_over_annotators():
    scores = tagging_scores([[(0, 5), (6, 9)]], [[[[0, 5]], [[0, 5], [6, 9], [10, 12]]]])
    assert scores == {"precision": 75.0, "recall": 75.0, "f1": 75.0}


def test_keyphrases_are_stemmed_deduplicated_and_averaged_over_documents_with_gold():
    records = [{"keyphrases": ["neural networks", "real-time systems"]}, {"keyphrases": []}]
    predicted = [["Neural network", "neural networks", "real time system", "cats", "dogs"], ["x"]]
    assert keyphrase_scores(predicted, records) == {"precision": 50.0, "recall": 100.0, "f1": 66.7}


def test_stemmed_gold_matches_any_hyphenation_and_single_words_can_be_left_out():
    records = [{"keyphrases": ["multi-ag system", "agent"], "stemmed": True}]
    assert keyphrase_scores([["cat", "multi agent system"]], records, multiword=True)["f1"] == 100


@needs_data
@pytest.mark.parametrize(
    ("name", "least"),
    [
        *[("kp20k-tagging/dev", 78.7), ("kp20k/dev", 22), ("inspec/dev", 40.1)],
        *[("duc2001/dev", 37.7), ("pensoft/en-test", 24.6), ("liaad/en-kdd", 15.7)],
    ],
)
@pytest.mark.slow
def test_the_shipped_model_keeps_its_accuracy_as_enrich_ranks(name, least):
    assert f1_on(name, "--own-statistics") >= least


@pytest.mark.slow
def test_a_sample_is_drawn_judged_and_scored(embedded):
    embedded.add(corpus(30))
    embedded.enrich()
    sample = run("eval", "--sample", embedded.name, "--sample-size", 8, *embedded.flags).stdout
    Path("judged.csv").write_text(sample)
    assert "line 2: write y or n" in run("eval", "judged.csv", code=1).stderr
    rows = [
        row | {"good": "Y" if n < 6 else "no"}
        for n, row in enumerate(csv.DictReader(io.StringIO(sample)))
    ]
    [score] = json.loads(run("eval", write_lines("judged.jsonl", rows), "--format", "json").stdout)
    assert (score["judged"], score["precision"]) == (8, 75.0)


def test_gold_with_bad_offsets_is_named_by_line():
    file = write_lines(
        "gold.jsonl",
        [{"text": "a b", "annotations": [[[0, 3]]]}, {"text": "a", "annotations": [[[0, 3]]]}],
    )
    assert "gold.jsonl, line 2" in run("eval", file, code=1).stderr


def test_a_facet_is_scored_by_its_documents_and_not_by_its_names():
    subjects = [{"a"}] * 10 + [{"b"}] * 10 + [{"too common"}] * 80
    values = [["x"]] * 10 + [["y"]] * 5 + [[]] * 80 + [["y", "z"]] * 5
    scores = facet_scores(values, subjects)
    assert scores == {"subjects": 2, "recovery": 75.0, "fit": 50.0, "reach": 20.0}
    assert vocabulary_score(["neural net", "cat"], ["Neural nets", "dogs"], "en") == 50
