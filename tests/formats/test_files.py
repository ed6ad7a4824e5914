"""Files as people save them."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support import run, write_lines
from ucphrase_index import InputError
from ucphrase_index._base.dates import AmbiguousDateError, to_iso_date
from ucphrase_index._formats.records import read_records

RECORDS = [{"id": "1", "text": 'Café “culture”, and; "more"'}, {"id": "2", "text": "Two\nlines"}]
CSV = 'id,text\n1,"Café “culture”, and; ""more"""\n2,"Two\nlines"\n'
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def read(name, content, wanted=("id", "text")):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [record.values for record in read_records([name], wanted)]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize(("name", "text"), [("a.csv", CSV), ("a.jsonl", JSONL)])
def test_encodings_plain_or_gzipped(name, text, encoding):
    assert read(name, text.encode(encoding)) == RECORDS
    assert read(f"{name}.gz", gzip.compress(text.encode(encoding))) == RECORDS


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("id,", "id;").replace("1,", "1;").replace("2,", "2;"),
        "sep=|\n" + CSV.replace("id,", "id|").replace("1,", "1|").replace("2,", "2|"),
        CSV.replace("id,", "id\t").replace("1,", "1\t").replace("2,", "2\t"),
        "Export of March,\nMade by the library, floor 2\n\n" + CSV,
        "\n,\n" + CSV.replace("\n2", "\n,\n\n2") + ",\n",
        CSV.replace("id,text", " ID , Text "),
        f"```csv\n{CSV}```\n",
        CSV.replace("\n2", "\nid,text\n2"),
        CSV.replace("text\n", "text,,\r\n").replace('"\n', '",,\r\n'),
    ],
)
def test_spreadsheet_habits(text):
    assert read("a.csv", text) == RECORDS


@pytest.mark.parametrize("word", ["ID", "id", "Date", "text"])
@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize("wanted", [("id", "date"), ("text",)])
@pytest.mark.parametrize("title", ["", "Export of March\n\n"])
@pytest.mark.parametrize(
    "header", [["title", "abstract", "state"], ["title", "lang"], ["", "title", "state"]]
)
def test_a_cell_that_is_a_wanted_name_is_not_taken_for_the_header(word, row, wanted, title, header):
    rows = [[f"cell {n} {column}" for column in range(len(header))] for n in range(4)]
    rows[row][-1] = word
    text = title + "".join(",".join(cells) + "\n" for cells in (header, *rows))
    names = [name or "column_1" for name in header]
    assert read("a.csv", text, wanted) == [dict(zip(names, cells, strict=True)) for cells in rows]


def test_a_header_whose_last_name_is_missing_is_not_taken_for_a_title():
    rows = read("a.csv", "title,abstract,\nHeat,Urban,ID\nBlight,Field,CA\n", ("id", "date"))
    assert [row["column_3"] for row in rows] == ["ID", "CA"]
    for title in ("Exported,2024-03-01,", "Exported,by the library,"):
        assert read("a.csv", f"{title}\na,b,text\n1,2,3\n", ("text",)) == [
            {"a": "1", "b": "2", "text": "3"}
        ]


def test_one_column_keeps_a_row_that_is_a_wanted_name():
    rows = read("a.csv", "state\nID\nCA\ndate\n", ("id", "date"))
    assert [row["state"] for row in rows] == ["ID", "CA", "date"]


def test_rows_above_the_header_are_not_dropped_in_silence():
    Path("a.csv").write_text("Export of March\n\n" + CSV)
    assert "line 3 was read as the column names" in run("load", "papers", "a.csv").stderr


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"total": 2, "rows": RECORDS}),
        "\n" + JSONL + "\n\n",
    ],
)
def test_shapes_of_json(text):
    assert read("a.json", text) == RECORDS


def test_a_comment_inside_a_bibtex_entry_does_not_hide_the_next_field():
    entry = "@book{a,\n % checked\n title = {Sea ice},\n % year = {1999},\n year = {2020}\n}\n"
    [record] = read("a.bib", entry)
    assert (record["title"], record["date"]) == ("Sea ice", "2020")
    assert not any("%" in name for name in record)
    with pytest.raises(
        InputError, match="line 1: this entry has stray text before its field 'title'"
    ):
        read("a.bib", entry.replace("% checked", "checked"))


