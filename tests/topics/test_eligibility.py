"""Words that only look like topics, and terms that only look like none."""

import random

import pytest

from tests.clinical import abstract, clinical_corpus


def enriched_with(place, sentences, titles=()):
    """The clinical corpus, in which each of the first documents gains one of `sentences`."""
    documents = clinical_corpus()
    for number, sentence in enumerate(sentences):
        documents[str(number * 10)]["abstract"] += f" {sentence}"
    for number, title in enumerate(titles):
        documents[str(number * 10)]["title"] += f" {title}"
    place.add(documents)
    place.enrich()
    return {own.phrase: own.count for own in place.index.search(facets=1000).facets}


def distinct(frame, count=20):
    """Sentences that differ in a word, so that they are no boilerplate."""
    chance = random.Random(1)
    words = ("".join(chance.sample("bcdfghklmnprt", 7)) for _ in range(count))
    return [frame.format(word) for word in words]


@pytest.mark.parametrize("titled", [0, 10])
def test_a_word_that_stands_before_numbers_is_a_topic_only_if_titles_use_it(embedded, titled):
    frame = "It is low in {} (Fig. 1), then high (Fig. 2), then low (Fig. 3), then flat (Fig. 4)."
    topics = enriched_with(embedded, distinct(frame), ["and the Fig"] * titled)
    assert ("fig" in topics) == bool(titled)


def test_a_plural_that_the_model_leaves_is_one_term_with_its_singular(embedded):
    plural = distinct("The neurons died near {}, and other neurons replaced these neurons.", 14)
    topics = enriched_with(embedded, [*plural, *distinct("In {} a neuron is a neuron.", 6)])
    assert len(topics.keys() & {"neuron", "neurons"}) == 1
    for asked in ("neuron", "neurons"):
        assert embedded.index.search(mentions=asked).total == 20


def test_an_empty_title_gives_the_same_topics_as_none(embedded):
    chance, subjects = random.Random(5), ["malaria", "asthma", "obesity", "breast cancer"] * 15
    texts = [abstract(chance, subject, ("diet",))["title"] for subject in subjects]
    documents = {f"with-{n}": {"title": "", "abstract": text} for n, text in enumerate(texts)}
    embedded.add(documents | {str(n): {"abstract": text} for n, text in enumerate(texts)})
    embedded.enrich()
    topics = {id_: source["ucphrase"]["topics"] for id_, source in embedded.sources().items()}
    for number, subject in enumerate(subjects):
        assert subject in topics[str(number)]
        assert topics[f"with-{number}"] == topics[str(number)]


def test_a_piece_of_hyphenated_words_is_no_term(embedded):
    pieces = distinct("The state-of-the-art in {} needs a rule-of-thumb and a point-of-view.", 18)
    enriched_with(embedded, [*pieces, *distinct("The OF of {} was high, as the OF showed.", 2)])
    assert embedded.index.search(mentions="of").total <= 2
