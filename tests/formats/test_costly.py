"""Input that is long or sparse is read in proportion to its size, or is refused."""

import tracemalloc
from pathlib import Path

import pytest

from ucphrase_index import InputError
from ucphrase_index._formats import excel
from ucphrase_index._formats.bibliographic import latex
from ucphrase_index._formats.headings import read_headings
from ucphrase_index._formats.records import read_records

LINES = 100_000  # Enough that reading in quadratic time would hold up the test run for minutes.
MARCXML = """<record xmlns="http://www.loc.gov/MARC21/slim"><datafield tag="245" ind1=" " ind2=" ">
<subfield code="a">Sea{}ice /</subfield></datafield></record>"""
SKOS = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns:skos="http://www.w3.org/2004/02/skos/core#"><skos:Concept rdf:about="https://example.org/1">
<skos:prefLabel>Salt &amp; ice</skos:prefLabel><skos:note>{}</skos:note></skos:Concept></rdf:RDF>"""


def only_record(name, text):
    Path(name).write_text(text)
    [record] = read_records([name])
    return record.values


def workbook(rows, decorate):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in [("id", "text"), *((n, f"Sea ice {n}") for n in range(rows))]:
        book.active.append(row)
    decorate(book.active)
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_long_bibtex_value_is_decoded_in_pieces_that_keep_commands_whole(monkeypatch):
    lengths, decoder = [], latex._decoder()
    decode = decoder.latex_to_text
    monkeypatch.setattr(decoder, "latex_to_text", lambda t: lengths.append(len(t)) or decode(t))
    words = "".join(rf"caf{{\'e}} gar\c con {n} $a + b$ \emph{{sea ice}} " for n in range(500))
    values = only_record("a.bib", f"@article{{a, title={{T}}, abstract={{{words}}}}}")
    assert values["abstract"] == " ".join(f"café garçon {n} $a + b$ sea ice" for n in range(500))
    assert max(lengths) < 2100


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("{" + "caf\\'e " * 10_000 + "}", "over 50,000"),
        ("{" * 2000 + "}" * 2000, "nested too deep"),
    ],
    ids=["long", "deep"],
)
def test_a_bibtex_value_that_cannot_be_cut_is_refused_by_line(value, cause):
    with pytest.raises(InputError, match=f"a.bib, line 2: .*{cause}"):
        only_record("a.bib", f"\n@article{{a, title={{T}}, abstract={{On {value}}}}}")


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.ris", "TY  - JOUR\nAB  - {}ER  - \n"), ("a.nbib", "PMID- 1\nAB  - {}")],
)
def test_a_value_of_many_lines_is_read_whole(name, layout):
    values = only_record(name, layout.format("      sea ice\n" * LINES))
    assert values["abstract"] == " ".join(["sea ice"] * LINES)


def test_a_long_run_of_spaces_in_marc_and_a_long_note_in_skos():
    assert only_record("a.xml", MARCXML.format(" " * LINES))["title"].split() == ["Sea", "ice"]
    Path("a.rdf").write_text(SKOS.format("sea &amp; ice\n" * LINES))
    assert [heading.label for heading in read_headings("a.rdf", "en")] == ["Salt & ice"]


@pytest.mark.parametrize("stray", [None, "a note"])
def test_a_format_or_a_note_in_the_last_column_costs_little_memory(stray):
    def decorate(sheet):
        for row in range(1, 1002):
            sheet.cell(row, 16_384).number_format = "0.00"
        sheet.cell(5, 16_384).value = stray

    file = workbook(1000, decorate)
    tracemalloc.start()
    records = [record.values for record in read_records([file])]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
    assert (len(records), records[0]) == (1000, {"id": "0", "text": "Sea ice 0"})
    assert ("a note" in records[3].values()) == bool(stray)


def test_a_sheet_of_scattered_values_and_a_huge_archive_are_refused(monkeypatch):
    file = workbook(2500, lambda sheet: [sheet.cell(n, n, "x") for n in range(3, 2500)])
    with pytest.raises(InputError, match="so it is no table"):
        list(read_records([file]))
    monkeypatch.setattr(excel, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over 1,000 bytes"):
        list(read_records([file]))
