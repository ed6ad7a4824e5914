"""Reads BibTeX and BibLaTeX, and turns their LaTeX into plain letters."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic.fields import build_record
from ucphrase_index._formats.bibliographic.latex import to_plain
from ucphrase_index._formats.decoding import lines_of
from ucphrase_index._formats.source import Record, Source

# These fields are not LaTeX, so a ~ or -- in them is kept.
_VERBATIM_FIELDS = ("url", "doi", "file", "eprint", "pdf")
# These fields become the common bibliographic fields, and are not stored a second time.
_COMMON_FIELDS = ("title", "abstract", "author", "keywords")
# The title line of a BibTeX or RIS record. BibTeX takes all text outside an entry for a comment, so
# a "comment" with such a line is a record that would be lost.
_TITLE_LINE = re.compile(r'(?im)^(?:[^%\n]*,)?\s*title\s*=\s*[{"]|^(?-i:T[I1]  - )')


def read_bibtex(source: Source) -> Iterator[Record]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    for name in ("bibtexparser", "pylatexenc"):
        logging.getLogger(name).addHandler(logging.NullHandler())
    with source.text() as text:
        blocks = parse_string(text.read()).blocks
    if not any(isinstance(block, model.Entry | model.ParsingFailedBlock) for block in blocks):
        source.note(f"{source.name} holds no BibTeX entry.")
    for block in blocks:
        line = (block.start_line or 0) + 1
        # bibtexparser rejects an entry that repeats a key or a field. Real exports have both, so
        # such an entry is read anyway.
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = _without_enclosing_braces(block.ignore_error_block)
        elif isinstance(block, model.ParsingFailedBlock):
            raise InputError(
                f"{source.name}, line {line}: this BibTeX entry cannot be read. Check its braces "
                "and commas, or remove it."
            )
        elif isinstance(block, model.ImplicitComment) and _TITLE_LINE.search(block.comment):
            raise InputError(
                f"{source.name}, line {line}: this looks like a record, but no BibTeX entry. Put "
                "its @ back, move it to a file of its own, or begin its lines with %."
            )
        if isinstance(block, model.Entry):
            try:
                values = _values(block)
            except InputError as error:
                raise InputError(f"{source.name}, line {line}: {error}") from None
            yield Record(values, source.name, line, is_bibliographic=True)


def _without_enclosing_braces(block: Any) -> Any:
    """Strip the braces or quotes that bibtexparser leaves around a rejected entry's values."""
    for field in getattr(block, "fields", ()):
        field.value = re.sub(r'(?s)\A\{(.*)\}\Z|\A"(.*)"\Z', r"\1\2", str(field.value))
    return block


def _values(entry: Any) -> dict[str, Any]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    written: dict[str, str] = {}
    for field in entry.fields:
        # bibtexparser puts any lines between two fields, even comments, in the second one's key.
        *between, name = map(str.strip, lines_of(field.key.lower()))
        if any(line and not line.startswith("%") for line in between):
            raise InputError(
                f"this entry has stray text before its field '{name}'. Move it into a value, or "
                "remove it."
            )
        if name.startswith("%"):  # The field is commented out.
            continue
        written[name] = f"{written[name]}; {field.value}" if name in written else str(field.value)
    plain = {k: v if k in _VERBATIM_FIELDS else to_plain(v) for k, v in written.items()}
    year, month, keywords = (plain.get(name, "") for name in ("year", "month", "keywords"))
    return build_record(
        {"entry_type": entry.entry_type}
        | {k: v for k, v in plain.items() if k not in _COMMON_FIELDS},
        id=entry.key or None,
        title=plain.get("title"),
        abstract=plain.get("abstract"),
        dates=[
            plain.get("date"),
            month and f"{year}{'-' if month.isdigit() else ' '}{month}",
            year,
        ],
        authors=map(to_plain, split_multiple_persons_names(written.get("author", ""))),
        subjects=keywords.split(";" if ";" in keywords else ","),
    )
