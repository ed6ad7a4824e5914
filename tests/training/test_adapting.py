"""`train` adapts the shipped model to a collection, and says whether that helped."""

import random
from pathlib import Path

import pytest

from tests.multilingual import documents_in
from tests.support import FIELD_FLAGS, FIELDS, TOPICS, corpus, run
from ucphrase_index import ModelError, StoreError, Tagger, UsageError
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._models.phrase_model import Model
from ucphrase_index.cli.demo import passages


@pytest.fixture(scope="module")
def nouns(tagger):
    """Several hundred plain nouns, so that no made-up document repeats a phrase."""
    tagged = tagger.tag_many(passage["text"] for passage in list(passages())[:1500])
    keys = {key for own in tagged for key in own["keyphrases"]}
    return sorted(key for key in keys if key.isalpha() and not key.endswith("s"))


def titles(nouns):
    chance = random.Random(0)
    frames = [
        *["The {} and the {} in a {}"] * 8,
        "A {} for the {} that runs on Flowkits without a {}",
        "The {} of a {} with hook and loop tape for a {}",
    ]
    return {str(n): {"title": frames[n % 10].format(*chance.sample(nouns, 3))} for n in range(400)}


def keyworded(nouns, count):
    """The cataloguers name a document by what it compares with, which comes last."""
    chance, documents = random.Random(0), {}
    for number in range(count):
        others, keyword = chance.sample(nouns, 16), chance.choice(TOPICS)
        sentences = [f"The {others[n]} was near the {others[n + 1]}." for n in range(2, 16, 2)]
        documents[str(number)] = {
            "title": f"The {others[0]} and the {others[1]}",
            "abstract": f"{' '.join(sentences)} We compare it with {keyword}.",
            "subjects": f"{keyword}; {others[-1]}",
        }
    return documents


def test_titles_alone_teach_names_and_terms(embedded, tagger, nouns):
    embedded.add(titles(nouns))
    report = embedded.index.train("model", fields="title")
    assert (report.held_out_f1, report.scored_on) == (None, None)
    assert "flowkits" in report.examples["names"]
    assert "hook and loop tape" in report.examples["terms"]
    text, learnt = "Flowkits are sold with hook and loop tape.", {"flowkits", "hook and loop tape"}
    assert not learnt & set(tagger.tag(text)["phrases"])
    assert learnt <= set(Tagger("model").tag(text)["phrases"])
    assert embedded.enrich(fields="title", model="model").written == 400


def test_it_says_when_training_did_not_help(embedded, nouns):
    embedded.add({id_: own for id_, own in titles(nouns).items() if int(id_) % 10 < 8})
    done = run("train", embedded.name, "--field", "title", "--out", "model", *embedded.flags)
    assert "Training did not help" in done.stderr
    assert "Give --model" not in done.stderr


def test_keywords_teach_the_ranking_and_are_scored_on_held_out_documents(embedded, nouns):
    documents = keyworded(nouns, 240)
    unseen = [documents.pop(str(number)) for number in range(200, 240)]
    embedded.add(documents | {"x": {"title": "No cataloguer has seen this one"}})
    command = ("train", embedded.name, *FIELD_FLAGS, "--keywords", "subjects", "--out", "model")
    said = run(*command, *embedded.flags).stderr
    assert "Training helped" in said
    assert "On 50 held-out documents, F1@10 against their keywords" in said
    key = Splitter(Model.named("shipped").lexicon).key
    wanted = [set(map(key, document["subjects"].split("; "))) for document in unseen]

    def right_first(model):
        tagged = Tagger(model, fields=FIELDS).tag_many(unseen)
        return sum(own["keyphrases"][0] in keys for own, keys in zip(tagged, wanted, strict=True))

    assert right_first("shipped") < right_first("model") >= 0.8 * len(unseen)


def test_keywords_that_cannot_teach_are_refused_before_training(embedded):
    documents = corpus(80)
    for number, document in enumerate(documents.values()):
        document |= {"code": f"QA{number}"} | ({"few": ["sea ice"]} if number < 10 else {})
    embedded.add(documents)
    for field, error, message in (
        ("few", ModelError, "Only 10 of the 80 sampled documents"),
        ("code", ModelError, "Values of 'code' occur 0 times"),
        ("title", UsageError, "cannot be among `fields`"),
        ("subjets", StoreError, "subjets"),
    ):
        with pytest.raises(error, match=message):
            embedded.index.train("model", fields=FIELDS, keywords=field)
    with pytest.raises(UsageError, match="needs a learnt ranker"):
        embedded.index.train("model", fields=FIELDS, keywords="few", language="fi")
    assert not Path("model").exists()


def test_another_language_starts_from_its_shipped_model(embedded):
    documents = documents_in("de", 240)
    for document in documents.values():
        document["subjects"] = [document["title"].partition(" im ")[0]]
        document["abstract"] = f"Die Messung lief {len(document['abstract'])} Tage."
    embedded.add(documents)
    with pytest.MonkeyPatch.context() as patch:  # These few frames have too few spellings.
        patch.setattr("ucphrase_index._training.phrases.trainer._MIN_SPELLINGS_TO_ADAPT", 20)
        report = embedded.index.train("model", fields=FIELDS, keywords="subjects", language="de")
    assert (report.scored_on, Model.load("model").manifest["format"]) == ("keywords", 5)
    found = Tagger("model").tag("Die Messung an den Korallenriffen dauerte lange.")
    assert (found["model"], found["keyphrases"][0]) == (report.model_id, "korallenriff")
    assert (
        Tagger("model").tag("The survey of the coral reefs took a long time.")["language"] == "en"
    )


def test_listings_teach_their_brands_and_kinds_of_thing(embedded, tagger, nouns):
    chance = random.Random(0)
    brands = "Norvale,Brantley,Kettle Ridge,Husk,Ironmoor,Blue Heron,Tavistock,Quill".split(",")
    kinds = "Drain Snake,Door Stop,Paint Can,Light Switch,Hose Reel,Tile Saw,Step Stool".split(",")
    finishes = "Steel,Cordless,Folding,Compact,Black,Outdoor,Brass,Plastic,Round,Heavy".split(",")

    def title():
        brand, kind, line = (chance.choice(words) for words in (brands, kinds, nouns))
        return f"{brand} {line.title()} {' '.join(chance.sample(finishes, 2))} {kind}", brand, kind

    embedded.add({str(n): {"title": title()[0]} for n in range(320)})
    embedded.index.train("model", fields="title")
    unseen = [title() for _ in range(50)]

    def found(model):
        tagged = model.tag_many(text for text, *_ in unseen)
        pairs = zip(unseen, tagged, strict=True)
        return sum({b.lower(), k.lower()} <= set(e["keyphrases"][:4]) for (_, b, k), e in pairs)

    assert found(tagger) < 15 and found(Tagger(model="model")) >= 40
