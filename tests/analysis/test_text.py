"""Words, sentences, offsets and keys."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ucphrase_index import InputError
from ucphrase_index._analysis.fields import Text, texts_of
from ucphrase_index._phrases.spans import candidates


def spellings(splitter, text):
    words = splitter.split([text])
    return [words.table.spellings[number] for number in words.written]


def keys(splitter, text):
    """Every candidate's key, with the stored text that it covers."""
    words = splitter.split([text])
    folded, (starts, ends) = words.folded(), words.stored_offsets()
    spans = zip(*candidates(words, linked=True), strict=True)
    return {
        splitter.lexicon.key(" ".join(folded[i:j])): text[starts[i] : ends[j - 1]] for i, j in spans
    }


@pytest.mark.parametrize(
    "word",
    [
        "COVID-19",
        "IL-6",
        "5G",
        "C++",
        "C#",
        "node.js",
        "TCP/IP",
        "R&D",
        "U.S.",
        "GPT-3.5",
        "O'Brien",
        "β-blocker",
        "CO₂",
        "10,000",
    ],
)
def test_technical_spellings_stay_whole(splitter, word):
    assert spellings(splitter, f"the ({word}) case") == ["the", "(", word, ")", "case"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Case Studies", "case study"),
        ("in-context learning", "in context learning"),
        ("COVID‑19 wards", "covid-19 ward"),
        ("IL-8 levels", "il-8 level"),
        ("ORAL  HISTORY:", "oral history"),
        ("ﬁeld ｔｒｉａｌｓ", "field trial"),
        (unicodedata.normalize("NFD", "Café terraces"), "café terrace"),
        ("Parkinson’s disease", "parkinson's disease"),
        ("bags of words", "bag of words"),
        ("bag-of-words models", "bag of words model"),
        ("protein analyses", "protein analysis"),
        ("text corpora", "text corpus"),
        ("sparse matrices", "sparse matrix"),
        ("open LLMs", "open llm"),
        ("contact lenses", "contact lens"),
        ("human lives", "human life"),
    ],
)
def test_keys_are_folded_and_singular(splitter, text, key):
    assert splitter.key(text) == key
    assert key in keys(splitter, text)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "United States",
            "social media",
            "training data",
            "time series",
            "computational linguistics",
        ),
        *(
            "organic chemistry",
            "organ chemistry",
            "Los Angeles",
            "natural gas",
            "invasive species",
            "fake news",
        ),
    ],
)
def test_what_only_looks_plural_keeps_its_form(splitter, name):
    assert splitter.key(name) == name.lower()


@given(
    st.text("abcdeisSxyÉßİﬁ²-' .\u00ad")
    | st.lists(
        st.sampled_from("cats of the men analyses U.S. it's - LLMs x-rays 3 's".split())
    ).map(" ".join)
)
def test_keys_are_idempotent(splitter, text):
    assert splitter.key(splitter.key(text)) == splitter.key(text)


def test_markup_is_dropped_and_inequalities_are_not(splitter):
    text = (
        "<jats:p>Peat <i>carbon</i> storage &amp; CO<sub>2</sub> flux</jats:p><p>Dry years: "
        "p < 0.05, n > 9.</p>"
    )
    found = keys(splitter, text)
    assert found["carbon storage & co2 flux"] == "carbon</i> storage &amp; CO<sub>2</sub> flux"
    assert {key: text for key, text in found.items() if "&" not in key} == {
        "peat carbon": "Peat <i>carbon",
        "peat carbon storage": "Peat <i>carbon</i> storage",
        "carbon storage": "carbon</i> storage",
        "co2 flux": "CO<sub>2</sub> flux",
        "dry year": "Dry years",
    }
    assert spellings(splitter, "if a<b and wind farms>c")[2:7] == ["<", "b", "and", "wind", "farms"]


@pytest.mark.parametrize(
    "debris",
    [
        "https://example.org/wind-farm?a=b",
        "someone@example.org",
        r"$\alpha x^2$",
        r"\cite{smith et al}",
        "<script>var tax = rate</script>",
        "<!-- hidden note -->",
        "(cid:12)",
        "\n\n",
    ],
)
def test_no_phrase_holds_or_crosses_debris(splitter, debris):
    assert set(keys(splitter, f"solar panels {debris} wind farms")) == {"solar panel", "wind farm"}


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Coastal ero-\nsion", "coastal erosion"),
        ("Coastal ero-\r\n  sion", "coastal erosion"),
        ("Coastal ero\u00adsion", "coastal erosion"),
        ("coastal\u00a0ero\u200bsion", "coastal erosion"),
        ("long-\nterm plans", "long term plan"),
        ("caf&eacute;&nbsp;culture", "café culture"),
        (r"na\"{i}ve \emph{Bayes} rule", "naïve bayes rule"),
    ],
)
def test_broken_words_are_joined_and_offsets_cover_the_stored_text(splitter, text, key):
    assert keys(splitter, text)[key] == text


def test_prices_are_not_formulas(splitter):
    assert "solar panel" in keys(splitter, "It costs $5 for solar panels and $6 for others.")


def test_full_stops_end_sentences_but_abbreviations_do_not(splitter):
    found = keys(
        splitter,
        "We bought solar panels. Wind farms came.Prices fell for John F. Kennedy and Dr. Watson.",
    )
    assert {"john f kennedy", "dr watson"} <= set(found)
    assert not any("panels wind" in key or "came price" in key for key in found)


def test_values_are_found_at_any_depth_and_counted_in_order():
    source = {
        "a": [{"b": ["one", None, 7, ["two"]]}, {"b": {"c": "three"}}],
        "a.b": "four",
        "ab": "no",
    }
    assert texts_of(source, ["a.b"]) == [
        Text("a.b", n, v) for n, v in enumerate(["one", "two", "three", "four"])
    ]


def test_nesting_past_the_limit_is_refused():
    value = "text"
    for _ in range(200):
        value = [value]
    with pytest.raises(InputError, match="nested more than 100"):
        texts_of({"a": value}, ["a"])


@given(st.text("aAéÉßİ²5 .,-–’'&/+#\n\u2029\u00a0\u2011"))
def test_western_text_splits_as_it_does_beside_other_scripts(splitter, text):
    assert spellings(splitter, text) == spellings(splitter, f"Ω {text}")[1:]
