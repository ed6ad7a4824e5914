"""A large embedded store lets new facet terms wait, and never loses one."""

import sqlite3
from contextlib import closing

import pytest

from tests.support import corpus
from ucphrase_index import Index
from ucphrase_index._stores.embedded import postings
from ucphrase_index._stores.embedded.store import EmbeddedStore


@pytest.fixture(autouse=True)
def _every_store_is_large(monkeypatch):
    monkeypatch.setattr(postings, "_MIN_DOCUMENTS_TO_WAIT", 0)
    monkeypatch.setattr(postings, "_MAX_WAITING_SHARE", 2)


def tables(place):
    with closing(sqlite3.connect(place.store.database.path)) as db:
        return [
            set(db.execute(f"SELECT row, field_id, value FROM {table}"))
            for table in ("terms", "postings")
        ]


def test_postings_equal_the_terms_after_each_kind_of_write(embedded):
    embedded.add(documents := corpus(60))
    for write in (
        lambda: embedded.enrich(workers=1),
        lambda: embedded.enrich(workers=1, top_k=2),
        lambda: embedded.add({key: {"abstract": "Kelp"} for key in list(documents)[:5]}),
        embedded.index.clean,
    ):
        write()
        terms, posted = tables(embedded)
        assert terms == posted


def test_terms_that_a_killed_run_left_waiting_are_posted_on_opening(embedded, monkeypatch):
    embedded.add(corpus(60))
    with monkeypatch.context() as patch:
        patch.setattr(EmbeddedStore, "refresh", lambda *_: None)
        embedded.enrich(workers=1, step="documents")
    terms, posted = tables(embedded)
    assert posted < terms
    with Index(embedded.name, db=embedded.store.database.path) as index:
        assert index.search().facets
    assert tables(embedded) == [terms, terms]