def test_a_tsv_whose_quotes_are_text():
    assert read("a.tsv", 'id\ttext\n1\t"Big" data\n') == [{"id": "1", "text": '"Big" data'}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", JSONL + '{"id": 3,\n', "line 3: not valid JSON"),
        ("a.jsonl", JSONL + "7\n", "line 3: this is not an object"),
        ("a.json", '[\n{"id": 1},\n{id: 2}]', "line 3: not valid JSON"),
        ("a.jsonl", "[" * 100_000, "line 1: not valid JSON"),
        ("a.csv", CSV + "3,one,two\n", "line 5: 3 cells under 2"),
        ("a.csv", CSV + '3,"open\n4,x\n', "line 5: a quote is not closed"),
        ("a.csv", "id,text,text\n1,a,b\n", "2 columns are named 'text'"),
        ("a.csv", b"PK\x03\x04\x00\x00", "is a ZIP archive"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-12], "cut-off gzip"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_folder_of_text_files(embedded):
    Path("notes/old").mkdir(parents=True)
    Path("notes/a.txt").write_bytes(b"Sea ice\r\n")
    Path("notes/old/b.md").write_text("Coral reefs", "utf-16")
    embedded.index.load("notes")
    assert {k: v["text"] for k, v in embedded.sources().items()} == {
        "a.txt": "Sea ice\r\n",
        "old/b.md": "Coral reefs",
    }


def test_missing_and_repeated_ids_lose_no_record(place):
    records = [
        {"id": "a", "t": "1"},
        {"id": "a", "t": "2"},
        {"t": "3"},
        {"t": "3"},
        {"id": "", "t": "4"},
    ]
    file = write_lines("a.jsonl", records)
    for _ in range(2):
        notes = run("load", place.name, file, *place.flags).stderr
        assert sorted(source["t"] for source in place.sources().values()) == [
            "1",
            "2",
            "3",
            "3",
            "4",
        ]
    assert "3 records have no 'id'" in notes
    assert "a.jsonl, line 2 is stored as 'a~2'" in notes


def test_a_bad_line_stops_the_load_before_any_write(place):
    Path("a.jsonl").write_text(JSONL + "{oops\n")
    with pytest.raises(InputError, match="line 3"):
        place.index.load("a.jsonl")
    assert place.store.describe(place.name) == []


def test_numbers_and_odd_strings_survive_load_enrich_and_clean(embedded):
    record = {"id": "1", "title": "Sea ice \ud800", "big": 2**80 + 1, "small": 0.1}
    embedded.index.load(write_lines("a.jsonl", [record]))
    embedded.enrich(fields="title")
    embedded.index.clean()
    assert embedded.sources() == {"1": record}


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-14",
        "2024/3/14",
        "20240314",
        "2024-03-14T23:00:00Z",
        "14.03.2024",
        "14/3/24",
        "3/14/2024",
        "14 March 2024",
        "Mar 14th, 2024",
        "14-Mar-24",
        1710400000,
        1710400000000,
    ],
)
def test_date_spellings(spelling):
    assert to_iso_date(spelling) == "2024-03-14"


def test_an_ambiguous_date_is_settled_by_its_column_or_an_option(embedded):
    with pytest.raises(AmbiguousDateError):
        to_iso_date("01/02/2024")
    Path("a.csv").write_text("id,Date\n1,01/02/2024\n")
    with pytest.raises(InputError, match=r"line 2.*`date_order`"):
        embedded.index.load("a.csv")
    embedded.index.load("a.csv", date_order="mdy")
    assert embedded.sources()["1"]["date"] == "2024-01-02"
    Path("a.csv").write_text("id,Date\n1,01/02/2024\n2,25/02/2024\n")
    embedded.index.load("a.csv")
    assert embedded.sources()["1"]["date"] == "2024-02-01"


def test_a_spreadsheets_day_number_is_a_date(embedded):
    Path("a.csv").write_text("id,date\n1,44270\n2,2021\n")
    embedded.index.load("a.csv")
    assert [source["date"] for source in embedded.sources().values()] == ["2021-03-15", "2021"]


def test_a_value_that_is_no_date_loses_no_record_and_a_replacement_is_reported(place, caplog):
    Path("a.csv").write_text("id,date\n1,2024-01-05\n2,n.d.\n")
    assert place.index.load("a.csv").written == 2
    assert "replaced" not in caplog.text
    place.index.load("a.csv")
    assert "2 records replaced" in caplog.text
