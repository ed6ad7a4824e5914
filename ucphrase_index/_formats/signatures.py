"""Tells a file's format from its first bytes, so that a wrong name does not get it misread."""

import csv
import re
from collections.abc import Callable
from itertools import islice

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.source import Source, suffix_of

Test = Callable[[bytes], bool]

_LOOKED_AT = 20_000
_PROLOG = rb"\A\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?:[^\[>]|\[.*?\])*>\s*)*+"
_TO_RIS, _TO_TEXT = "Export it as RIS", "Save it as PDF or plain text"


def start_of(source: Source) -> bytes:
    """With no byte order mark or zeros, so that ASCII reads the same in UTF-16 and UTF-32."""
    start = source.stream.peek()
    if start.startswith(b"PK"):
        return start
    return start[:_LOOKED_AT].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff\x1a")


def _matches(pattern: bytes) -> Test:
    compiled = re.compile(pattern, re.DOTALL)
    return lambda start: bool(compiled.match(start))


def _rooted(names: bytes, rest: bytes = b"") -> Test:
    """XML whose outermost element has one of these names."""
    return _matches(_PROLOG + rb"<(?:[\w.-]+:)?(?:%b)[\s>]%b" % (names, rest))


is_pdf = _matches(rb"\s*%PDF-\d")
is_excel = _matches(rb"PK\x03\x04.*?xl/(?:workbook|worksheets/|_rels/|styles|theme/)")
is_marc = _matches(rb"\s*\d{5}[a-z ][a-z ].{5}\d{5}.{7}(?:\w{3}\d{9})+\x1e")
# Some databases write a few lines about the search before the first record.
is_ris = _matches(
    rb"(?:[^\r\n\"]{0,200}(?:\r\n?|\n)){0,12}?TY  ?- \w+ *[\r\n]+[A-Z][A-Z0-9]  ?-[ \r\n]"
)
is_pubmed = _matches(rb"\s*PMID- ?\d+ *[\r\n]")
is_web_of_science = _matches(rb"\s*(?:FN [^\r\n]+\s+VR \d|PT [A-Z][\r\n]+[A-Z]{2} .*[\r\n]ER\s)")
# Reference managers begin with comments, or with a few lines that name them.
is_bibtex = _matches(
    rb"(?:\s*%[^\r\n]*+)*+(?:\s*+[^@{\"#`\s][^@{\"`\r\n]{0,100}[\r\n]){0,4}?\s*"
    rb"@(?:(?i:comment|string|preamble)\s*\{|\w+\s*[{(][^\r\n,]*,\s*[\w-]+\s*=)"
)
is_json = _matches(rb'\s*(?:\[\s*)?\{\s*"[^"\r\n]*"\s*:')
is_marc_or_dublin_core = _rooted(
    rb"(?!html|TEI|article|rss|feed|svg|RDF|package)[\w.-]+",
    rb"(?:(?<=OAI-PMH.)|.*?(?:loc\.gov/MARC21/slim|<(?:\w+:)?leader>|<(?:dc|dcterms):title[\s>]))",
)

# What is plainly an export or a document, in a format that has no reader.
_REFUSED: tuple[tuple[Test, str, str], ...] = (
    (_matches(rb"PK\x03\x04.*?word/"), "a Word document", _TO_TEXT),
    (
        _matches(rb"PK\x03\x04.*?opendocument\.spreadsheet"),
        "an OpenDocument sheet",
        "Save it as CSV",
    ),
    (_matches(rb"PK\x03\x04.*?(?:opendocument|epub\+zip|ppt/)"), "a document or book", _TO_TEXT),
    (_matches(rb"PK\x03\x04"), "a ZIP archive", "Unpack it, and give the folder"),
    (
        _matches(rb"\xd0\xcf\x11\xe0"),
        "an old or password-protected Excel or Word file",
        "Save it as CSV, as PDF, or as .xlsx with no password",
    ),
    (_matches(rb"\{\\rtf"), "an RTF document", _TO_TEXT),
    (_matches(rb"PAR1\x15"), "a Parquet file", "Convert it to JSONL"),
    (_matches(rb"SQLite format 3"), "a SQLite database", "Export a table as CSV"),
    (_matches(rb"\s*%0 [A-Z][\w ]+[\r\n]+%\w "), "EndNote's tagged format", _TO_RIS),
    (_matches(rb"\s*RT [A-Z][\w ,]+[\r\n]+[A-Z][A-Z0-9] "), "RefWorks' tagged format", _TO_RIS),
    (_matches(rb"\s*=LDR  "), "MARC in MarcEdit's text form", "Compile it to .mrc or MARCXML"),
    (_rooted(b"PubmedArticleSet"), "PubMed XML", "Export it in the PubMed format, as .nbib"),
    (_rooted(b"xml", rb"\s*<records>"), "EndNote XML", _TO_RIS),
    (_rooted(b"modsCollection|mods"), "MODS", "Export it as MARCXML or Dublin Core"),
    (_rooted(b"ONIXMessage|ONIXmessage"), "ONIX", "Convert it to MARCXML or CSV"),
    (_rooted(b"Workbook"), "an Excel 2003 XML sheet", "Save it as .xlsx or CSV"),
    (_rooted(b"RDF"), "RDF", "If it is a thesaurus, give it to `thesaurus`. Or else export RIS"),
    (_rooted(b"rss|feed"), "a news feed", "Convert it to JSONL"),
    (
        _rooted(rb"[\w.-]+", rb".*?</((?:\w+:)?(?i:record|row|doc|document))>\s*<\1[\s>]"),
        "XML with records of an unknown kind",
        "Export it as MARCXML, Dublin Core, JSONL or CSV",
    ),
)


def refuse_if_unreadable(source: Source, start: bytes) -> None:
    for test, name, fix in _REFUSED:
        if test(start):
            raise InputError(f"{source.name} is {name}, which cannot be read. {fix}.")


def is_table_named_as_text(source: Source, start: bytes) -> bool:
    """Excel and databases save tables as .txt. Their first line is a row of short names."""
    if suffix_of(source.name) != ".txt":
        return False
    lines = [line.decode("latin-1") for line in start.splitlines(keepends=True) if line.strip()]
    for delimiter in "\t,;|":
        try:
            header, *rows = filter(None, islice(csv.reader(lines, delimiter=delimiter), 12))
        except (ValueError, csv.Error):
            continue
        names, whole = _trimmed(header), rows[:-1] if len(start) > _LOOKED_AT / 5 else rows
        are_names = all(re.fullmatch(r"(?:[^\s.!?]\S* ?){1,5}(?<![.!?])", own) for own in names)
        fits = all(len(_trimmed(row)) <= len(names) <= len(row) for row in whole)
        if len(names) > 1 and are_names and fits and len(rows) >= (1 if delimiter == "\t" else 2):
            return True
    return False


def _trimmed(row: list[str]) -> list[str]:
    return _trimmed(row[:-1]) if row and not row[-1].strip() and len(row) < 500 else row
