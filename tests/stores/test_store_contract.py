"""What every store must do alike."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from tests.support import corpus
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.preflight import select
from ucphrase_index._stores.base import Ref, Search, Status, View, replace_table
from ucphrase_index._stores.embedded import counts as embedded_counts

pytestmark = pytest.mark.every_server


def selection(place, **changes):
    return replace(select(place.name, place.store.describe(place.name)), **changes)


def scanned(place, view=None, **changes):
    pages = place.store.scan(selection(place, **changes), view or View())
    return [document for page in pages for document in page]


def prepared(place, count):
    place.add(corpus(count))
    place.store.prepare(place.store.describe(place.name)[0], "ucphrase", False)
    return sorted(scanned(place), key=lambda document: int(document.ref.id))


def value(*keyphrases):
    return json.dumps({"keyphrases": keyphrases, "phrases": [*keyphrases, "extra"]}).encode()


def row(phrase, rank, documents=1):
    return {"phrase": phrase, "label": phrase.title(), "rank": rank, "doc_count": documents}


def test_missing_index_describes_as_nothing(place):
    assert place.store.describe(place.name) == []
    assert place.store.state.read(f"settings/{place.name}") is None
    assert place.store.tables.size(f"ucphrase-vocab-{place.name}") is None


def test_scan_returns_each_document_once_with_its_date(place):
    documents = place.add(corpus(700))
    found = scanned(place, View(("title",), "date"))
    assert sorted(d.ref.id for d in found) == sorted(documents)
    assert all(
        (d.source["title"], d.date) == (documents[d.ref.id]["title"], documents[d.ref.id]["date"])
        for d in found
    )
    assert place.store.count(selection(place)) == 700


def test_slices_partition_the_index_though_it_changes_between_them(place):
    prepared(place, 120)
    ids = []
    for number in range(3):
        part = scanned(place, part=(number, 3))
        assert part
        ids += [document.ref.id for document in part]
        place.store.update("ucphrase", [(document.ref, value("a b")) for document in part])
        place.store.refresh(place.name)
    assert sorted(map(int, ids)) == list(range(120))


def test_several_readers_return_each_document_once(place):
    if place.server:
        place.create(shards=2)
    documents = place.add(corpus(300))
    pages = place.store.scan(selection(place), View(), readers=3)
    assert sorted(document.ref.id for page in pages for document in page) == sorted(documents)


def test_sample_is_seeded_and_about_its_share(place):
    place.add(corpus(600))
    first, again, other = (
        {d.ref.id for d in scanned(place, share=0.25, seed=seed)} for seed in (1, 1, 2)
    )
    assert first == again != other
    assert 100 < len(first) < 200


def test_update_is_guarded_and_touches_one_field(place):
    kept, edited, deleted = prepared(place, 3)
    place.add({"1": {"title": "Edited"}})
    place.store.delete([Ref(place.name, "2")])
    outcomes = place.store.update(
        "ucphrase", [(d.ref, value("a b")) for d in (kept, edited, deleted)]
    )
    assert [outcome.status for outcome in outcomes] == [Status.DONE, Status.CHANGED, Status.GONE]
    assert place.sources() == {
        "0": kept.source | {"ucphrase": json.loads(value("a b"))},
        "1": {"title": "Edited"},
    }


def test_fetch_sees_unrefreshed_writes_and_unset_restores_the_source(place):
    [document] = prepared(place, 1)
    place.store.update("ucphrase", [(document.ref, value("a b"))])
    fresh, absent = place.store.fetch([document.ref, Ref(place.name, "none")], View())
    assert (fresh.source["ucphrase"]["keyphrases"], absent) == (["a b"], None)
    assert place.store.unset("ucphrase", [document.ref])[0].status is Status.CHANGED
    assert place.store.unset("ucphrase", [fresh.ref])[0].status is Status.DONE
    assert place.sources() == {"0": document.source}


def test_search_filters_and_counts_facets(place):
    documents = prepared(place, 3)
    values = [value("a b", "c d"), value("c d"), value("e f", "c d")]
    place.store.update("ucphrase", [(d.ref, v) for d, v in zip(documents, values, strict=True)])
    place.store.refresh(place.name)

    def search(text="", field="keyphrases", *keys):
        collection = Collection.open(place.store, place.name)
        chosen = collection.filtered(collection.matching(text), [(field, key) for key in keys])
        return place.store.search(chosen, Search("ucphrase"))

    assert search().facets == [("c d", 3), ("a b", 1), ("e f", 1)]
    assert [hit.ref.id for hit in search("", "keyphrases", "c d", "e f").hits] == ["2"]
    assert [search("", field, "extra").total for field in ("keyphrases", "phrases")] == [0, 3]
    assert search('"in 1 regions" comp*').facets == [("c d", 1)]
    assert search('NEAR( "; DROP -- \\').total == 0
    together = place.store.counts.together(selection(place), "ucphrase.keyphrases", ["c d", "a b"])
    assert together == {("a b", "c d"): 1}
    assert place.store.counts.of(selection(place), "ucphrase.phrases", ["a b", "extra", "no"]) == {
        "a b": 1,
        "extra": 3,
    }


def test_changes_are_those_after_the_checkpoint(place):
    if place.server:
        place.create(shards=3)
    place.add(corpus(40))
    indices = place.store.describe(place.name)
    mark = place.store.checkpoint(indices)
    place.add({"7": {"title": "Edited"}, "new": {"title": "New"}})
    pages = place.store.changes(selection(place), indices, mark, View())
    assert sorted(document.ref.id for page in pages for document in page) == ["7", "new"]


@pytest.mark.parametrize("size", [0, 10, 200_000])
def test_state_keeps_values_of_any_size(place, size):
    key, state = f"test/{place.name}", place.store.state
    for content in (b"\xff" * 70_000, bytes(range(250)) * (size // 10)):
        state.write(key, content)
        assert state.read(key) == content
    state.delete(key)
    assert state.read(key) is None


def test_table_is_replaced_whole_or_not_at_all(place):
    name, tables = f"ucphrase-vocab-{place.name}", place.store.tables
    replace_table(tables, name, "vocabulary", [row("old", 1)])
    rows = [row(f"phrase {rank}", rank, rank) for rank in range(1, 251)]
    with tables.rebuilding(name, "vocabulary", len(rows)) as draft:
        for part in (rows[100:], rows[:120]):  # A lost worker's rows are added again.
            tables.fill(draft, part)
        assert list(tables.rows(name)) == [row("old", 1)]
    with pytest.raises(OSError, match="disk"), tables.rebuilding(name, "vocabulary", 2) as draft:
        tables.fill(draft, [row("half", 1)])
        raise OSError("disk")
    assert list(tables.rows(name)) == rows
    assert list(tables.rows(name, min_docs=249)) == rows[-2:]
    tables.upsert(name, [row("phrase 1", 1, 9), row("x" * 300, 251)])
    assert sorted(r["doc_count"] for r in tables.get(name, ["phrase 1", "x" * 300, "old"])) == [
        1,
        9,
    ]
    assert not place.server or len(place.server.indices(place.name)) == 1
    tables.drop(name)
    assert tables.size(name) is None


def test_facets_stay_exact_when_counted_among_the_commonest_terms(embedded, monkeypatch):
    monkeypatch.setattr(embedded_counts, "_CACHED_TOP_TERMS", 6)
    for seed in (0, 1):
        embedded.add(corpus(120, seed))
        embedded.enrich()
        for query in ("", "ice", "energy", "study"):
            found = embedded.index.search(
                query, size=120, facets=2, facet="keyphrases", order="count"
            )
            counts = Counter(
                key for hit in found.hits for key in hit.source["ucphrase"]["keyphrases"]
            )
            expected = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:2]
            assert [(facet.phrase, facet.count) for facet in found.facets] == expected


def test_of_two_builds_at_once_the_later_one_stays(place):
    name, tables = f"ucphrase-vocab-{place.name}", place.store.tables
    with tables.rebuilding(name, "vocabulary", 1) as earlier:
        tables.fill(earlier, [row("earlier", 1)])
        replace_table(tables, name, "vocabulary", [row("later", 1)])
    assert list(tables.rows(name)) == [row("later", 1)]
