"""However the evidence is divided among tallies and ranges, the entries are the same."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support import corpus
from ucphrase_index._vocabulary import merging
from ucphrase_index._vocabulary.entries import Ranks, Totals, ranked_entries
from ucphrase_index._vocabulary.tally import Tally, Use

LONG = "сеть " * 8
PHRASES = ["sea", "sea ice", "sea-ice", "seal", "ü", f"{LONG}a", f"{LONG}b", "\ud800"]
ENTRIES = ["1;0", "-2;0", "3;-0.25", "1;4.00;Sea Ice", "2;0.00;sea ice;SI"]
used = st.dictionaries(st.sampled_from(PHRASES), st.sampled_from(ENTRIES), min_size=1)


def entries(tally, weights=None, types=None):
    return list(ranked_entries(Totals.of(tally, 1, weights or {}), {}, types or {}, {}))


def test_evidence_is_summed_across_tallies():
    uses = [
        Use(["mrna vaccine", "sea ice"], "1;4.00;MRNA Vaccine|1;9.00", "2021-01-01"),
        Use(["mrna vaccine", "moss"], "3;2.00;mRNA vaccines;MV|1;0", "2020-01-01"),
        Use(["mrna vaccine"], "1;5.00;MRNA Vaccine"),
    ]
    ice, vaccine, moss = entries(Tally.total([Tally.of([use]) for use in uses]))
    assert (ice["rank"], moss["rank"]) == (1, 3)
    assert vaccine == {
        "phrase": "mrna vaccine",
        "label": "mRNA vaccines",
        "variants": ["mRNA vaccines", "MRNA Vaccine"],
        "acronyms": ["MV"],
        "rank": 2,
        "quality": 3.0,
        "doc_count": 3,
        "count": 5,
        "first_seen": "2020-01-01",
        "termhood": 0.0,
        "topic_count": 0,
        "set_aside": 0,
    }


def test_a_topic_that_its_document_does_not_spell_is_no_use_of_it():
    uses = [Use(["baked"], "1;0", "2001-01-01", topics=["baking", "oven"]), Use(["baking"], "-1;0")]
    baking, baked = entries(Tally.of(uses), {"baking": 1.0})
    assert (baking["topic_count"], baking["doc_count"], baking["set_aside"]) == (1, 1, 1)
    assert (baking["first_seen"], baked["first_seen"]) == (None, "2001-01-01")


def test_an_enrichment_that_someone_has_garbled_is_left_out():
    garbled = [Use(["a b"], "x"), Use(["a b", "c"], "1;0"), Use(["a\nb"], "1;0"), Use(["a"], "1;")]
    assert entries(Tally.of(garbled)) == []
    assert [e["phrase"] for e in entries(Tally.of([*garbled, Use(["moss"], "1;0")]))] == ["moss"]


@given(st.lists(used, max_size=8), st.sets(st.sampled_from(PHRASES[:-1])))
def test_ranges_that_are_ranked_in_turn_give_the_whole_ranking(documents, cuts):
    uses = [Use(list(d), "|".join(d.values()), facets={"t": list(d)[:1]}) for d in documents]
    whole, types = Tally.of(uses), {"t": "T"}
    ranges = [Totals.of(part, 1, {}) for part in whole.cut(sorted(c.encode()[:32] for c in cuts))]
    ranks = Ranks(part.sort_keys() for part in ranges)
    found = [e for r in ranges for e in r.entries(ranks.take(r.sort_keys()), {}, types, {})]
    assert sorted(found, key=lambda entry: entry["rank"]) == entries(whole, types=types)


def test_ranks_hold_over_more_standings_than_are_sorted_at_once():
    pages = np.random.default_rng(0).integers(50_000, size=(5, 90_000)) * 1j
    ranks = Ranks(iter(pages))
    found = np.concatenate([ranks.take(page) for page in pages])
    assert np.argsort(found).tolist() == np.argsort(pages.ravel(), kind="stable").tolist()


def test_a_vocabulary_too_large_for_a_worker_is_cut_again_and_again(place, monkeypatch):
    place.add(corpus(150))
    place.enrich(date_field="date")
    expected = place.index.vocab(top=None)
    place.store.state.delete(f"vocabulary/{place.name}")
    for name, value in {"MAX_ROWS_IN_MEMORY": 4, "PAGE_PHRASES": 3, "_MAX_RANGES": 3}.items():
        monkeypatch.setattr(merging, name, value)
    assert place.enrich(step="vocabulary").vocabulary == len(expected)
    assert place.index.vocab(top=None) == expected


def test_one_documents_typing_error_is_not_the_label():
    key = "hierarchical transformer"
    for usual in (["1;0"], ["1;0;Hierarchical Transformer", "1;0;hierarchical transformers"]):
        uses = [Use([key], evidence) for evidence in ("5;2.00;hierar-chical transformer", *usual)]
        [entry] = entries(Tally.of(uses))
        assert entry["label"].lower().removesuffix("s") == key
    uses = [Use(["pretraining"], e) for e in ("3;0", "1;0;pre-training", "1;0;pre-training")]
    assert entries(Tally.of(uses))[0]["label"] == "pre-training"
