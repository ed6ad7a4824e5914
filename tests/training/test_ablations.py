"""The UCPhrase paper's other classifiers, and distant supervision."""

import json
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.support import TOPICS, corpus, write_lines
from ucphrase_index import ModelError, Tagger, UsageError
from ucphrase_index._base.options.training import CLASSIFIERS
from ucphrase_index._formats.terms import read_terms
from ucphrase_index._tagging.torch.labelling import REACH, BioCrf
from ucphrase_index._training.phrases import ablations, teacher
from ucphrase_index._training.phrases.silver import listed_phrases

OPTIONS = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "layers": 1, "fields": "abstract"}
UNLISTED = "peat bogs,glass recycling,river deltas,cave paintings,folk music,steam engines".split(
    ","
)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_classifier_learns_a_gazetteers_phrases(embedded, classifier, monkeypatch):
    monkeypatch.setattr(teacher, "_CHECK_EVERY", 20)
    monkeypatch.setattr(teacher, "_AVERAGING", 0.9)
    for module, name in ((teacher, "_MAX_STEPS"), (ablations, "_MAX_STEPS")):
        monkeypatch.setattr(module, name, 60)
    monkeypatch.setattr(ablations, "_TUNING_STEPS", 20)
    frame = "Old reports show {} rising. Town councils rarely discuss {} today."
    embedded.add(
        {
            str(n): {"abstract": frame.format(*pair)}
            for n, pair in enumerate(list(product(TOPICS, TOPICS))[::3])
        }
    )
    Path("list.txt").write_text("\n".join(TOPICS))
    report = embedded.index.train(
        "m", classifier=classifier, gazetteer="list.txt", tagger="attention", **OPTIONS
    )
    assert (report.core_phrases, report.held_out_f1 > 0.8) == (216, True)
    assert json.loads(Path("m/model.json").read_text())["format"] == 5
    tagger = Tagger("m")
    for phrases, recall in ((TOPICS, 0.8), (UNLISTED, 0.5)):
        found = [s["text"] for p in phrases for s in tagger.tag(frame.format(p, p))["spans"]]
        assert sum(text in phrases for text in found) >= 0.9 * len(found)
        assert len(set(found) & set(phrases)) >= recall * len(phrases)
        assert "Old reports" not in found
    assert tagger.tag("")["spans"] == []


def test_a_gazetteer_that_matches_nothing_and_an_unknown_classifier(embedded):
    embedded.add(corpus(5))
    Path("list.txt").write_text("Ming vases")
    with pytest.raises(ModelError, match="found 0 uses of the gazetteer's phrases"):
        embedded.index.train("m", gazetteer="list.txt", **OPTIONS)
    with pytest.raises(UsageError, match="cnn, tie-or-break"):
        embedded.index.train("m", classifier="svm", **OPTIONS)


def test_link_targets_are_terms_and_the_longest_match_is_the_label(splitter):
    links = [{"target": "Heat_island#Causes"}, {"target": "Heat island effect"}]
    terms = read_terms(write_lines("a.jsonl", [{"title": "A", "text": "B", "links": links}]))
    assert terms == ["Heat island", "Heat island effect"]
    words = splitter.split(["Heat island effects warm heat islands"])
    labels = listed_phrases(words, np.zeros(len(words), int), set(map(splitter.key, terms)))
    assert np.stack([labels.first, labels.after]).T[labels.is_core].tolist() == [[0, 3], [4, 6]]


def test_the_crf_gives_a_span_the_share_of_the_sequences_that_hold_it():
    torch.manual_seed(0)
    crf, rows = BioCrf(2), [torch.rand(size, 2, REACH, 2) for size in (4, 6)]
    torch.nn.init.normal_(crf.moves)
    emitted = crf.emit(crf.lstm(rows))[0, 1:5]
    weights = {
        "".join("OBI"[tag] for tag in tags) + "O": (
            emitted[range(4), tags].sum() + sum(crf.moves[move] for move in pairwise((0, *tags, 0)))
        ).exp()
        for tags in product(range(3), repeat=4)
        if (0, 2) not in pairwise((0, *tags))
    }
    for first, after in ((0, 2), (1, 4), (0, 4)):
        whole = "B" + "I" * (after - first - 1)
        held = sum(
            w for tags, w in weights.items() if tags[first:after] == whole and tags[after] != "I"
        )
        logit = crf(rows, *torch.tensor([[0], [first], [after]]))[0]
        torch.testing.assert_close(logit.sigmoid(), held / sum(weights.values()))
