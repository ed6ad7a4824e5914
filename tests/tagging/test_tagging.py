"""What both taggers of the shipped model make of text."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import assert_matches_its_text, corpus
from ucphrase_index import Tagger
from ucphrase_index._analysis import words
from ucphrase_index._phrases.evidence import read_evidence
from ucphrase_index._phrases.spans import decode

FRAGMENTS = [
    *"solar panels|wind|farms|of the|Neural Network|NN|(|)|.|,|-|-\n|\n\n".split("|"),
    *"'s|<b>|</b>|<p>|&amp;|&#x1F600;|$|\\".split("|"),
    *(
        "\U0001f9ea",
        "\ud800",
        "\x00",
        "\u00ad",
        "e\u0301",
        "图书",
        "данные",
        "ǅ",
        "ﷺ",
        "½",
        ";",
        "|",
        "U.S.",
        "3",
    ),
]
texts = st.lists(
    st.sampled_from(FRAGMENTS) | st.just(" ") | st.text(max_size=3), max_size=40
).flatmap(lambda parts: st.sampled_from(["".join(parts), " ".join(parts)]))


@pytest.fixture(scope="module", params=["fast", pytest.param("attention", marks=pytest.mark.torch)])
def either(request):
    return Tagger(tagger=request.param)


def phrases(tagger, text):
    return [span["phrase"] for span in tagger.tag(text)["spans"]]


def labels(enrichment):
    return {e.phrase: e for e in read_evidence(enrichment["phrases"], enrichment["evidence"])}


@given(texts)
def test_spans_always_slice_back(tagger, text):
    enrichment = tagger.tag(text)
    assert_matches_its_text({"text": text, "ucphrase": enrichment}, ["text"])
    assert list(labels(enrichment)) == enrichment["phrases"]
    assert enrichment["keyphrase_scores"] == sorted(enrichment["keyphrase_scores"], reverse=True)


@given(st.lists(texts, max_size=6))
def test_batching_changes_nothing(tagger, batch):
    assert list(tagger.tag_many(batch)) == [tagger.tag(text) for text in batch]


def test_a_document_among_much_longer_ones_gets_the_same_result(either):
    text = "Kelp forests shelter sea otters."
    others = [d["abstract"] * 3 + " Tides move sand dunes." for d in corpus(63).values()]
    assert list(either.tag_many([*others[:30], text, *others[30:]]))[30] == either.tag(text)
    assert "sea otter" in either.tag(text)["phrases"]


def test_a_fresh_word_table_changes_nothing(tagger, monkeypatch):
    abstracts = [document["abstract"] for document in corpus(200).values()]
    expected = list(tagger.tag_many(abstracts))
    monkeypatch.setattr(words, "_MAX_SPELLINGS", 10)
    monkeypatch.setattr(words, "_PIECE_CHARACTERS", 20)
    assert list(tagger.tag_many(abstracts)) == expected


def test_small_batches_keep_a_small_word_table(shipped):
    splitter, largest = words.Splitter(shipped.lexicon), 0
    for start in range(0, 40_000, 200):
        splitter.split([" ".join(f"w{number}" for number in range(start, start + 200))])
        largest = max(largest, len(splitter.table))
    assert 10_000 < largest < 16_000


@pytest.mark.parametrize("title", ["EIT: Enhanced Interactive Transformer", "Ngoo Siu-le"])
def test_latin_letters_are_never_chinese_or_japanese(tagger, title):
    assert tagger.tag(title)["language"] not in ("ja", "zh")


def test_offsets_count_code_points(tagger):
    span = tagger.tag("\U0001f9ea\U0001d6fc:tidal energy grows. Tidal energy pays.")["spans"][0]
    assert (span["start"], span["end"], span["phrase"]) == (3, 15, "tidal energy")


def test_capitals_give_the_same_keys(either):
    text = "Soil moisture sensors for drip irrigation"
    assert phrases(either, text.upper()) == phrases(either, text.title()) == phrases(either, text)
    assert phrases(either, text) == ["soil moisture sensor", "drip irrigation"]


def test_labels_keep_their_case(tagger):
    found = labels(tagger.tag("We used mRNA vaccines and pH sensors. mRNA vaccines won."))
    assert (found["mrna vaccine"].label, found["mrna vaccine"].occurrences) == ("mRNA vaccines", 2)
    assert found["ph sensor"].label == "pH sensors"


def test_the_tail_of_a_long_sentence_is_tagged(tagger):
    text = (
        "the crew walked on and " * 5000
        + "glacier mass balance fell and glacier mass balance matters"
    )
    assert "glacier mass balance" in tagger.tag(text)["phrases"]


@pytest.mark.parametrize(
    ("name", "offsets"),
    [("fast", range(470, 520)), pytest.param("attention", range(44, 70), marks=pytest.mark.torch)],
)
def test_a_phrase_is_found_across_every_window_edge(name, offsets):
    tagger = Tagger(tagger=name)
    for count in offsets:
        text = "and " * count + "we study the carbon cycle in the " + "and " * 70
        assert phrases(tagger, text) == ["carbon cycle"], count


def test_nested_phrases_count_but_pieces_do_not(tagger):
    found = tagger.tag(
        "We compare information extraction systems. The heat island effect is strong."
    )
    assert [span["phrase"] for span in found["spans"]] == [
        "information extraction system",
        "heat island effect",
    ]
    assert "information extraction" in found["phrases"]
    assert "island effect" not in found["phrases"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("The network guarantees quality of service for video.", "quality of service"),
        ("He gave the State of the Union on Tuesday.", "state of the union"),
        (
            "The state of the union is strong, and the state of the union will improve.",
            "state of the union",
        ),
        ("Shares fell after the Bank of England raised rates.", "bank of england"),
    ],
)
def test_phrases_with_inner_function_words(tagger, text, key):
    assert key in tagger.tag(text)["phrases"]


def test_an_acronym_counts_with_its_own_long_form(tagger):
    for long_form in ("life cycle assessment", "latent class analysis"):
        text = (
            f"Solar panels matter. We use {long_form} (LCA) here. LCA helps. LCA is cheap. "
            "LCA works."
        )
        found = tagger.tag(text)
        assert (found["keyphrases"][0], labels(found)[long_form].acronym) == (long_form, "LCA")
        assert "lca" not in found["keyphrases"]


def test_near_duplicates_do_not_crowd_the_top(tagger):
    text = (
        "We train a deep neural network. We prune the deep neural network. It detects coral reefs."
    )
    assert "coral reef" in tagger.tag(text)["keyphrases"][:2]


def test_single_words_are_keyphrases_only_under_the_default_ranker(tagger):
    text = "Epilepsy is common. We treat epilepsy with a seizure monitor."
    assert "epilepsy" in tagger.tag(text)["keyphrases"]
    assert Tagger(ranker="tfidf").tag(text)["keyphrases"] == ["seizure monitor"]


@pytest.mark.parametrize(
    "text",
    [
        "도서관은 오래된 지도를 보관한다.",
        "Бібліотека зберігає стародавні мапи.",
        "ห้องสมุดเก็บแผนที่โบราณ",
    ],
)
def test_other_scripts_are_reported_and_give_no_facets(either, text):
    found = either.tag(text)
    assert (found["unsupported"], found["phrases"]) == (True, [])


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(2, 4), st.integers(-2, 9)), max_size=7))
def test_decoding_finds_the_best_total(spans):
    first, length, gain = np.array(sorted(spans), int).reshape(-1, 3).T

    def total(chosen):
        rows = np.flatnonzero(chosen)
        return gain[rows].sum() if (first[rows][1:] >= (first + length)[rows][:-1]).all() else -1

    best = max(map(total, itertools.product([False, True], repeat=len(spans))))
    assert total(decode(first, first + length, gain.astype(float))) == best


def test_a_blank_line_with_spaces_leaves_the_words_after_it_as_they_are():
    text = "Heat pumps save energy. A heat pump moves warmth from cold air into old houses."
    _, after = Tagger().tag_many(["Notes\n \n", text])
    assert after == Tagger().tag(text)
