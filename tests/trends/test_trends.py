"""Emerging and fading phrases."""

import itertools
import json
import math
import random
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.dated import STAMP, dated_corpus
from tests.support import STORED, corpus, run
from ucphrase_index import StoreError, UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.cluster import counts
from ucphrase_index._trends import measures
from ucphrase_index._trends.periods import Range, suitable_width


def by_phrase(trends):
    return {trend["phrase"]: trend for trend in trends}


def test_both_stores_find_the_planted_trends_alike(cluster, embedded, monkeypatch):
    embedded.name = embedded.index.name = cluster.name
    cluster.create(shards=3)
    for place in (cluster, embedded):
        place.add(dated_corpus())
        place.enrich(date_field="date")
        place.add(
            {f"late-{n}": {"abstract": "Quantum sensors", "date": "2019-01-01"} for n in range(50)}
        )
    monkeypatch.setattr(counts, "_MAX_SHARD_BUCKETS", 30)  # As if each shard had too many phrases.
    for options in (
        {},
        {"fading": True},
        {"recent": "2023-01..2023-06"},
        {"date_field": "year"},
        {"query": '"sea ice"'},
    ):
        assert cluster.index.trends(**options) == embedded.index.trends(**options)
    assert cluster.index.search().facets == embedded.index.search().facets

    found = by_phrase(cluster.index.trends())
    assert list(found) == ["quantum sensor", "lunar greenhouse"]
    trend = found["quantum sensor"]
    assert (trend["recent"], trend["recent_docs"], trend["earlier_docs"]) == ("2023..2024", 50, 0)
    assert (trend["first_seen"], trend["burst_start"], trend["label"]) == (
        "2023-01-15",
        "2023",
        "quantum sensors",
    )
    assert trend["series"][4] == {"period": "2023", "documents": 50, "share": 0.333333}
    assert list(by_phrase(cluster.index.trends(fading=True))) == ["floppy disk"]

    table = cluster.server.sources(f"ucphrase-trends-{cluster.name}")
    assert table["floppy disk"]["direction"] == "fading"
    assert table["quantum sensor"]["ucphrase"] == {"phrases": "quantum sensor"}
    cluster.index.clean()
    assert cluster.server.indices(cluster.name) == [cluster.name]


def test_an_index_that_is_not_upgraded_lists_boilerplate_with_a_flag(embedded):
    embedded.restore(STORED / "format-1-dated")
    found = by_phrase(embedded.index.trends())
    plain = [phrase for phrase, trend in found.items() if not trend["boilerplate"]]
    assert plain == ["quantum sensor", "lunar greenhouse"]
    assert found["riverside digitisation unit"]["examples"][0]["text"] == STAMP
    assert "boilerplate" in run("trends", embedded.name, *embedded.flags).stdout


def test_shuffled_dates_give_no_trend(embedded):
    embedded.add(dated_corpus(shuffled=True))
    embedded.enrich()
    assert embedded.index.trends() == embedded.index.trends(fading=True) == []


def test_a_side_index_has_trends_too(elastic):
    elastic.add(dated_corpus())
    elastic.enrich(date_field="date", dest=f"side-{elastic.name}")
    assert (
        by_phrase(elastic.index.trends())["quantum sensor"]["examples"][0]["index"] == elastic.name
    )


def test_the_command_prints_every_format_and_a_page_to_mail(embedded):
    embedded.add(dated_corpus())
    embedded.enrich(date_field="date")
    command = ("trends", embedded.name, "--recent", "2023", *embedded.flags)
    assert len(json.loads(run(*command, "--top", 2, "--format", "json").stdout)) == 2
    assert (
        run(*command, "--fading", "--format", "csv")
        .stdout.splitlines()[1]
        .startswith("floppy disk,")
    )
    assert "lunar greenhouses" in run(*command, "--html", "page.html").stdout
    page = Path("page.html").read_text()
    assert ("quantum sensors" in page, "floppy disks" in page) == (True, True)
    assert not any(mark in page for mark in ("<script", "href=", "src="))


def test_what_is_missing_is_named_with_the_command_to_run(place):
    place.add(
        {
            key: {"title": source["title"], "abstract": source["abstract"], "when": source["date"]}
            for key, source in corpus(9).items()
        }
    )
    with pytest.raises(StoreError, match=rf'not enriched yet. Run `Index\("{place.name}"\).enrich'):
        place.index.trends()
    place.enrich()
    with pytest.raises(StoreError, match=rf'no dates.*"{place.name}"\).enrich\(date_field='):
        place.index.trends()
    with pytest.raises(StoreError, match=r"dated in 1999\. The dates run from 2015 to 2023"):
        place.index.trends(recent="1999", date_field="when")
    assert Collection.open(place.store, place.name).date_field is None


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2023", "2023-01-01", "2024-01-01"),
        ("2023-01..2023-12", "2023-01-01", "2024-01-01"),
        ("2020..2024-02-29", "2020-01-01", "2024-03-01"),
    ],
)
def test_periods(text, start, end):
    assert (Range.parse(text).start, Range.parse(text).end) == (start, end)


