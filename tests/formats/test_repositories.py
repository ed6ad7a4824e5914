"""The exports of repositories and of abstracting databases, and the columns that `open` picks."""

import csv
from pathlib import Path

import pytest

from ucphrase_index import InputError
from ucphrase_index._analysis.fields import values_at
from ucphrase_index._formats import proposing
from ucphrase_index._formats.records import read_records

PLACES = ["salt marsh", "peat bog", "chalk stream", "sand dune", "oak wood", "hay meadow"]
HARVEST = """<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"
xmlns:dc="http://purl.org/dc/elements/1.1/"><ListRecords>
<record><header status="deleted"><identifier>gone</identifier></header>
<metadata><dc><dc:title>Withdrawn</dc:title></dc></metadata></record>
<record><header><identifier>kept</identifier></header><metadata>{}</metadata>
<about><dc><dc:rights>Free to reuse</dc:rights></dc></about></record></ListRecords></OAI-PMH>"""


def read_table(rows):
    with open("a.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return list(read_records(["a.csv"]))


def abstract(place):
    return f"We walked the {place} in spring, and counted the birds that nest along its edge."


def dspace_rows(**more):
    return [
        {
            f"dc.title{language}": f"Birds of the {place}",
            f"dc.description.abstract{language}": abstract(place),
            f"dc.date.issued{language}": str(2010 + number),
            "dc.subject[en]": f"birds||{place}",
            "dc.description.provenance[en]": f"Sent in by the desk as {place}. {abstract(place)}",
        }
        | more
        for number, (place, language) in enumerate(
            zip(PLACES, ["[]", "[en]", "[en_US]"] * 2, strict=True)
        )
    ]


def test_a_dspace_field_gathers_its_languages():
    records = read_table(dspace_rows())
    assert [r.values["dc.title"] for r in records] == [f"Birds of the {p}" for p in PLACES]
    assert records[1].values["dc.title[en]"] == "Birds of the peat bog"
    assert records[1].values["dc.subject"] == ["birds", "peat bog"]
    assert proposing.text_fields(records) == ["dc.title", "dc.description.abstract"]
    assert proposing.date_field(records) == "dc.date.issued"


def test_a_gathered_field_is_never_both_a_text_and_an_object():
    records = read_table(dspace_rows(**{"dc.title.alternative[fr]": ""}))
    assert "dc.title" not in records[0].values
    assert "Birds of the salt marsh" in values_at(records[0].values, "dc.title")
    assert proposing.text_fields(records) == ["dc.title.none", "dc.description.abstract"]


def test_bars_in_other_tables_are_text():
    assert read_table([{"id": "1", "a.b[c]": "x || y"}])[0].values == {
        "id": "1",
        "a.b[c]": "x || y",
    }


@pytest.mark.parametrize(
    ("column", "separator"),
    [("Emtree Medical Index Terms (Major Focus)", ", "), ("IEEE Terms", ";"), ("Codes", " | ")],
)
def test_lists_of_index_terms_are_not_proposed_as_text(column, separator):
    rows = [
        {
            "Title": f"Birds of the {place}",
            "Abstract": abstract(place),
            column: separator.join([place, "controlled study", "bird", "nest site choice"] * 5),
            "Funding Texts": f"The survey of the {place} was paid for by a trust in the county.",
        }
        for place in PLACES
    ]
    assert proposing.text_fields(read_table(rows)) == ["Title", "Abstract"]


def test_a_harvest_gives_no_record_for_an_about_block_or_a_deleted_one():
    Path("a.xml").write_text(HARVEST.format("<dc><dc:title>Salt marshes</dc:title></dc>"))
    assert [(r.values["id"], r.values["title"]) for r in read_records(["a.xml"])] == [
        ("kept", "Salt marshes")
    ]
    Path("a.xml").write_text(HARVEST.format("<mods/>").replace("dc:title", "title"))
    with pytest.raises(InputError, match="no MARCXML or Dublin Core record"):
        list(read_records(["a.xml"]))
