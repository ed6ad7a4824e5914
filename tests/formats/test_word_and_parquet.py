"""Word and Parquet files."""

import datetime
import gzip
from decimal import Decimal
from pathlib import Path

import pytest

from ucphrase_index import InputError
from ucphrase_index._formats.documents import word
from ucphrase_index._formats.records import read_records

docx = pytest.importorskip("docx")
pyarrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

ENTRY = "Oyelaran, T. (2015). Walls. Dunmere: Dunmere College Press."
TRACKED = """<w:p xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:del><w:r><w:delText>Sand</w:delText><w:tab/></w:r></w:del><w:ins><w:r><w:t>Mud</w:t></w:r></w:ins>
<w:hyperlink><w:r><w:t xml:space="preserve"> settles.</w:t></w:r></w:hyperlink></w:p>"""


def read(name):
    return [record.values for record in read_records([name])]


def write_word(name):
    document = docx.Document()
    properties = document.core_properties
    properties.author, properties.keywords = "Holt, Dana", "marshes; tides"
    properties.created = datetime.datetime(2021, 3, 4)
    document.sections[0].header.paragraphs[0].text = "Draft for the board"
    document.add_heading("Salt marshes", 0)
    paragraph = document.add_paragraph()
    for number, text in enumerate(["A marsh of 3 km", "2", " slows waves.", "4,5"]):
        paragraph.add_run(text).font.superscript = bool(number % 2)
    paragraph.add_run("A hidden remark").font.hidden = True
    paragraph._p.addnext(docx.oxml.parse_xml(TRACKED))
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "Sea wall", "Creek"
    document.add_heading("References")
    document.add_paragraph(ENTRY)
    document.add_heading("Plots, 2019")
    document.add_paragraph("Each was levelled.")
    document.save(name)


@pytest.mark.parametrize("name", ["a.docx", "a.txt"])
def test_a_word_file_is_one_record(name):
    write_word(name)
    assert read(name) == [
        {
            "id": name,
            "title": "Salt marshes",
            "date": "2021-03-04",
            "authors": ["Holt, Dana"],
            "subjects": ["marshes", "tides"],
            "text": "Salt marshes\n\nA marsh of 3 km2 slows waves.\n\nMud settles.\n\nSea wall"
            "\n\nCreek\n\nPlots, 2019\n\nEach was levelled.",
            "references": f"References\n\n{ENTRY}",
        }
    ]


def test_a_word_file_that_unpacks_too_far_is_refused(monkeypatch):
    write_word("a.docx")
    monkeypatch.setattr(word, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        read("a.docx")


def write_parquet(name):
    pairs = pyarrow.map_(pyarrow.string(), pyarrow.int8())
    columns = {
        "text": ["Salt marshes", None],
        "untyped": ["café".encode(), b""],
        "picture": [b"\x89PNG", None],
        "date": [datetime.datetime(2021, 3, 4), datetime.datetime(2021, 3, 4, 5, 6)],
        "price": [Decimal("1.10"), None],
        "score": [0.5, float("nan")],
        "authors": [[{"name": "Holt"}], []],
        "counts": pyarrow.array([[("geese", 3)], None], pairs),
    }
    parquet.write_table(pyarrow.table(columns), name, row_group_size=1)


@pytest.mark.parametrize("name", ["a.parquet", "a.dat", "a.parquet.gz"])
def test_parquet_rows_get_the_types_of_json(name, caplog):
    write_parquet("written")
    content = Path("written").read_bytes()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    first, second = read(name)
    assert first == {
        "text": "Salt marshes",
        "untyped": "café",
        "date": "2021-03-04",
        "price": "1.10",
        "score": 0.5,
        "authors": [{"name": "Holt"}],
        "counts": {"geese": 3},
    }
    assert (second["text"], second["score"], second["date"]) == (None, None, "2021-03-04T05:06:00")
    assert "'picture'" in caplog.text


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [("a.docx", write_word, "as a Word document"), ("a.parquet", write_parquet, "as Parquet")],
)
def test_a_file_that_is_cut_off_is_refused(name, write, message):
    write(name)
    Path(name).write_bytes(Path(name).read_bytes()[:-200])
    with pytest.raises(InputError, match=f"cannot be read {message}"):
        read(name)
