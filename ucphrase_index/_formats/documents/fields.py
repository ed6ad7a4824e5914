"""Builds the record of a PDF or a Word file from its lines and its metadata."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from ucphrase_index._formats.bibliographic.fields import build_record
from ucphrase_index._formats.documents.references import TextLine, split_references

# Placeholders that programs store when the author gave no title, such as "Untitled" or "a.docx".
_PLACEHOLDER_TITLE = re.compile(
    r"(?i)^untitled|^microsoft \w+ - |^word document$|\.(?:docx?|pdf|dvi|tex|indd|rtf|qxd)$|^\S*$"
)
# A document with no title takes its first line as one, if that line is no longer than this.
_MAX_TITLE_CHARACTERS = 200


class Metadata(NamedTuple):
    title: str
    author: str
    keywords: str
    date: str | None


def document_fields(id_: str, lines: Sequence[TextLine], metadata: Metadata) -> dict[str, Any]:
    """Return the common bibliographic fields, the `text`, and any `references` apart from it."""
    text, references = map(_joined, split_references(lines))
    title, keywords = metadata.title.strip(), metadata.keywords
    if _PLACEHOLDER_TITLE.search(title):
        first_line = text.partition("\n")[0]
        title = first_line if len(first_line) <= _MAX_TITLE_CHARACTERS else ""
    values = build_record(
        {"text": text} | ({"references": references} if references else {}),
        id=id_,
        title=title,
        abstract=None,
        dates=[metadata.date],
        authors=metadata.author.split(";"),
        subjects=keywords.split(";" if ";" in keywords else ","),
    )
    del values["abstract"]
    return values


def _joined(lines: Sequence[TextLine]) -> str:
    text = "".join(("\n\n" if line.starts_paragraph else "\n") + line.text for line in lines)
    return unicodedata.normalize("NFC", text).strip()
