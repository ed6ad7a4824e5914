"""Training with the real encoder."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support import DATA, FIELDS, gold, needs_data, run, write_lines
from ucphrase_index import Index, ModelError, Tagger, UsageError
from ucphrase_index._evaluation.measures import tagging_scores
from ucphrase_index._training.phrases import teacher
from ucphrase_index._training.phrases.corpus import to_text_batches
from ucphrase_index._training.phrases.silver import core_phrases
from ucphrase_index.cli.demo import passages

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def cores(splitter, *documents):
    [batch] = to_text_batches([[text] for text in documents], splitter)
    labels, folded = core_phrases(batch.words, batch.document_of), batch.words.folded()
    return [
        " ".join(folded[labels.first[n] : labels.after[n]]) for n in np.flatnonzero(labels.is_core)
    ]


def tagging_f1(tagger):
    records = gold("kp20k-tagging/dev")
    found = ([(s["start"], s["end"]) for s in e["spans"]] for e in tagger.tag_many(records))
    return tagging_scores(found, [record["annotations"] for record in records])["f1"]


def test_core_phrases_are_the_longest_repeats_of_one_document(splitter):
    text = "The heat island effect is real. Heat island effects are bad. A heat island is hot."
    assert cores(splitter, text) == ["heat island effect", "heat island effects"]
    assert cores(splitter, "We like solar panels.", "They like solar panels.") == []
    assert cores(splitter, "It is as it was, and it is as it was.") == []
    assert cores(splitter, "Big red county library book sale. " * 2) == []


@pytest.mark.parametrize(
    "texts", [["Owls hunt.", "Rivers flood.", "Clay dries."], ["It is as it was."] * 50]
)
def test_too_little_text_says_how_much_is_needed(embedded, texts):
    embedded.add({str(number): {"text": text} for number, text in enumerate(texts)})
    with pytest.raises(ModelError, match=r"found 0 core phrases.*need 200"):
        embedded.index.train("model", fields="text")
    assert not Path("model").exists()


def test_bad_options_fail_before_training(embedded):
    embedded.add({"1": {"text": "Owls hunt."}})
    with pytest.raises(ModelError, match="something other than a model"):
        embedded.index.train(".", fields="text")
    for language, message in (("klingon", "no language"), ("th", "not separated by spaces")):
        with pytest.raises(UsageError, match=message):
            embedded.index.train("model", fields="text", language=language)


def train_on_addresses(place, monkeypatch):
    monkeypatch.setattr(teacher, "_MAX_STEPS", 300)
    addresses = list(passages())[:600]
    place.add(
        {
            str(n): {"text": " ".join(p["text"] for p in addresses[n : n + 15])}
            for n in range(0, 600, 15)
        }
    )
    options = {"encoder": SMALL_ENCODER, "layers": 2, "max_docs": 30, "precision": "fp32"}
    return place.index.train("model", fields="text", **options)


def test_a_small_collection_trains_both_taggers(embedded, monkeypatch):
    report = train_on_addresses(embedded, monkeypatch)
    assert (report.documents, report.agreement > 0.4) == (30, True)
    assert embedded.enrich(fields="text", model="model").written == 40
    assert "health insurance" in Tagger("model").tag("Families need health insurance.")["phrases"]


@pytest.mark.long
def test_the_same_seed_gives_the_same_model_from_either_store(embedded, elastic, monkeypatch):
    first, second = (train_on_addresses(place, monkeypatch) for place in (embedded, elastic))
    assert first.model_id == second.model_id
    assert [path.name for path in Path().iterdir() if "model" in path.name] == ["model"]


@pytest.mark.long
@needs_data
def test_500_abstracts_train_both_taggers(elastic, tagger):
    run("load", elastic.name, write_lines("in.jsonl", gold("acl/acl-2020")[:500]), *elastic.flags)
    fields = ["--field", "title", "--field", "abstract"]
    report = json.loads(
        run("train", elastic.name, *fields, "--out", "m", "--format", "json", *elastic.flags).stdout
    )
    assert report["agreement"] > 0.7
    # Runs between stop words score 60.
    assert tagging_f1(Tagger("m", tagger="attention")) >= 70
    assert tagging_f1(Tagger("m")) >= tagging_f1(tagger) - 1.5
    assert elastic.enrich(model="m", tagger="attention", query="parsing").written > 0
    assert elastic.index.status().settings["fields"] == tuple(FIELDS)


@pytest.mark.long
@needs_data
def test_french_starts_from_the_shipped_model_and_keeps_its_keys():
    index = Index("taln")
    index.load(DATA / "taln-fr/dev.jsonl.gz")
    index.train("fr", fields=["title", "text"], language="fr", max_docs=350)
    found = Tagger("fr").tag(
        "Nous utilisons des bases de données pour l’analyse syntaxique et les ressources lexicales."
    )
    assert {"base de données", "analyse syntaxique", "ressource lexicale"} <= set(found["phrases"])


@pytest.mark.long
@needs_data
def test_a_language_with_no_shipped_model_gets_a_fresh_student():
    """Catalan's word lists are near enough to Spanish's for its text to stand in."""
    index = Index("handbook")
    index.load(DATA / "handbook/es.jsonl.gz")
    index.train("ca", fields=["title", "text"], language="ca", max_docs=40)
    found = Tagger("ca").tag("El sistema de archivos guarda los paquetes del sistema operativo.")
    assert (found["language"], found["unsupported"]) == ("ca", False)
    assert found["spans"]
