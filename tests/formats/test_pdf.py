"""A PDF gives its document's text, without what belongs only to the printed page."""

import pytest

from tests.formats.pdf_files import lines, write_pdf
from ucphrase_index import InputError
from ucphrase_index._formats.documents import pdf
from ucphrase_index._formats.documents.glyphs import Glyph
from ucphrase_index._formats.documents.lines import lines_of_glyphs
from ucphrase_index._formats.documents.references import TextLine, split_references
from ucphrase_index._formats.records import read_records

pytest.importorskip("pypdfium2")

BODIES = [
    ("Salt marshes slow the waves that reach", "a sea wall in winter."),
    ("Grazing keeps the sward short, and", "geese prefer it so."),
    ("Creeks bring the mud that lets", "a marsh rise with the sea."),
    ("Old walls were opened in two places,", "and samphire came first."),
]
AUTHOR_DATE = [
    "Ferrow, A., & Imrie, K. (2011). Mud and the making of a marsh on an open",
    "coast. Estuary Papers, 4(1), 10-31.",
    "Oyelaran, T. (2015). Walls. Dunmere: Dunmere College Press.",
]
NUMBERED = [
    "1. Ferrow A, Imrie K. Mud and the making of a marsh on an open and windy",
    "coast. Estuary Pap. 2011;4:10-31.",
    "2. Oyelaran T. Walls. Dunmere: Dunmere College Press; 2015.",
]
APPENDIX = ("Each plot was levelled in 2019 with a staff and", "a laser, at low tide.")


def read(*pages, **options):
    write_pdf("a.pdf", *pages, **options)
    [record] = read_records(["a.pdf"])
    return record.values


def words(*groups):
    return " ".join(line for group in groups for line in group).split()


@pytest.mark.parametrize(
    "heads",
    [
        ["Coast Notes 7 (2020) 15", "Coast Notes 7 (2020) 16"],
        ["Preface ix", "Preface x", "Preface xi"],
        ["Ferrow and Imrie", "Marsh growth", "Ferrow and Imrie", "Marsh growth"],
        ["", "2 Ferrow and Imrie", "Marsh growth 3"],
        ["", "Ferrow and Imrie", "Marsh growth", "Ferrow and Imrie"],
    ],
    ids=["two pages", "roman", "odd and even", "each once", "one once"],
)
@pytest.mark.parametrize(("y", "size"), [(800, 8), (800, 11), (40, 8)])
def test_running_heads_and_feet_are_left_out(heads, y, size):
    bodies = BODIES[: len(heads)]
    pages = [lines(h, y=y, size=size) + lines(*b) for h, b in zip(heads, bodies, strict=True)]
    assert read(*pages)["text"].split() == words(*bodies)


def test_a_stamp_along_the_side_is_left_out_and_a_sentence_crosses_the_page():
    stamp = "BT /F 7 Tf 0 1 -1 0 20 300 Tm (Licensed to Dunmere College) Tj ET\n"
    pages = [
        stamp + lines(text) + lines(n, y=40) for text, n in (("A salt", "i"), ("marsh.", "ii"))
    ]
    assert read(*pages)["text"] == "A salt\nmarsh."


def test_a_title_stays_although_the_heads_repeat_it():
    first = lines("Marsh growth", y=780, size=18) + lines(*BODIES[0])
    values = read(first, *(lines("Marsh growth", y=800, size=8) + lines(*b) for b in BODIES[1:]))
    assert (values["title"], values["text"].count("Marsh growth")) == ("Marsh growth", 1)


def test_rows_of_a_table_and_copies_of_a_page_are_no_heads():
    tables = [[f"Plot {page}{row} {row * 7} cm" for row in range(50)] for page in (1, 2)]
    assert read(*(lines(*rows) for rows in tables))["text"].split() == words(*tables)
    assert read(lines("Closed today"), lines("Closed today"))["text"].count("Closed") == 2


@pytest.mark.parametrize("by_rows", [False, True])
def test_two_columns_are_read_one_after_the_other(by_rows):
    left, right = words(BODIES[:1][0], BODIES[1]), words(BODIES[2], BODIES[3])
    cells = [
        (row, lines(text, x=x, y=700 - 14 * row))
        for x, column in ((72, BODIES[0] + BODIES[1]), (310, BODIES[2] + BODIES[3]))
        for row, text in enumerate(column)
    ]
    drawn = "".join(cell for _, cell in sorted(cells, key=lambda cell: cell[0] * by_rows))
    title = "A title that is long enough to run across both of the columns"
    assert read(lines(title, size=16) + drawn)["text"].split() == title.split() + left + right


