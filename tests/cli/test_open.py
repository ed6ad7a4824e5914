"""`open`: from a file to the explorer, with nothing to configure."""

import csv
import gzip
import re
import shutil
from pathlib import Path

import pytest

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import ROOT, corpus, run, start, write_lines
from ucphrase_index import Index
from ucphrase_index._formats import proposing
from ucphrase_index._formats.source import Record

STORED = ROOT / "tests/stored/format-2"


def opened(file):
    return run("open", file, "--no-explore").stderr


def rows():
    return [
        {
            "Shelf mark": f"QA {number}",
            "Authors with affiliations": f"Holt, Dana, Unit {number} of Ice, Oakum Hall, North",
            "Summary": source["abstract"],
            "Source title": f"Journal of Ice {number}",
            "Title": f"{source['title']} in part {number}",
            "Subject headings": f"Ice; Sea and shore; Cold lands of the north; Part {number}",
            "Pages": str(1900 + number % 99),
            "Last updated": "2025-01-02",
            "Year": "n.d." if number == 5 else str(source["year"]),
        }
        for number, source in enumerate(dated_corpus().values())
    ]


def write_table(name, table):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, table[0])
        writer.writeheader()
        writer.writerows(table)


def test_the_text_and_the_date_are_told_from_names_codes_and_numbers():
    records = [Record(row, "a.csv", 1) for row in rows()]
    assert proposing.text_fields(records) == ["Title", "Summary"]
    assert proposing.date_field(records) == "Year"
    unnamed = [Record({"a": row["Shelf mark"], "b": row["Summary"]}, "", 1) for row in rows()]
    assert (proposing.text_fields(unnamed), proposing.date_field(unnamed)) == (["b"], None)


@pytest.mark.slow
def test_it_says_what_it_chose_and_follows_the_file_as_it_changes():
    write_table("My Export.csv", rows())
    with serving("open", "My Export.csv", "--port", 0) as explorer:
        assert "The text is in 'Title' and 'Summary'. The date is in 'Year'." in explorer.log
        assert "<h1>456 documents</h1>" in explorer.request("/")[1]
        assert "quantum sensors" in explorer.request("/emerging")[1]
    write_table("My Export.csv", rows())
    assert not re.search("Loading|Tagging", run("open", "My Export.csv", "--no-explore").stderr)
    Path("rules.yaml").write_text("block: [sea ice]")
    Index("my-export").enrich(curation="rules.yaml", workers=1)
    write_table("My Export.csv", rows()[:7])
    assert "replace the records of 'my-export'" in opened("My Export.csv")
    assert Index("my-export").status().settings["curation"].endswith("rules.yaml")
    assert Index("my-export").search().total == 7
    assert b"quantum" not in Path("ucphrase.db").read_bytes()


@pytest.mark.slow
def test_two_files_of_one_name_that_are_opened_at_once_get_a_collection_each():
    for folder, table in (("a", rows()[:300]), ("b", rows()[300:])):
        Path(folder).mkdir()
        write_table(f"{folder}/export.csv", table)
    processes = [start("open", f"{folder}/export.csv", "--no-explore") for folder in "ab"]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert sorted(Index(name).search().total for name in ("export", "export-2")) == [156, 300]


@pytest.mark.slow
def test_a_folder_is_followed_by_the_files_that_are_read():
    def ids():
        return sorted(hit.id for hit in Index("notes").search().hits)

    Path("notes").mkdir()
    for name in "abc":
        Path(f"notes/{name}.txt").write_text(f"Sea ice melts in region {name}. " * 20)
    opened("notes")
    Path("notes/.DS_Store").write_bytes(b"\0")
    assert "Loading" not in opened("notes")
    Index("notes").load(write_lines("more.jsonl", [{"id": "loaded", "text": "Peat bogs"}]))
    Path("notes/a.txt").rename("notes/d.txt")
    opened("notes")
    assert ids() == ["b.txt", "c.txt", "d.txt", "loaded"]
    Path("notes/b.txt").unlink()
    Path("notes/bad.jsonl").write_text(
        '{"text": "Sea ice melts in the long summer days of the far north."}\n' * 600 + "{"
    )
    assert (
        "bad.jsonl, line 601"
        in run("open", "notes", "--field", "text", "--no-explore", code=1).stderr
    )
    assert ids() == ["b.txt", "c.txt", "d.txt", "loaded"]


@pytest.mark.slow
def test_a_collection_that_the_second_release_opened_is_found_and_passes_on_its_curation():
    Path("ucphrase.db").write_bytes(gzip.decompress((STORED / "opened.sqlite.gz").read_bytes()))
    shutil.copy(STORED / "records.jsonl", ".")
    assert "Loading" not in opened("records.jsonl")
    Index("records").enrich(curation=STORED / "rules.yaml", workers=1)
    write_lines("records.jsonl", corpus(5).values())
    assert "with the curation" in opened("records.jsonl")
    assert [Index(name).search().total for name in ("records", "records-2")] == [19, 5]


@pytest.mark.slow
def test_it_warns_of_a_file_whose_columns_have_other_names():
    write_table("a.csv", rows()[:60])
    write_table("b.csv", [{"Title": own["Title"], "Body": own["Summary"]} for own in rows()[:3]])
    said = run("open", "a.csv", "b.csv", "--no-explore").stderr
    assert "b.csv has 'Body', which will not be used" in said


@pytest.mark.slow
def test_a_file_with_no_text_is_refused_with_its_fields():
    Path("a.csv").write_text("code,price\n1,2\n")
    assert "There are: code, price" in run("open", "a.csv", "--no-explore", code=1).stderr
    assert not Path("ucphrase.db").exists()
