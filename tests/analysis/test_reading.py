"""What the shipped model makes of names, notation, and text that is not a document's subject."""

import pytest

from tests.support import write_lines
from ucphrase_index import Index, Tagger


def found(tagger, text):
    return tagger.tag(text)["phrases"]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("The compilers target the .NET runtime.", [".net runtime"]),
        ("Apache reads the .htaccess file first.", [".htaccess file"]),
        ("The 2,4-dichlorophenoxyacetic acid was removed.", ["2,4-dichlorophenoxyacetic acid"]),
        ("The N,N-dimethylformamide solvent was removed.", ["n,n-dimethylformamide solvent"]),
        ("Yeast made butane-2,3-diol from sugar.", ["butane-2,3-diol"]),
        ("E. coli infection was treated.", ["e. coli infection"]),
        ("We grew S. aureus biofilms on steel.", ["s. aureus biofilm"]),
        ("CD4+ T cells and CD8+ T cells were counted.", ["cd4+ t cell", "cd8+ t cell"]),
        ("Hepatitis A and hepatitis B spread in towns.", ["hepatitis a", "hepatitis b"]),
        ("Children with Down syndrome were screened.", ["down syndrome"]),
        ("We study pediatric AIDS in rural clinics.", ["pediatric aids", "rural clinic"]),
        (
            "Soft Ceramic Beads Set For Bracelets, Women Hair Accessories at half price",
            ["women hair accessory", "bead"],
        ),
        ("Open source work is often unpaid.", ["open source work"]),
        ("They sell hearing aids.", ["hearing aid"]),
        ("We made fig jam (Fig. 2) and sold a wooden hair comb.", ["fig jam"]),
        ("Bill Gates and Goldman Sachs paid for it.", ["bill gates", "goldman sachs"]),
        ("The soil moisture timeseries is short.", ["soil moisture timeseries"]),
        ("We run Kubernetes on Windows. Kubernetes is slow on Windows.", ["kubernetes", "windows"]),
        ("She flew with American Airlines.", ["american airlines"]),
        ("The court protects human rights.", ["human rights"]),
        ("We train Convolutional Neural Networks on maps.", ["convolutional neural network"]),
        ("The drug kills cancer cells and beetle larvae.", ["cancer cell", "beetle larva"]),
        ("Adults with type 2 diabetes were enrolled.", ["type 2 diabetes"]),
        (
            "Alzheimer's disease and Parkinson’s disease cost more than Crohn's disease.",
            ["alzheimer's disease", "parkinson's disease", "crohn's disease"],
        ),
        ("She was treated for Graves' disease.", ["graves' disease"]),
    ],
)
def test_a_term_is_kept_whole_and_as_it_is(tagger, text, keys):
    assert set(keys) <= set(found(tagger, text))


@pytest.mark.parametrize(
    ("text", "keys", "pieces"),
    [
        (
            "The Securities and Exchange Commission fined the Fish and Wildlife Service.",
            ["securities and exchange commission", "fish and wildlife service"],
            ["exchange commission", "fish", "security"],
        ),
        (
            "Head and neck cancer is often found late. Patients with head and neck cancer suffer.",
            ["head and neck cancer"],
            ["neck cancer", "head"],
        ),
        (
            "The Ministry of Trade and Industry wrote to the Vatican and White House about it.",
            ["ministry of trade and industry", "white house"],
            ["industry", "vatican and white house"],
        ),
        (
            "Precision and recall rose. Later, precision and recall fell.",
            ["precision", "recall"],
            ["precision and recall"],
        ),
    ],
)
def test_a_phrase_with_and_is_not_cut_in_two(tagger, text, keys, pieces):
    assert set(found(tagger, text)) & {*keys, *pieces} == set(keys)


def test_a_doubtful_phrase_outranks_its_own_words(tagger):
    ranked = tagger.tag("The breach of contract led to a loss of profits.")["keyphrases"]
    assert ranked[0] == "breach of contract"


