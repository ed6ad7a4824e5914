"""What the commands do, done from Python."""

import csv
import io
import json
import os
import signal
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ucphrase_index
from tests.dated import dated_corpus
from tests.support import FIELDS, assert_matches_its_text, corpus, write_lines
from ucphrase_index import Control, Index, Progress, UsageError


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    records = [record | {"id": id_} for id_, record in dated_corpus().items()]
    with Index("papers", db=folder / "papers.db") as index:
        index.load(write_lines(folder / "papers.jsonl", records))
        index.enrich(fields=FIELDS, date_field="date", workers=1)
        yield index


class Notes(Progress):
    def __init__(self):
        self.messages = []

    def note(self, message):
        self.messages.append(message)


def test_a_preview_writes_nothing(embedded):
    documents = embedded.add(corpus(6))
    plan = embedded.index.preview(fields=FIELDS, workers=1)
    assert (plan["documents"], plan["estimated_writes"]) == (6, 6)
    embedded.assert_untouched(documents)
    embedded.enrich()
    assert embedded.index.preview_upgrade(workers=1)["estimated_writes"] == 0


def test_watching_ends_when_the_control_is_stopped():
    control = Control()
    with Index("papers", control=control) as index:
        index.load(write_lines("in.jsonl", corpus(4).values()))
        with closing(index.watch(fields=FIELDS, workers=1, interval=0.01)) as cycles:
            assert next(cycles).written == 4
            control.stop.set()
            assert not any(summary.written for summary in cycles)


def test_ways_to_run_that_conflict_are_refused(papers):
    with pytest.raises(UsageError, match="`watch` does not go with `slice`"):
        next(papers.watch(slice="1/2"))
    with pytest.raises(UsageError, match="`ray` does not go with `slice`"):
        papers.enrich(ray="local", slice="1/2")


def test_the_vocabulary_is_exported_to_a_path_or_an_open_file(papers):
    entries = papers.vocab(top=5)
    for unusable in ("no/such/folder.csv", io.StringIO()):
        with pytest.raises(UsageError, match="path"):
            papers.export_vocab(unusable)
    papers.export_vocab("vocabulary.csv", top=5)
    rows = csv.DictReader(io.StringIO(Path("vocabulary.csv").read_text()))
    assert [row["phrase"] for row in rows] == [entry["phrase"] for entry in entries]
    papers.export_vocab(file := io.BytesIO(), "json", top=5)
    assert json.loads(file.getvalue()) == entries
    papers.export_vocab("vocabulary.ttl", base_uri="https://library.example/phrases/")
    assert "https://library.example/phrases/" in Path("vocabulary.ttl").read_text()
    [entry] = papers.vocab(phrases="quantum sensors")
    assert (entry["phrase"], "broader" in entry) == ("quantum sensor", True)


def test_an_unknown_format_leaves_the_file_alone(papers):
    Path("kept").write_text("mine")
    for export in (papers.export_vocab, papers.export_map):
        with pytest.raises(UsageError, match="not 'pdf'"):
            export("kept", "pdf")
    assert Path("kept").read_text() == "mine"


def test_the_map_has_the_same_topics_as_clusters_and_as_a_file(papers):
    members = [topic for cluster in papers.topic_map(top=8) for topic in cluster["members"]]
    papers.export_map("map.graphml", top=8)
    assert len(ElementTree.parse("map.graphml").findall(".//{*}node")) == len(members) > 0


def test_a_trend_report_has_the_trends_and_a_page(papers):
    report = papers.trend_report(top=1, html="trends.html")
    assert report.trends == papers.trends(top=1)
    assert report.recent_docs and report.earlier_docs
    assert report.trends[0]["label"] in Path("trends.html").read_text()


def test_a_search_gives_enrichments_and_warnings(papers):
    assert papers.search("quantum").hits[0].enrichment["keyphrases"]
    assert papers.search_warnings("quantum") == []
    [warning] = papers.search_warnings(mentions="purple giraffe")
    assert "not one of the collection's terms" in warning


def test_a_sample_is_drawn_judged_and_scored(papers):
    rows = papers.sample_phrases(sample_size=3)
    [score] = ucphrase_index.evaluate(
        write_lines("judged.jsonl", [row | {"good": "y"} for row in rows])
    )
    assert score["judged"] == 3


def test_files_are_tagged_but_never_overwritten():
    source = Path(write_lines("in.jsonl", corpus(3).values()))
    summary = ucphrase_index.tag_files(source, out="out.jsonl", fields=FIELDS, workers=1)
    lines = Path("out.jsonl").read_text().splitlines()
    assert summary.written == len(lines) == 3
    for line in lines:
        assert_matches_its_text(json.loads(line))
    with pytest.raises(UsageError, match="would be emptied"):
        ucphrase_index.tag_files(source, out="in.jsonl")
    assert source.read_text()


def test_opened_files_are_loaded_once():
    source, notes = Path(write_lines("Papers.jsonl", corpus(8).values())), Notes()
    first = ucphrase_index.open_files(source, db="a.db", control=Control(notes))
    assert (first.name, first.loaded.written, first.enriched.written) == ("papers", 8, 8)
    assert "The text is in" in notes.messages[0]
    again = ucphrase_index.open_files(source, db="a.db")
    assert (again.loaded, again.enriched.written) == (None, 0)


def test_the_servers_give_their_address_and_stop_at_a_signal(papers):
    addresses = []

    def stop(address):
        addresses.append(address)
        os.kill(os.getpid(), signal.SIGINT)

    assert papers.explore(port=0, on_start=stop)
    assert ucphrase_index.serve(port=0, workers=1, on_start=stop)
    assert [address.rpartition(":")[0] for address in addresses] == ["http://127.0.0.1"] * 2


def test_dashboards_and_ingest_are_set_up_on_a_cluster(elastic):
    elastic.add(dated_corpus())
    elastic.enrich(date_field="date")
    report = elastic.index.create_dashboard(out=Path("dashboard.ndjson"))
    assert len(Path(report["file"]).read_text().splitlines()) == report["objects"]
    setups = elastic.index.prepare_ingest("https://tagger.example:8642")
    assert any("tagger.example" in text for text in setups.values())
    assert elastic.index.remove_pipeline() is False


def test_messages_name_arguments(papers):
    for call in (
        papers.create_pipeline,
        papers.create_dashboard,
        ucphrase_index.build_plugin,
        lambda: papers.explore(port=-1),
    ):
        with pytest.raises(UsageError, match=r"`(url|kibana=URL|port)`"):
            call()
