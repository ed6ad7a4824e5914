"""`open`: from a file to the explorer, with nothing to configure."""

import csv
import re
from pathlib import Path

import pytest

from tests.dated import dated_corpus
from tests.servers.service import serving
from tests.support import run
from ucphrase_index import Index
from ucphrase_index._formats import proposing
from ucphrase_index._formats.source import Record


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
def test_it_says_what_it_chose_and_never_mixes_two_files():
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
    assert "explore my-export-2" in run("open", "My Export.csv", "--no-explore").stderr
    assert Index("my-export-2").status().settings["curation"].endswith("rules.yaml")
    assert [Index(name).search().total for name in ("my-export", "my-export-2")] == [456, 7]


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
