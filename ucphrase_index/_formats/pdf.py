"""Reads a PDF as one record, with its text and what its properties say."""

import io
import logging
import re
from collections.abc import Iterator
from typing import Any

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._formats.bibliographic.fields import described
from ucphrase_index._formats.source import Record, Source

# What programs write where the author gave no title.
_NO_TITLE = re.compile(
    r"(?i)^untitled|^microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|rtf|qxd)$|^\S*$"
)
_LONGEST_TITLE = 200


def read_pdf(source: Source) -> Iterator[Record]:
    require("office", f"Reading {source.name}")
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    try:
        reader = pypdf.PdfReader(io.BytesIO(source.stream.read()))
        pages = [page.extract_text() for page in reader.pages]
        about: Any = reader.metadata or {}
        title, author, created, keywords = (
            str(about[name]).strip() if name in about else ""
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
    if _NO_TITLE.search(title):
        opening = text.partition("\n")[0]
        title = opening if len(opening) <= _LONGEST_TITLE else ""
    values = described(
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
