"""Tells a file's format from its first bytes, so that a wrong name does not get it misread."""

import csv
import re
from collections.abc import Callable
from itertools import islice

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.source import Source, suffix_of

Signature = Callable[[bytes], bool]  # Tests whether a file's first bytes are in some format.

# A signature is tested against this many bytes at the start of a file.
_START_BYTES = 20_000
# What may come before an XML file's root element: declarations, comments and a DOCTYPE.
_XML_PROLOG = rb"\A\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?:[^\[>]|\[.*?\])*>\s*)*+"
_EXPORT_AS_RIS = "Export it as RIS"
_SAVE_AS_TEXT = "Save it as PDF or plain text"


def start_of(source: Source) -> bytes:
    """Return a file's first bytes, to test signatures against.

    The byte-order mark and all zero bytes are removed, so that ASCII reads the same in UTF-16 and
    UTF-32. A ZIP archive's bytes are left as they are.
    """
    start = source.stream.peek()
    if start.startswith(b"PK"):
        return start
    return start[:_START_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff\x1a")


def _matches(pattern: bytes) -> Signature:
    compiled = re.compile(pattern, re.DOTALL)
    return lambda start: bool(compiled.match(start))


def _xml_root(names: bytes, rest: bytes = b"") -> Signature:
    """Match XML whose root element's name matches `names` and is followed by `rest`."""
    return _matches(_XML_PROLOG + rb"<(?:[\w.-]+:)?(?:%b)[\s>]%b" % (names, rest))


is_pdf = _matches(rb"\s*%PDF-\d")
# One Office file may embed another, so the first of their folders that an archive names decides.
_OFFICE_ARCHIVE = rb"PK\x03\x04(?>.*?(?=(?:xl|word|ppt)/[a-zA-Z_]{5}))"
is_excel = _matches(_OFFICE_ARCHIVE + rb"xl/")
is_word = _matches(_OFFICE_ARCHIVE + rb"word/")
is_parquet = _matches(rb"PAR1\x15")
is_marc = _matches(rb"\s*\d{5}[a-z ][a-z ].{5}\d{5}.{7}(?:\w{3}\d{9})+\x1e")
# Some databases write a few lines about the search before a RIS file's first record.
is_ris = _matches(
    rb"(?:[^\r\n\"]{0,200}(?:\r\n?|\n)){0,12}?TY  ?- \w+ *[\r\n]+[A-Z][A-Z0-9]  ?-[ \r\n]"
)
is_pubmed = _matches(rb"\s*PMID- ?\d+ *[\r\n]")
is_web_of_science = _matches(rb"\s*(?:FN [^\r\n]+\s+VR \d|PT [A-Z][\r\n]+[A-Z]{2} .*[\r\n]ER\s)")
# Reference managers begin a BibTeX file with comments, or with a few lines that name the program.
is_bibtex = _matches(
    rb"(?:\s*%[^\r\n]*+)*+(?:\s*+[^@{\"#`\s][^@{\"`\r\n]{0,100}[\r\n]){0,4}?\s*"
    rb"@(?:(?i:comment|string|preamble)\s*\{|\w+\s*[{(][^\r\n,]*,\s*[\w-]+\s*=)"
)
is_json = _matches(rb'\s*(?:\[\s*)?\{\s*"[^"\r\n]*"\s*:')
is_marc_or_dublin_core = _xml_root(
    rb"(?!html|TEI|article|rss|feed|svg|RDF|package)[\w.-]+",
    rb"(?:(?<=OAI-PMH.)|.*?(?:loc\.gov/MARC21/slim|<(?:\w+:)?leader>|<(?:dc|dcterms):title[\s>]))",
)

# Formats that are recognised but have no reader: each one's signature, name and advice to the user.
_REFUSED: tuple[tuple[Signature, str, str], ...] = (
    (
        _matches(rb"PK\x03\x04.*?opendocument\.spreadsheet"),
        "an OpenDocument sheet",
        "Save it as CSV",
    ),
    (
        _matches(rb"PK\x03\x04.*?(?:opendocument|epub\+zip|ppt/)"),
        "a document or book",
        _SAVE_AS_TEXT,
    ),
    (_matches(rb"PK\x03\x04"), "a ZIP archive", "Unpack it, and give the folder"),
    (
        _matches(rb"\xd0\xcf\x11\xe0"),
        "an old or password-protected Excel or Word file",
        "Save it as CSV, as PDF, or as .xlsx or .docx with no password",
    ),
    (_matches(rb"\{\\rtf"), "an RTF document", _SAVE_AS_TEXT),
    (_matches(rb"SQLite format 3"), "a SQLite database", "Export a table as CSV"),
    (_matches(rb"\s*%0 [A-Z][\w ]+[\r\n]+%\w "), "EndNote's tagged format", _EXPORT_AS_RIS),
    (
        _matches(rb"\s*RT [A-Z][\w ,]+[\r\n]+[A-Z][A-Z0-9] "),
        "RefWorks' tagged format",
        _EXPORT_AS_RIS,
    ),
    (_matches(rb"\s*=LDR  "), "MARC in MarcEdit's text form", "Compile it to .mrc or MARCXML"),
    (_xml_root(b"PubmedArticleSet"), "PubMed XML", "Export it in the PubMed format, as .nbib"),
    (_xml_root(b"xml", rb"\s*<records>"), "EndNote XML", _EXPORT_AS_RIS),
    (_xml_root(b"modsCollection|mods"), "MODS", "Export it as MARCXML or Dublin Core"),
    (_xml_root(b"ONIXMessage|ONIXmessage"), "ONIX", "Convert it to MARCXML or CSV"),
    (_xml_root(b"Workbook"), "an Excel 2003 XML sheet", "Save it as .xlsx or CSV"),
    (_xml_root(b"RDF"), "RDF", "If it is a thesaurus, give it to `thesaurus`. Or else export RIS"),
    (_xml_root(b"rss|feed"), "a news feed", "Convert it to JSONL"),
    (
        _xml_root(rb"[\w.-]+", rb".*?</((?:\w+:)?(?i:record|row|doc|document))>\s*<\1[\s>]"),
        "XML with records of an unknown kind",
        "Export it as MARCXML, Dublin Core, JSONL or CSV",
    ),
)


def refuse_if_unreadable(source: Source, start: bytes) -> None:
    for test, name, fix in _REFUSED:
        if test(start):
            raise InputError(f"{source.name} is {name}, which cannot be read. {fix}.")


def is_table_named_as_text(source: Source, start: bytes) -> bool:
    """Whether a .txt file is a table, as Excel and databases save them.

    It is one if its first line is a row of short names, and the next rows have as many cells.
    """
    if suffix_of(source.name) != ".txt":
        return False
    lines = [line.decode("latin-1") for line in start.splitlines(keepends=True) if line.strip()]
    for delimiter in "\t,;|":
        try:
            header, *rows = filter(None, islice(csv.reader(lines, delimiter=delimiter), 12))
        except (ValueError, csv.Error):
            continue
        names, complete_rows = (
            _without_trailing_blanks(header),
            rows[:-1] if len(start) > _START_BYTES / 5 else rows,
        )
        are_names = all(re.fullmatch(r"(?:[^\s.!?]\S* ?){1,5}(?<![.!?])", name) for name in names)
        fits = all(
            len(_without_trailing_blanks(row)) <= len(names) <= len(row) for row in complete_rows
        )
        if len(names) > 1 and are_names and fits and len(rows) >= (1 if delimiter == "\t" else 2):
            return True
    return False


def _without_trailing_blanks(row: list[str]) -> list[str]:
    return (
        _without_trailing_blanks(row[:-1])
        if row and not row[-1].strip() and len(row) < 500
        else row
    )