@pytest.mark.parametrize("text", ["23", "2023-13", "2024..2023", "2023..", "9999", "last year"])
def test_malformed_periods(text):
    with pytest.raises(UsageError, match="is not a period"):
        Range.parse(text)


@given(st.integers(5, 40), st.integers(0, 40))
def test_p_values_are_close_to_the_exact_test(a, b):
    n, m = 500, 2000
    tail = sum(math.comb(n, k) * math.comb(m, a + b - k) for k in range(a, a + b + 1)) / math.comb(
        n + m, a + b
    )
    if a * m > b * n:
        assert tail / 2 < measures.p_value(a, n, b, m) < 4 * tail


def test_q_values_follow_benjamini_and_hochberg():
    assert measures.q_values([0.04, 0.001, 0.03], 10) == pytest.approx([0.4 / 3, 0.01, 0.4 / 3])


@given(st.lists(st.integers(0, 12), min_size=2, max_size=7).filter(any))
def test_the_burst_is_that_of_the_cheapest_of_all_paths(series):
    usual = sum(series) / (100 * len(series))

    def cost(path):
        rates = (usual * (1 + state) for state in path)
        fit = sum(
            -c * math.log(p) - (100 - c) * math.log(1 - p)
            for c, p in zip(series, rates, strict=True)
        )
        return fit + math.log(len(series)) * sum(b > a for a, b in itertools.pairwise((0, *path)))

    best = "".join(map(str, min(itertools.product((0, 1), repeat=len(series)), key=cost))).rstrip(
        "0"
    )
    expected = (len(best.rstrip("1")), len(best) - 1) if best else None
    assert measures.last_burst(series, [100] * len(series)) == expected


@pytest.mark.parametrize("place", ["embedded", "elasticsearch-8", "opensearch-3"], indirect=True)
def test_placeholder_dates_are_left_out(place):
    documents = dated_corpus()
    for day in ("9999-12-31", "2099-12-31", "0001-01-01"):
        documents[day] = {"title": "Quantum sensors", "date": day}
    place.add(documents)
    assert place.enrich(date_field="date").undated == 3
    [first, *_] = place.index.trends()
    assert (first["phrase"], first["recent"]) == ("quantum sensor", "2023..2024")
    assert (first["first_seen"], first["series"][-1]["period"]) == ("2023-01-15", "2024")
    seen = {entry["phrase"]: entry["first_seen"] for entry in place.index.vocab(top=None)}
    assert seen["quantum sensor"] == "2023-01-15"
    assert "3 documents were left out" in run("trends", place.name, *place.flags).stderr


def test_trends_that_a_killed_run_left_stale_are_refreshed_by_the_next(embedded, monkeypatch):
    documents = dated_corpus()
    embedded.add({id_: source for id_, source in documents.items() if id_ < "2023"})
    embedded.enrich(date_field="date")
    embedded.add({id_: source for id_, source in documents.items() if id_ >= "2023"})
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("ucphrase_index._trends.table.refresh_trends", sys.exit)
        embedded.enrich()
    assert embedded.enrich().written == 0
    first = next(embedded.store.tables.rows(f"ucphrase-trends-{embedded.name}"))
    assert first["phrase"] == "quantum sensor"


def test_texts_that_grow_longer_make_no_trend(embedded):
    chance, documents = random.Random(4), {}
    kinds = [
        f"{a} {b}"
        for a in ("glass", "salt", "kelp", "steam", "timber", "copper")
        for b in ("farms", "caves", "bridges", "engines", "yards")
    ]
    for year, sentences in ((2021, 2), (2022, 2), (2023, 7)):
        for number in range(120):
            text = " ".join(f"We study {kind}." for kind in chance.sample(kinds, sentences))
            title = "Quantum sensors" if year == 2023 and number % 3 == 0 else "Coral reefs"
            title = "Sea ice" if number % 3 == 1 else title
            documents[f"{year}-{number}"] = {"title": title, "abstract": text, "date": str(year)}
    embedded.add(documents)
    embedded.enrich(date_field="date")
    assert list(by_phrase(embedded.index.trends())) == ["quantum sensor"]
    assert list(by_phrase(embedded.index.trends(fading=True))) == ["coral reef"]


@pytest.mark.parametrize(
    ("days", "width"),
    [
        ({"2024-01-01": 9, "2025-01-01": 9}, 4),
        ({"2025-01-01": 9}, 4),
        ({"2024-01-01": 9, "2024-05-17": 1, "2025-01-01": 9}, 4),
        ({"2025-01-01": 9, "2025-02-01": 9}, 7),
        ({"2025-01-01": 9, "2025-01-02": 3}, 10),
    ],
)
def test_the_unit_is_no_finer_than_the_dates(days, width):
    assert suitable_width(days, None) == width
