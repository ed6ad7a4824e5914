"""Reads a PDF as one record, with its text and its metadata."""

import io
import logging
import re
from collections.abc import Iterator
from typing import Any

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._formats.bibliographic.fields import build_record
from ucphrase_index._formats.source import Record, Source

# Placeholders that programs store when the author gave no title, such as "Untitled" or "a.docx".
_PLACEHOLDER_TITLE = re.compile(
    r"(?i)^untitled|^microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|rtf|qxd)$|^\S*$"
)
# A PDF with no title takes its first line as one, if that line is no longer than this.
_MAX_TITLE_CHARACTERS = 200


def read_pdf(source: Source) -> Iterator[Record]:
    require("office", f"Reading {source.name}")
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    try:
        reader = pypdf.PdfReader(io.BytesIO(source.stream.read()))
        pages = [page.extract_text() for page in reader.pages]
        metadata: Any = reader.metadata or {}
        title, author, created, keywords = (
            str(metadata[name]).strip() if name in metadata else ""
            for name in ("/Title", "/Author", "/CreationDate", "/Keywords")
        )
    except Exception as error:  # A damaged file can raise nearly anything.
        raise InputError(
            f"{source.name} cannot be read as a PDF ({reason(error)}). Replace it with a whole "
            "copy that has no password, or move it out of the folder."
        ) from None
    text = "\n\n".join(pages).strip()
    if not text:
        source.note(f"{source.name} has no text. If it is a scan, run OCR on it first.")
    if _PLACEHOLDER_TITLE.search(title):
        first_line = text.partition("\n")[0]
        title = first_line if len(first_line) <= _MAX_TITLE_CHARACTERS else ""
    values = build_record(
        {"text": text, "pages": len(pages)},
        id=source.id,
        title=title,
        abstract=None,
        dates=re.findall(r"^(?:D:)?(\d{8})", created),
        authors=author.split(";"),
        subjects=keywords.split(";" if ";" in keywords else ","),
    )
    del values["abstract"]
    yield Record(values, source.name, 1, unit="page", is_bibliographic=True)