@pytest.mark.parametrize(
    ("text", "key", "absent"),
    [
        (
            "Background Hip fractures are common. Methods Balance training was given. "
            "Results Hospital admissions fell.",
            "hip fracture",
            "background method result",
        ),
        (
            "OBJECTIVE: To study sleep apnea. MATERIALS AND METHODS: Night nurses were asked.",
            "sleep apnea",
            "objective material method",
        ),
        (
            "Shift work disturbs sleep. © 2019, The Author(s), under exclusive licence to Oakum "
            "Press AG. This is an open access article under the Creative Commons License.",
            "shift work",
            "author licence oakum access commons",
        ),
        (
            "Tidal power grows. Copyright 2004 Oakum Ltd. All rights reserved.",
            "tidal power",
            "copyright oakum right",
        ),
        (
            "Soil compaction harms roots (Harlow et al., 2014; Mbeki and Strand, 2018). "
            "Van Orden (2016) linked it to tractors, as did Okafor et al.",
            "soil compaction",
            "harlow mbeki strand orden okafor et",
        ),
        (
            "Hi Dana,\n\nThe order is late.\n\nBest regards,\nPat Quill\nOakum Ltd\n\n"
            "Sent from my iPhone\n\n-----Original Message-----\nFrom: Dana Holt\n"
            "Sent: Monday, March 3, 2025\n\n> We saw that the load\n> balancer drops requests.\n",
            "load balancer",
            "dana quill oakum iphone monday message",
        ),
        (
            "# Backup policy\nDatabase snapshots are [taken](docs/howto.md) nightly.\n"
            "```\nrestore latest archive\n```\n",
            "database snapshot",
            "archive howto",
        ),
    ],
)
def test_apparatus_gives_no_phrases(tagger, text, key, absent):
    keys = found(tagger, text)
    assert key in keys
    assert not [own for own in keys for word in absent.split() if f" {word}" in f" {own}"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Background Radiation Levels in Homes", "background radiation level"),
        ("Jurassic Park (1993) is a film.", "jurassic park"),
        ("Copyright law protects maps.", "copyright law"),
        (
            "The council looked at the cost of the new coastal\nflood defences.",
            "coastal flood defence",
        ),
    ],
)
def test_what_only_looks_like_apparatus_is_read(tagger, text, key):
    assert key in found(tagger, text)


def test_no_phrase_runs_from_a_heading_or_an_item_into_the_next_line(tagger):
    text = "## Backup policy\nDatabase snapshots age.\nSpare parts\nBrake pads\n1. Oil filters"
    spans = [span["phrase"] for span in tagger.tag(text)["spans"]]
    assert spans == ["backup policy", "database snapshot", "spare part", "brake pad", "oil filter"]


@pytest.mark.parametrize(
    ("title", "first"),
    [("Medicaid: an overview", "medicaid"), ("The effects of COVID-19 on schools /", "covid-19")],
)
def test_a_single_word_may_come_first(tagger, title, first):
    assert tagger.tag(title)["keyphrases"][0] == first


def test_a_documents_variants_share_a_key(tagger):
    text = (
        "We measured tumor size. The tumour size fell. Pre-trained models beat pretrained models."
    )
    keys = [span["phrase"] for span in tagger.tag(text)["spans"]]
    assert keys == ["tumor size", "tumor size", "pre trained model", "pre trained model"]


@pytest.mark.parametrize(("rule", "left"), [("aid", {"aids"}), ("AIDS", {"aid"}), ("aids", set())])
def test_blocking_tells_a_name_from_its_singular(tmp_path, rule, left):
    (rules := tmp_path / "rules.yaml").write_text(f"block: [{rule}]")
    tagger = Tagger(curation=rules)
    keys = {*found(tagger, "AIDS in Africa"), *found(tagger, "They asked for aid.")}
    assert keys & {"aid", "aids"} == left


def test_an_index_counts_and_finds_a_name_apart_from_its_singular():
    places = "Kenya Peru Laos Chad Fiji Nepal".split()
    texts = [f"AIDS spread in {place}. Doctors fight AIDS there." for place in places]
    texts += [f"Aid reached {place} late. Farmers need aid there." for place in places[:4]]
    with Index("news") as index:
        records = [{"text": text} for text in (*texts, "Bill Gates paid for the clinic.")]
        index.load(write_lines("news.jsonl", records))
        index.enrich(fields="text", workers=1)
        counts = {entry["phrase"]: entry["doc_count"] for entry in index.vocab()}
        assert (counts["aids"], counts["aid"]) == (6, 4)
        totals = [index.search(phrases=own).total for own in ("AIDS", "aids", "aid", "Bill Gates")]
        assert totals == [6, 6, 4, 1]
