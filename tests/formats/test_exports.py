"""The exports of catalogues, databases, reference managers and search engines."""

import datetime
import gzip
import json
from pathlib import Path

import openpyxl
import pymarc
import pytest

from tests.formats.pdf_files import lines, write_pdf
from tests.support import DATA, needs_data, run, write_lines
from ucphrase_index import InputError
from ucphrase_index._base.dates import says_undated, to_iso_period
from ucphrase_index._formats.records import read_records

COMMON = {
    "title": "Café noise and sleep",
    "abstract": "Over 50% of residents wake. Street noise is why.",
    "date": "2019-03",
    "authors": ["Núñez, Ana", "Holt, Dana"],
    "subjects": ["Noise", "Sleep"],
}
RIS = """Provider: A database

TY  - JOUR
T1  - Café noise and sleep
AU  - Núñez, Ana
AU  - Holt, Dana
AB  - Over 50% of residents wake.
Street noise is why.
PY  - 2019
DA  - 2019/03//
KW  - Noise
Sleep
DO  - X1
ZZ  - kept
ER  -
"""
PUBMED = """
PMID- X1
DP  - 2019 Mar-Apr
TI  - Café noise and sleep
AB  - Over 50% of residents wake.
      Street noise is why.
FAU - Núñez, Ana
FAU - Holt, Dana
MH  - *Noise/adverse effects
OT  - Sleep
JT  - kept
""".replace("X1", "71")
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AF Núñez, Ana
   Holt, Dana
TI Café noise
   and sleep
DE Noise; Sleep
AB Over 50% of residents wake. Street noise is why.
PD MAR
PY 2019
SO kept
UT X1
ER