@pytest.mark.parametrize("entries", [AUTHOR_DATE, NUMBERED], ids=["author-date", "numbered"])
@pytest.mark.parametrize(
    "after",
    [(), ("Appendix A", *APPENDIX), ("", "Survey methods", "", *APPENDIX)],
    ids=["nothing", "appendix", "heading"],
)
def test_a_reference_list_is_kept_apart_from_the_text(entries, after):
    values = read(lines(*BODIES[0], "", "References", *entries, *after))
    assert values["text"].split() == words(BODIES[0], after)
    assert values["references"].split() == words(["References"], entries)


def test_a_numbered_list_needs_no_heading():
    entries = [line.replace("1. F", "[1] F").replace("2. O", "[2] O") for line in NUMBERED]
    body = (*BODIES[0], "[1] TRUE")  # What R prints is no entry.
    assert read(lines(*body, "", *entries))["text"].split() == words(body)


@pytest.mark.parametrize(
    "heading",
    """7. REFERENCES|R E F E R E N C E S|Works Cited|Notes and References|Literaturverzeichnis|
    Références bibliographiques|Bibliografía|Referências|Riferimenti bibliografici|Literatuur|
    Piśmiennictwo|Список использованной литературы|СПИСОК ЛИТЕРАТУРЫ|参考文献：|引用文献""".split(
        "|"
    ),
)
def test_the_usual_headings_of_each_language_open_a_list(heading):
    texts = [*BODIES[0], heading.strip(), *AUTHOR_DATE]
    body, references = split_references([TextLine(text, 10, False) for text in texts])
    assert ([line.text for line in body], len(references)) == (list(BODIES[0]), 4)


@pytest.mark.parametrize(
    "following", [("Index", *BODIES[1]), ("In C++, a reference (since 1985) is another", *APPENDIX)]
)
def test_the_word_references_over_anything_else_takes_nothing(following):
    values = read(lines(*BODIES[0], "", "References", *following))
    assert values["text"].split() == words(BODIES[0], ["References"], following)


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        ("Eel grass^{12} holds mud.^{3,5-7} It", "Eel grass holds mud. It"),
        ("as Ferrow et al.^{2} and others^{[4]}, say", "as Ferrow et al. and others, say"),
        ("CO_{2}^{14} on 5 m^{2} or km^{2} in 2019^{3}", "CO2 on 5 m2 or km2 in 2019"),
        ("10^{6} cells, Ca^{2+}, ^{14}C and g l^{-1}", "10⁶ cells, Ca2+, 14C and g l-1"),
        ("H_{2}O and CO_{2}-rich mud", "H2O and CO2-rich mud"),
        ("the 19^{th} ﬂood was ﬁerce", "the 19th flood was fierce"),
    ],
)
def test_raised_citations_go_and_a_terms_own_digits_stay(printed, text):
    assert read(lines(printed))["text"] == text


def test_accents_that_are_set_apart_join_their_letters():
    page = """BT /F 10 Tf 72 750 Td [(caf)-111(´)444(e, cr)-111(`)444(eme, h)-111(ˆ)444(otel,
        Espa)-111(˜)444(na, gar)-83(¸)416(con, na)28(¨)305(ıve, )-111(`)444(a, it´s x^2)] TJ ET
        BT /F 10 Tf 72 736 Td (Une ) Tj 2.5 Ts [-167(´)500] TJ 0 Ts (Ecole ouverte) Tj ET"""
    text = read(page.replace("\n        Espa", " Espa"))["text"]
    assert text == "café, crème, hôtel, España, garçon, naïve, à, it´s x^2\nUne École ouverte"


def test_right_to_left_text_is_in_the_order_of_reading():
    printed = enumerate("12 גד בא")
    glyphs = [
        Glyph(text, 5 * n, 5 * n + 5, 0, 10, False, False) for n, text in printed if text != " "
    ]
    assert [line.text for line in lines_of_glyphs(glyphs)] == ["אב דג 12"]


def test_a_font_that_names_no_letters_gives_a_note_and_no_garbage(caplog):
    font = (
        "/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype"
        "/CIDFontType2/BaseFont/X/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>]"
    )
    assert read("BT /F 10 Tf 72 750 Td <00360044004F005700030050> Tj ET", font=font)["text"] == ""
    assert "Run OCR" in caplog.text


def test_a_pdf_with_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_CHARACTERS", 100)
    with pytest.raises(InputError, match="over 100 characters"):
        read(*(lines(*body) for body in BODIES))
