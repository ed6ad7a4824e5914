"""Reads BibTeX and BibLaTeX, and turns their LaTeX into plain letters."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic.bibtex_macros import Expander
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


class _Entry(NamedTuple):
    line: int
    key: str
    entry_type: str
    fields: dict[
        str, str
    ]  # The LaTeX of each of the entry's own fields, by its name in lower case.


def read_bibtex(source: Source) -> Iterator[Record]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    for name in ("bibtexparser", "pylatexenc"):
        logging.getLogger(name).addHandler(logging.NullHandler())
    with source.text() as text:
        content = text.read()
    # The values are left as they are written, since bibtexparser does not join those with a #.
    blocks, expander = parse_string(content, parse_stack=[]).blocks, Expander(len(content))
    if not any(isinstance(block, model.Entry | model.ParsingFailedBlock) for block in blocks):
        source.note(f"{source.name} holds no BibTeX entry.")
    entries: list[_Entry] = []
    failure = None
    try:
        for entry in _entries(source, blocks, expander):
            entries.append(entry)
    except (
        InputError
    ) as error:  # The entries before a bad one are still given, as in other formats.
        failure = error
    by_key = {entry.key.lower(): entry.fields for entry in reversed(entries)}
    for entry in entries:
        with _errors_at(source, entry.line):
            values = _values(entry, expander.inherit(entry.fields, by_key))
        yield Record(values, source.name, entry.line, is_bibliographic=True)
    if failure:
        raise failure


def _entries(source: Source, blocks: Iterable[Any], expander: Expander) -> Iterator[_Entry]:
    from bibtexparser import model

    for block in _with_macros_first(blocks):
        line = (block.start_line or 0) + 1
        if isinstance(block, model.ParsingFailedBlock):
            raise InputError(
                f"{source.name}, line {line}: this BibTeX entry cannot be read. Check its braces "
                "and commas, or remove it."
            )
        if isinstance(block, model.ImplicitComment) and _TITLE_LINE.search(block.comment):
            raise InputError(
                f"{source.name}, line {line}: this looks like a record, but no BibTeX entry. Put "
                "its @ back, move it to a file of its own, or begin its lines with %."
            )
        with _errors_at(source, line):
            if isinstance(block, model.String):
                expander.define(block.key, block.value)
            elif isinstance(block, model.Entry):
                yield _Entry(line, block.key, block.entry_type, _fields(block, expander))


def _with_macros_first(blocks: Iterable[Any]) -> list[Any]:
    """Return a file's blocks, with the first definition of each macro at the front.

    bibtexparser rejects a block that repeats a key or a field. Real exports have both, so such a
    block is returned like any other. A macro that is defined again then changes at that place.
    """
    from bibtexparser import model

    ordered = sorted(blocks, key=lambda block: not isinstance(block, model.String))
    repeats = (model.DuplicateBlockKeyBlock, model.DuplicateFieldKeyBlock)
    return [block.ignore_error_block if isinstance(block, repeats) else block for block in ordered]


@contextmanager
def _errors_at(source: Source, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source.name}, line {line}: {error}") from None


def _fields(entry: Any, expander: Expander) -> dict[str, str]:
    written: dict[str, list[str]] = {}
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
        written.setdefault(name, []).append(expander.expand(str(field.value)))
    return {name: "; ".join(values) for name, values in written.items()}


def _values(entry: _Entry, written: dict[str, str]) -> dict[str, Any]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    plain = {k: v if k in _VERBATIM_FIELDS else to_plain(v) for k, v in written.items()}
    year, month, keywords = (plain.get(name, "") for name in ("year", "month", "keywords"))
    return build_record(
        {"entry_type": entry.entry_type}
        | {k: v for k, v in plain.items() if k not in _COMMON_FIELDS},
        id=entry.key or None,
        title=plain.get("title"),
        abstract=plain.get("abstract"),
        dates=[
            plain.get("date", "").partition("/")[0],  # A range counts from its start.
            month and f"{year}{'-' if month.isdigit() else ' '}{month}",
            year,
        ],
        authors=[
            to_plain(name)
            for name in split_multiple_persons_names(written.get("author", ""))
            if name != "others"
        ],
        subjects=keywords.split(";" if ";" in keywords else ","),
    )
