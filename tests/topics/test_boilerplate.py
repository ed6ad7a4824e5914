"""What is set aside: repeated wording, code and logs. Reposted articles are not."""

from pathlib import Path

import pytest

from tests.clinical import clinical_corpus
from tests.support import assert_matches_its_text, run
from ucphrase_index import InputError

FOOTER = "Acme Outlet offers free shipping and free returns on order {}."
CODE = [
    "```python\nwidget factory = build widget factory\n```",
    "<pre>widget factory = build widget factory</pre>",
    'Traceback (most recent call last):\n  File "widget factory.py", line 3, in widget factory',
    "2024-03-01 10:00:01 ERROR widget factory stopped the widget factory",
    "widget factory|acme|1.3.9",
    "    at com.acme.Main.run(widget factory.java:12)",
]


def shop():
    documents = clinical_corpus(100)
    for number, source in enumerate(list(documents.values())[:60]):
        source["abstract"] += " " + FOOTER.format(number)
    return documents


def used(place):
    """Every key that is a topic, a keyphrase or a span of some document."""
    enrichments = [source["ucphrase"] for source in place.sources().values()]
    return {
        key
        for own in enrichments
        for key in (*own["topics"], *own["keyphrases"], *(span["phrase"] for span in own["spans"]))
    }


def test_a_footer_is_learnt_kept_out_and_shown_by_status(place):
    place.add(shop())
    place.enrich()
    assert used(place).isdisjoint({"acme outlet", "free shipping", "free return", "shipping"})
    [row] = place.index.status().boilerplate
    assert (row["text"].startswith(FOOTER[:-4]), row["share"]) == (True, 0.6)
    assert "Acme Outlet offers" in run("status", place.name, *place.flags).stdout
    for source in place.sources().values():
        assert_matches_its_text(source)


def test_a_forms_headings_are_set_aside_and_its_answers_are_not(embedded):
    documents = clinical_corpus(100)
    for source in documents.values():
        first, _, rest = source["abstract"].partition(". ")
        source["abstract"] = f"### Expected behavior\n{first}.\n\nReproduction steps: {rest}"
    embedded.add(documents)
    embedded.enrich()
    assert used(embedded).isdisjoint({"expected behavior", "reproduction step"})
    assert used(embedded) >= {"stroke", "insulin"}


def test_a_rare_forms_short_heading_is_set_aside(embedded):
    documents = clinical_corpus(700)
    for source in list(documents.values())[:6]:
        source["abstract"] = f"### Hardware details\n{source['abstract']}"
    embedded.add(documents)
    embedded.enrich()
    assert "hardware detail" not in used(embedded)


def test_a_note_in_square_brackets_is_set_aside_and_its_sentence_is_not(embedded):
    documents = clinical_corpus(100)
    for number, source in enumerate(list(documents.values())[:20]):
        name = "".join(chr(ord("k") + int(digit)) for digit in f"{number:03}")
        note = f"[{name}a; press office correction]" if number % 2 else "[press office correction]"
        source["abstract"] += f" The heat pump of {name} {note} was tested."
    embedded.add(documents)
    embedded.enrich()
    assert not any("correction" in key for key in used(embedded))
    assert "heat pump" in used(embedded)


def test_a_reposted_article_is_not_boilerplate(embedded):
    story = "Coral reefs bleach in warm water. Divers found that coral reefs recover slowly."
    reposts = {f"r{n}": {"title": f"Coral reefs, part {n}", "abstract": story} for n in range(12)}
    embedded.add(clinical_corpus(100) | reposts)
    embedded.enrich()
    assert embedded.index.status().boilerplate == []
    assert embedded.index.search(phrases="coral reefs", facet="topics").total == 12


@pytest.mark.parametrize("code", CODE)
def test_code_traces_and_logs_give_no_keyphrases(tagger, code):
    found = tagger.tag(f"The heat pump fails in cold weather.\n{code}\nSea ice is the cause.")
    assert {"heat pump", "sea ice"} <= set(found["keyphrases"])
    assert not any("widget" in key for key in found["phrases"])


def test_a_document_that_is_all_code_keeps_its_phrases(tagger):
    assert "widget factory" in tagger.tag(CODE[0])["phrases"]


def test_curation_overrules_what_was_learnt_and_blocks_by_pattern(embedded):
    documents = shop()
    documents["1"]["abstract"] += " Ask about our gift cards."
    embedded.add(documents)
    Path("rules.yaml").write_text(
        "not-boilerplate: [free shipping]\n"
        "boilerplate: [Ask about our gift cards!]\n"
        "block-pattern: ['*Cancer', 'mal*']\n"
        "keep: [breast cancer]\n"
    )
    embedded.enrich(curation="rules.yaml")
    assert used(embedded) >= {"free shipping", "breast cancer"}
    assert used(embedded).isdisjoint({"gift card", "metastatic breast cancer", "malaria"})
    assert embedded.index.search(mentions="malaria").total == 0
    Path("rules.yaml").write_text("not-boilerplate: ['*']")
    embedded.enrich()
    assert embedded.index.status().boilerplate == []
    assert used(embedded) >= {"free shipping", "gift card", "malaria"}


def test_a_pattern_may_be_in_the_plural_and_must_close_its_brackets(embedded, tmp_path):
    embedded.add(clinical_corpus())
    (rules := tmp_path / "rules.yaml").write_text("block-pattern: ['* Cancers', 'strokes*']")
    embedded.enrich(curation=rules)
    phrases = {entry["phrase"] for entry in embedded.index.vocab()}
    assert phrases & {"breast cancer", "stroke", "malaria"} == {"malaria"}
    rules.write_text("block-pattern: ['figure [0-']")
    with pytest.raises(InputError, match="both brackets"):
        embedded.enrich(curation=rules)
