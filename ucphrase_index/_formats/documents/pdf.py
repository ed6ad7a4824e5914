"""Reads a PDF as one record, with its text in reading order and its metadata."""

import re
import statistics
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

from ucphrase_index._analysis.fields import MAX_CHARACTERS
from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.extras import require
from ucphrase_index._base.wording import plural
from ucphrase_index._formats.documents.fields import Metadata, document_fields
from ucphrase_index._formats.documents.glyphs import Glyph, glyphs_by_direction, upright
from ucphrase_index._formats.documents.lines import (
    BodyType,
    Line,
    differ_in_size,
    in_reading_order,
    lines_of_glyphs,
)
from ucphrase_index._formats.documents.references import TextLine
from ucphrase_index._formats.documents.running_heads import Page, without_running_heads
from ucphrase_index._formats.source import Record, Source


def read_pdf(source: Source) -> Iterator[Record]:
    require("office", f"Reading {source.name}")
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(source.stream.read())) as document:
            pages, page_count = _pages(document, source), len(document)
            title, author, keywords, created = (
                document.get_metadata_value(name)
                for name in ("Title", "Author", "Keywords", "CreationDate")
            )
    except (pypdfium2.PdfiumError, ValueError) as error:
        raise InputError(
            f"{source.name} cannot be read as a PDF ({reason(error)}). Replace it with a whole "
            "copy that has no password, or move it out of the folder."
        ) from None
    lines = _text_lines(pages)
    if not lines:
        source.note(f"{source.name} has no text. If it is a scan, run OCR on it first.")
    date = next(iter(re.findall(r"^\s*(?:D:)?(\d{8})", created)), None)
    values = document_fields(source.id, lines, Metadata(title, author, keywords, date))
    yield Record(values | {"pages": page_count}, source.name, 1, unit="page", is_bibliographic=True)


def _pages(document: Any, source: Source) -> list[Page]:
    pages, characters, illegible = [], 0, set()
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text_page:
            if (characters := characters + text_page.count_chars()) > MAX_CHARACTERS:
                raise InputError(
                    f"{source.name} has over {MAX_CHARACTERS:,} characters. Split it into parts."
                )
            left, bottom, right, top = page.get_bbox()
            for turns, glyphs in sorted(glyphs_by_direction(text_page).items()):
                edges = sorted((upright(left, bottom, turns)[1], upright(right, top, turns)[1]))
                if _is_illegible(glyphs):
                    illegible.add(number)
                else:
                    pages.append(Page(number, turns, lines_of_glyphs(glyphs), *edges))
    if illegible:
        source.note(
            f"{source.name}: left out text on {plural(len(illegible), 'page')}, whose fonts do not "
            "say which letters they show. Run OCR on the file to get that text."
        )
    return pages


def _is_illegible(glyphs: Sequence[Glyph]) -> bool:
    return 2 * sum(glyph.is_doubtful for glyph in glyphs) > len(glyphs)


def _text_lines(pages: Sequence[Page]) -> list[TextLine]:
    """Return the lines of all pages in reading order, and mark where paragraphs start."""
    body = BodyType.of([in_reading_order(page.lines) for page in pages])
    found, previous = [], None
    for lines in without_running_heads(pages, body):
        for index, line in enumerate(_rejoined(in_reading_order(lines))):
            if previous is None or differ_in_size(previous, line):
                starts_paragraph = True
            elif index and line.baseline < previous.baseline:
                # A superscript or a formula may push one line of a sentence further down.
                runs_on = previous.text[-1] not in ".:" and line.text[0].islower()
                starts_paragraph = body.are_apart(previous, line) and not runs_on
            else:  # The line is the first of a column or a page.
                starts_paragraph = not line.text[0].isalpha() or line.text[0].isupper()
            found.append(TextLine(line.text, line.size, starts_paragraph))
            previous = line
    return found


def _rejoined(lines: Sequence[Line]) -> Iterator[Line]:
    """Join the parts of each line that a wide space has split, where it was no gutter."""
    for _, group in groupby(lines, lambda line: round(line.baseline)):
        parts = list(group)
        size = statistics.median_high(part.size for part in parts)
        yield parts[0]._replace(text=" ".join(part.text for part in parts), size=size)
