"""Reads a Word file (.docx) as one record, with its text and its metadata."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any
from zipfile import ZipFile

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._formats.documents.fields import Metadata, document_fields
from ucphrase_index._formats.documents.references import TextLine
from ucphrase_index._formats.documents.superscripts import without_citations
from ucphrase_index._formats.source import Record, Source

# A Word file is a ZIP archive, and is unpacked in memory. It may unpack to this many bytes, or to
# this multiple of its own size if that is more.
MAX_UNPACKED_BYTES, _MAX_EXPANSION = 100_000_000, 5
# The `size` that `TextLine` gets for an ordinary paragraph, and for a heading.
_BODY_SIZE, _HEADING_SIZE = 1.0, 2.0
# Text inside these is not the document's: tracked removals, pronunciation guides, and the second
# copy of a text box that Word writes for its older versions.
_LEFT_OUT = ("{*}del", "{*}moveFrom", "{*}rt", "{*}Fallback")


def read_word(source: Source) -> Iterator[Record]:
    require("office", f"Reading {source.name}")
    import docx

    content = source.stream.read()
    limit = max(MAX_UNPACKED_BYTES, _MAX_EXPANSION * len(content))
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > limit:
            raise InputError(
                f"{source.name} unpacks to over {limit:,} bytes. Save it as PDF or plain text."
            )
        document = docx.Document(io.BytesIO(content))
        lines, properties = list(_paragraphs(document)), document.core_properties
        date = properties.created.date().isoformat() if properties.created else None
        metadata = Metadata(properties.title, properties.author, properties.keywords, date)
    except InputError:
        raise
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise InputError(
            f"{source.name} cannot be read as a Word document ({reason(error)}). Save it again as "
            ".docx, with no password, or as PDF."
        ) from None
    if not lines:
        source.note(f"{source.name} has no text. If it holds scans, run OCR on them first.")
    yield Record(
        document_fields(source.id, lines, metadata),
        source.name,
        1,
        unit="page",
        is_bibliographic=True,
    )


def _paragraphs(document: Any) -> Iterator[TextLine]:
    """Yield the paragraphs of the body, with those in its tables, text boxes and form controls.

    python-docx's own list of paragraphs lacks those, and lacks tracked insertions.
    """
    from docx.oxml.ns import qn

    headings = {
        style.style_id for style in document.styles if re.match(r"(?i)heading", style.name or "")
    }
    runs: dict[Any, list[Any]] = {}
    for run in document.element.body.iter(qn("w:r")):
        is_hidden = run.rPr is not None and run.rPr.vanish is not None and run.rPr.vanish.val
        if not is_hidden and next(run.iterancestors(*_LEFT_OUT), None) is None:
            runs.setdefault(next(run.iterancestors(qn("w:p")), None), []).append(run)
    for paragraph, its_runs in runs.items():
        if text := _text(its_runs):
            is_heading = getattr(paragraph, "style", None) in headings
            yield TextLine(text, _HEADING_SIZE if is_heading else _BODY_SIZE, True)


def _text(runs: list[Any]) -> str:
    """Return the text of a paragraph's runs, without raised citation numbers."""
    pieces = [
        (is_raised, "".join(run.text for run in group))
        for is_raised, group in groupby((run for run in runs if run.text), _is_raised)
    ]
    return without_citations(pieces).strip()


def _is_raised(run: Any) -> bool:
    return run.rPr is not None and bool(run.rPr.superscript)