EF
"""
TABLE = (
    "PT\tAU\tTI\tAB\tDE\tPD\tPY\tSO\tUT\r\nJ\tNúñez, Ana; Holt, Dana\tCafé noise and sleep\t"
    "Over 50% of residents wake. Street noise is why.\tNoise; Sleep\tMAR\t2019\tkept\tX1\t\r\n"
)
BIBTEX = r"""% Encoding: UTF-8
@string{own = "kept"}
@Article{X1,
  Title = {Caf{\'e} noise and {sleep}},
  author = {N{\'u}{\~n}ez, Ana and Holt, Dana},
  abstract = {Over 50% of {residents} wake.
    Street noise is why.},
  year = 2019, month = mar, keywords = {Noise, Sleep}, journal = own,
}
"""
OAI = """<?xml version="1.0"?>
<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>
<record><header status="deleted"><identifier>X0</identifier></header></record>
<record><header><identifier>X1</identifier></header><metadata>
<dc xmlns="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>Café noise and sleep</dc:title>
<dc:creator>Núñez, Ana</dc:creator><dc:creator>Holt, Dana</dc:creator>
<dc:description>Over 50% of residents wake. Street noise is why.</dc:description>
<dc:date>2021-05-06T10:00:00Z</dc:date><dc:date>2019-03</dc:date>
<dc:subject>Noise; Sleep</dc:subject><dc:publisher>kept</dc:publisher>
</dc></metadata></record></ListRecords></OAI-PMH>"""
CROSSREF = {
    "DOI": "X1",
    "title": [COMMON["title"]],
    "abstract": COMMON["abstract"],
    "issued": {"date-parts": [[2019, 3]]},
    "author": [{"given": "Ana", "family": "Núñez"}, {"given": "Dana", "family": "Holt"}],
    "subject": COMMON["subjects"],
    "publisher": "kept",
}
OPENALEX = {
    "id": "X1",
    "display_name": COMMON["title"],
    "abstract_inverted_index": {w: [n] for n, w in enumerate(COMMON["abstract"].split())},
    "publication_date": "2019-03",
    "authorships": [{"author": {"display_name": name}} for name in COMMON["authors"]],
    "keywords": [{"display_name": name} for name in COMMON["subjects"]],
    "type": "kept",
}
EXPORTS = {
    "a.ris": RIS,
    "a.nbib": PUBMED,
    "a.ciw": WEB_OF_SCIENCE,
    "savedrecs.txt": TABLE,
    "a.bib": BIBTEX,
    "oai.xml": OAI,
    "crossref.json": json.dumps({"message-type": "work-list", "message": {"items": [CROSSREF]}}),
    "openalex.json": json.dumps({"meta": {"count": 1}, "results": [OPENALEX]}, indent=1),
    "openalex.jsonl": json.dumps(OPENALEX),
}


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [record.values for record in read_records([name])]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("disguise", ["", "utf-16", "crlf", "gzip", ".txt", ".csv", ".dat"])
def test_every_export_gives_the_common_fields_whatever_its_name(name, disguise):
    text = EXPORTS[name]
    content = {
        "utf-16": text.encode("utf-16"),
        "crlf": text.replace("\r\n", "\n").replace("\n", "\r\n"),
        "gzip": gzip.compress(text.encode()),
    }.get(disguise, text)
    [values] = read(f"a{disguise}" if disguise.startswith(".") else name, content)
    assert values.items() >= (COMMON | {"id": "71" if name == "a.nbib" else "X1"}).items()
    assert "kept" in values.values()
    assert "abstract_inverted_index" not in values


def marc_record():
    record = pymarc.Record(force_utf8=True)
    record.add_field(pymarc.Field("001", data="X1"), pymarc.Field("008", data="190301s19uu"))
    for tag, *parts in (
        ("100", "aNu\u0301n\u0303ez, Ana,", "d1970-"),
        ("245", "aCafé noise :", "ba study /", "cAna Núñez."),
        ("260", "bOakum Press,", "cc1998."),
        ("520", "aStreet noise wakes residents."),
        ("650", "aNoise", "xHealth aspects."),
        ("700", "aHolt, D."),
    ):
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in parts]
        record.add_field(pymarc.Field(tag, pymarc.Indicators(" ", "0"), subfields))
    return record


def test_marc_reads_alike_in_each_of_its_forms():
    binary = marc_record().as_marc()
    [values] = read("a.mrc", binary)
    assert {name: values[name] for name in ("id", "title", "date", "authors", "subjects")} == {
        "id": "X1",
        "title": "Café noise : a study",
        "date": "1998",
        "authors": ["Núñez, Ana", "Holt, D."],
        "subjects": ["Noise--Health aspects"],
    }
    assert values["marc"]["260"] == ["$b Oakum Press, $c c1998."]
    wrong_leader = binary[:9] + b" " + binary[10:]
    xml = pymarc.record_to_xml(marc_record(), namespace=True)
    others = [*read("a.txt", wrong_leader + b"\r\n" + binary), *read("a.xml", xml)]
    assert [own | {"marc": None} for own in others] == [values | {"marc": None}] * 3


@needs_data
def test_real_exports_load_whole(place):
    files = sorted(path for path in (DATA / "exports").iterdir() if "UAT" not in path.name)
    found = {path.name: [r.values for r in read_records([path])] for path in files}
    for name in (name for name in found if name.endswith(".ris")):
        assert len(found[name]) == (DATA / "exports" / name).read_text().count("TY  -")
    xml, marc8, utf8 = (own for name, own in found.items() if name.startswith("nsrds"))
    assert [r["title"] for r in xml] == [r["title"] for r in marc8] == [r["title"] for r in utf8]
    summary = place.index.load(*files)
    assert (summary.written, summary.failed) == (19 + 3 * 9, 0)


def test_a_ris_date_keeps_its_day():
    dated = [read("a.ris", RIS.replace("2019/03//", own)) for own in ("2019/03/30", "2019/03/30/")]
    assert [record["date"] for [record] in dated] == ["2019-03-30"] * 2


def test_a_repeated_key_a_retyped_tag_and_a_missing_end_lose_nothing():
    assert [own["title"] for own in read("a.bib", BIBTEX * 2)] == [COMMON["title"]] * 2
    [typed] = read("a.ris", RIS.replace("AB  - ", "AB\xa0\xa0\u2013\xa0"))
    assert typed["abstract"] == COMMON["abstract"]
    assert len(read("a.ris", RIS.replace("ER  -\n", "") + RIS.partition("\n")[2])) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ris", RIS.replace("ER  -", ""), "may be cut off"),
        ("a.ris", RIS[:130] + RIS.partition("\n\n")[2], "a record seems to begin here"),
        ("a.ris", RIS + BIBTEX, "another format begins here"),
        ("a.nbib", PUBMED + PUBMED.replace("PMID- 71\n", ""), "a record seems to begin here"),
        ("a.bib", BIBTEX + "article{b,\n title = {Noise}}", "no BibTeX entry"),
        ("a.ris", "Nothing was found.", "holds no RIS record"),
        ("a.bib", BIBTEX[:-30], "line 3: this BibTeX entry"),
        ("a.mrc", marc_record().as_marc()[:-20], "ends inside a MARC record"),
        ("a.xml", OAI[:-20], "not well-formed"),
        ("a.xml", OAI.replace("?>", '?><!DOCTYPE a [<!ENTITY e SYSTEM "file:///a">]>'), "entities"),
        ("a.xml", "<PubmedArticleSet><PubmedArticle/></PubmedArticleSet>", "is PubMed XML"),
        ("a.xml", "<rows><row>a</row> <row>b</row></rows>", "records of an unknown kind"),
        ("a.txt", "%0 Journal Article\n%T Noise\n", "EndNote's tagged format"),
        ("a.csv", b"\xd0\xcf\x11\xe0" + bytes(600), "Excel or Word"),
        ("a.yaml", "title: Noise\nyear: 2019\n", "by its ending .yaml"),
        ("a.xlsx", "id,text\n1,a", "cannot be read as an Excel workbook"),
        ("a.pdf", "%PDF-1.4\nnothing", "cannot be read as a PDF"),
        ("a.ndjson", '{"index": {}}\n{"a": 1}\n{"delete": {"_id": 1}}', "the action delete"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_is_refused_by_name(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"# Citing us\n\n{BIBTEX}"),
        ("a.txt", "Dear Ana, hello\nIt rained, as ever.\nYours, Dana"),
        ("a.txt", "Write to @dana{at}home, or call.\n"),
        ("a.xml", "<article><sec>One</sec><sec>Two</sec></article>"),
    ],
)
def test_prose_that_resembles_an_export_stays_one_text(name, text):
    assert read(name, text) == [{"id": name, "text": text}]


def test_a_table_named_as_text_is_a_table():
    rows = read("a.txt", "Title\tYear\r\nSea ice\t2019\r\nPeat bogs\t2020\r\n".encode("utf-16"))
    assert rows == [{"Title": "Sea ice", "Year": "2019"}, {"Title": "Peat bogs", "Year": "2020"}]


def test_a_workbook_gives_the_rows_of_its_main_sheets(caplog):
    book = openpyxl.Workbook()
    book.active.append(["Made by the library."])
    for title, day in (("Sea ice in winter", 1), ("Peat bogs in spring", 2)):
        sheet = book.create_sheet()
        sheet.append(["Holdings"])
        sheet.append(["id", "title", "date"])
        sheet.append([float(day), title, datetime.datetime(2020, 3, day)])
    book.save("a.xlsx")
    assert sorted(read("a.csv", Path("a.xlsx").read_bytes()), key=str) == [
        {"id": "1", "title": "Sea ice in winter", "date": "2020-03-01"},
        {"id": "2", "title": "Peat bogs in spring", "date": "2020-03-02"},
    ]
    assert "Left out a.csv, sheet 'Sheet'" in caplog.text


def test_a_folder_of_pdfs_gives_a_record_each(caplog):
    Path("papers").mkdir()
    for name, page in (("a", lines("Sea ice is thinning.")), ("scan", "")):
        write_pdf(f"papers/{name}.pdf", page, info="/Title(On ice)/CreationDate(D:20190304120000Z)")
    first, _ = (record.values for record in read_records(["papers"]))
    assert [first[name] for name in ("id", "title", "date", "text")] == [
        "a.pdf",
        "On ice",
        "2019-03-04",
        "Sea ice is thinning.",
    ]
    assert "scan.pdf has no text" in caplog.text


SOURCE = '{"text": "Sea ice", "n": 12345678901234567.89}'


@pytest.mark.parametrize(
    "text",
    [
        f'{{"index": {{"_index": "old", "_id": "p0"}}}}\n{SOURCE}\n',
        f'{{"took": 1, "hits": {{"hits": [{{"_id": "p0", "_source": {SOURCE}}}]}}}}',
        f'{{"_index": "old", "_id": "p0", "_source": {SOURCE}}}',
        f'{{"response": {{"numFound": 1, "docs": [{SOURCE[:-1]}, "id": "p0"}}]}}}}',
    ],
    ids=["bulk", "search", "dump", "solr"],
)
def test_search_engines_files_keep_their_ids_and_numbers(embedded, text):
    Path("a.json").write_text(text)
    embedded.index.load("a.json")
    assert [(id_, own["text"]) for id_, own in embedded.sources().items()] == [("p0", "Sea ice")]
    tagged = run("tag", "a.json", "--workers", 1).stdout
    assert (json.loads(tagged)["id"], "12345678901234567.89" in tagged) == ("p0", True)


DATES = {
    "c1998.": "1998",
    "[ca. 1975?]": "1975",
    "©2004": "2004",
    "1990-1995.": "1990",
    "2019 Mar": "2019-03",
    "2019 Mar 5": "2019-03-05",
    "2019 Jan-Feb": "2019-01",
    "2016 Dec-2017 Jan": "2016-12",
    "2018 Winter": "2018",
    "Summer 2017": "2017",
    "Mar 4, 2024 @ 09:15:02.120": "2024-03-04",
}


def test_cataloguers_dates_keep_what_they_say_and_no_more(place):
    assert {spelling: to_iso_period(spelling) for spelling in DATES} == DATES
    assert all(map(says_undated, ("n.d.", "[s.d.]", "[19--?]", "Undated")))
    given = ["n.d.", *DATES, {"date-parts": [[2020, 3, 9]]}]
    records = [{"id": str(n), "issued": date} for n, date in enumerate(given)]
    assert place.index.load(write_lines("a.jsonl", records), date_field="issued").failed == 0
    stored = place.sources()
    assert [stored[own["id"]]["issued"] for own in records] == [None, *DATES.values(), "2020-03-09"]
    with pytest.raises(ValueError, match="not a date"):
        to_iso_period("Trends in 1998")
