"""A large index's stored counts by month give the trends that counting afresh would."""

import pytest

from tests.dated import dated_corpus
from ucphrase_index._catalog.settings import state_key
from ucphrase_index._trends.monthly_counts import min_documents_among
from ucphrase_index._vocabulary import builder, by_month

REQUESTS = (
    {},
    {"fading": True},
    {"recent": "2021"},
    {"recent": "2023-01..2023-06"},
    {"recent": "2023-01-10..2023-06-20"},
    {"least_docs": 2},
    {"query": '"sea ice"'},
    {"date_field": "year"},
)


@pytest.fixture
def large(place, monkeypatch):
    monkeypatch.setattr(builder, "MAX_SMALL_INDEX", 100)
    monkeypatch.setattr(by_month, "_SLICES_AT_ONCE", 1)
    place.add(dated_corpus())
    place.enrich(date_field="date", workers=1)
    return place


def test_stored_counts_change_no_trend_and_spare_the_store(large, monkeypatch):
    stored = [large.index.trends(**options) for options in REQUESTS]
    assert stored[0][0]["phrase"] == "quantum sensor"
    with monkeypatch.context() as patch:
        patch.delattr(type(large.store.counts), "frequent")
        assert large.index.trends(recent="2023-01..2023-06") == stored[3]
    large.store.state.delete(state_key("months", large.name))
    assert [large.index.trends(**options) for options in REQUESTS] == stored


def test_documents_that_were_tagged_since_are_counted(large):
    before = large.index.trends()[0]["recent_docs"]
    large.add({f"copy-{n}": large.sources()["2023-0"] for n in range(3)})
    assert large.index.trends()[0]["recent_docs"] == before + 3


def test_a_rule_that_has_reached_only_the_documents_shows_in_the_trends(large, tmp_path):
    (rules := tmp_path / "rules.yaml").write_text("block: [quantum sensor]")
    large.enrich(curation=rules, step="documents")
    assert [trend["phrase"] for trend in large.index.trends()] == ["lunar greenhouse"]
    large.enrich()
    assert large.store.state.read(state_key("months", large.name))


def test_an_index_that_is_no_longer_large_keeps_no_counts(large, monkeypatch):
    assert large.store.state.read(state_key("months", large.name))
    monkeypatch.setattr(builder, "MAX_SMALL_INDEX", 1000)
    large.enrich(min_docs=2)
    assert large.store.state.read(state_key("months", large.name)) is None


def test_a_trend_needs_more_documents_only_in_a_very_large_index():
    assert list(map(min_documents_among, (0, 100_000, 1_000_000))) == [5, 5, 50]
