"""Reads records from files and folders, choosing a reader for each file from `FORMATS`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ucphrase_index._base import splice
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.extras import has
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.wording import plural
from ucphrase_index._formats import signatures
from ucphrase_index._formats.bibliographic import tagged
from ucphrase_index._formats.bibliographic.bibtex import read_bibtex
from ucphrase_index._formats.bibliographic.marc import read_marc
from ucphrase_index._formats.bibliographic.xml_records import read_xml
from ucphrase_index._formats.decoding import open_binary, unzipped
from ucphrase_index._formats.delimited import normalise_name, read_table
from ucphrase_index._formats.documents.pdf import read_pdf
from ucphrase_index._formats.documents.word import read_word
from ucphrase_index._formats.excel import read_excel
from ucphrase_index._formats.json_records import read_json
from ucphrase_index._formats.parquet import read_parquet
from ucphrase_index._formats.source import Record, Source, suffix_of


class FileFormat(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Source], Iterator[Record]]
    # Tests a file's first bytes. If it returns True, this format is used whatever the suffix.
    matches: Callable[[bytes], bool] = lambda _: False


def _read_plain(source: Source) -> Iterator[Record]:
    with source.text() as text:
        yield Record({"id": source.id, "text": text.read()}, source.name, 1)


FORMATS = (  # To add a format, write its reader and list it here.
    FileFormat((".jsonl", ".ndjson", ".json"), read_json, signatures.is_json),
    FileFormat((".csv", ".tsv", ".tab"), read_table),
    FileFormat((".txt", ".text", ".md", ".rst", ".html", ".htm", ".xml", ".tex"), _read_plain),
    FileFormat((".xlsx", ".xlsm"), read_excel, signatures.is_excel),
    FileFormat((".pdf",), read_pdf, signatures.is_pdf),
    FileFormat((".docx",), read_word, signatures.is_word),
    FileFormat((".parquet",), read_parquet, signatures.is_parquet),
    FileFormat((".mrc", ".marc"), read_marc, signatures.is_marc),
    FileFormat((".marcxml",), read_xml, signatures.is_marc_or_dublin_core),
    FileFormat((".nbib",), tagged.read_pubmed, signatures.is_pubmed),
    FileFormat((".ciw", ".isi"), tagged.read_web_of_science, signatures.is_web_of_science),
    FileFormat((".ris",), tagged.read_ris, signatures.is_ris),
    FileFormat((".bib", ".bibtex"), read_bibtex, signatures.is_bibtex),
)
_BY_SUFFIX = {suffix: file_format for file_format in FORMATS for suffix in file_format.suffixes}
# Reading these needs the `office` extra.
_OFFICE_SUFFIXES = (".xlsx", ".xlsm", ".pdf", ".docx", ".parquet")
# A document with one of these suffixes may quote a record, such as a BibTeX entry, near its start.
_PROSE_SUFFIXES = (".md", ".rst", ".tex", ".html", ".htm")


def read_records(
    paths: Iterable[str | os.PathLike[str]],
    wanted: Sequence[str] = (),
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Record]:
    """Yield the records of each file or folder in `paths`. The path `-` is standard input.

    A field whose name differs from one in `wanted` only by case or spacing is renamed to it, so
    that "Title" is found as "title".
    """
    progress = progress or Progress()
    names = [os.fspath(path) for path in paths]
    for name in names:
        if name != "-" and not Path(name).exists():
            raise InputError(f"There is no file or folder {name}. Check the path.")
    for name in names:
        for file, id_ in files_at(name, progress):
            label = "standard input" if file == "-" else file
            with open_binary(file) as stream, unzipped(label, stream) as content:
                yield from read_source(Source(label, content, id_, wanted, encoding, progress.note))


def files_at(name: str, progress: Progress) -> list[tuple[str, str]]:
    """List the files to read for a file or folder `name`, each as its path and its default id."""
    return (
        _files_in_folder(Path(name), progress) if Path(name).is_dir() else [(name, Path(name).name)]
    )


def read_source(source: Source) -> Iterator[Record]:
    return (_with_wanted_names(record, source.wanted) for record in _reader_of(source)(source))


def _reader_of(source: Source) -> Callable[[Source], Iterator[Record]]:
    """Choose the reader for a file by its first bytes, or else by its suffix."""
    start, suffix = signatures.start_of(source), suffix_of(source.name)
    if suffix in _PROSE_SUFFIXES and re.match(rb"\s*(?:#|---|\\|(?i:<!doctype html|<html))", start):
        return _read_plain
    if file_format := next(
        (file_format for file_format in FORMATS if file_format.matches(start)), None
    ):
        return file_format.read
    signatures.refuse_if_unreadable(source, start)
    if signatures.is_table_named_as_text(source, start):
        return read_table
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix].read
    if start.lstrip().startswith((b"{", b"[")):
        return read_json
    return _read_unknown if suffix else read_table


def _read_unknown(source: Source) -> Iterator[Record]:
    """Read a file with an unknown suffix as a table, or refuse it.

    Any text parses as a table of one column, so the file must have two columns or a wanted one.
    """
    refusal = InputError(
        f"{source.name} is in no format that can be read, by its content or by its ending "
        f"{suffix_of(source.name)}. If it is plain text or a table, end its name in .txt or .csv. "
        "If Excel opens it, save it as .xlsx. docs/files.md lists the formats."
    )
    records, wanted = read_table(source), set(map(normalise_name, source.wanted))
    try:
        first = list(islice(records, 20))
    except InputError as error:
        raise (refusal if f"{source.name}, line" in str(error) else error) from None
    names = {normalise_name(name) for record in first for name in record.values}
    if len(names) < 2 and not names & wanted:
        raise refusal
    yield from chain(first, records)


def _files_in_folder(folder: Path, progress: Progress) -> list[tuple[str, str]]:
    """List the path and the default id of each file under `folder` that has a known suffix."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    # Excel and Word keep a file that begins with ~$ beside each one that is open.
    visible = [
        path for path in files if not any(part.startswith((".", "~$")) for part in path.parts)
    ]
    known = [path for path in visible if suffix_of(path.name) in _BY_SUFFIX]
    if not has("office"):
        # Skip files that need the extra, unless there are no others: then their reader asks for it.
        known = [path for path in known if suffix_of(path.name) not in _OFFICE_SUFFIXES] or known
    if not known:
        raise InputError(f"The folder {folder} holds no file ending in {', '.join(_BY_SUFFIX)}.")
    if others := sorted(set(visible) - set(known)):
        progress.note(
            f"Left out {plural(len(others), 'file')} of other kinds in {folder}, "
            f"such as {others[0]}."
        )
    return [(str(folder / path), path.as_posix()) for path in known]


def _with_wanted_names(record: Record, wanted: Sequence[str]) -> Record:
    """Rename each field that differs from a `wanted` name only by case or spacing."""
    missing = {normalise_name(name): name for name in wanted if name not in record.values}
    others = [key for key in record.values if key not in wanted] if missing else []
    names = {
        key: missing.pop(normalise_name(key)) for key in others if normalise_name(key) in missing
    }
    if not names:
        return record
    return record._replace(
        values={names.get(key, key): value for key, value in record.values.items()},
        written=record.written and splice.renamed(record.written, names),
    )
