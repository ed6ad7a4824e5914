"""A cluster and the embedded store give the same answers."""

from dataclasses import replace

import pytest

from tests.dated import dated_corpus
from tests.support import corpus, write_lines
from ucphrase_index._catalog import preflight, sampling, snapshot
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import View

DATES = {
    "evening in the west": "2023-12-31T20:00:00-05:00",
    "morning in the east": "2022-01-01T03:00:00+09:00",
    "no zone": "2020-12-31T23:30:00",
    "two": ["2023-06-01", "2019-02-01"],
    "two in one year": ["2020-03-01", "2020-09-01"],
    "one that never comes": ["2020-05-01", "9999-12-31"],
}
YEARS = {"2019": 1, "2020": 3, "2021": 1, "2024": 1}


@pytest.mark.every_server
@pytest.mark.parametrize("mapped_as", ["date", "keyword"])
def test_a_document_counts_once_on_its_earliest_day_in_utc(place, mapped_as):
    if place.server:
        place.create(mappings={"properties": {"date": {"type": mapped_as}}})
    place.add({id_: {"title": "Sea ice", "abstract": "", "date": d} for id_, d in DATES.items()})
    place.enrich(date_field="date")
    collection = Collection.open(place.store, place.name)
    counts, dated = place.store.counts, collection.dated()
    assert counts.timeline(dated, 4) == (YEARS, "2019-02-01")
    assert counts.timelines(dated, 4, collection.path(), ["sea ice"])["sea ice"].documents == YEARS
    assert "2020-09" not in counts.timeline(dated, 7).documents
    assert "2024-01-01" in counts.timeline(dated, 10).documents
    since_2023 = replace(dated, dates=replace(dated.dates, start="2023-01-01"))
    assert place.store.count(since_2023) == 1


def test_seconds_among_written_dates_are_loaded_as_days(place):
    records = [{"text": "Sea ice", "date": date} for date in ("2024-03-01", 1_700_000_000)]
    place.index.load(write_lines("a.jsonl", records))
    place.enrich(fields="text", date_field="date")
    assert place.index.vocab()[0]["first_seen"] == "2023-11-14"


def test_a_sample_is_the_same_documents_with_their_sources_and_dates(elastic, embedded):
    samples = []
    for place in (elastic, embedded):
        place.add(corpus(300))
        selection = preflight.select(place.name, place.store.describe(place.name))
        view = View(("title",), "date", date_is_mapped=True)
        pages = place.store.scan(replace(selection, share=0.2, seed=3), view)
        samples.append({d.ref.id: (d.source["title"], d.date) for page in pages for d in page})
    assert samples[0] == samples[1]
    assert 40 < len(samples[0]) < 80


def test_an_index_larger_than_its_samples_has_the_same_topics_and_trends(
    elastic, embedded, monkeypatch
):
    monkeypatch.setattr(sampling, "_MAX_SAMPLE_DOCUMENTS", 100)
    monkeypatch.setattr(snapshot.sample_share, "__defaults__", (200,))
    answers = []
    for place in (elastic, embedded):
        place.add(dated_corpus())
        place.enrich(date_field="date")
        trends = [trend | {"examples": 0} for trend in place.index.trends()]
        answers.append((place.sources(), place.index.vocab(top=None), trends))
    assert answers[0] == answers[1]
    assert "lunar greenhouse" in [trend["phrase"] for trend in answers[0][2]]
