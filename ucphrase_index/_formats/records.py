"""Reads records from files and folders, by a registry of formats."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ucphrase_index._base import splice
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.progress import Progress
from ucphrase_index._base.wording import plural
from ucphrase_index._formats.decoding import open_binary, unzipped
from ucphrase_index._formats.delimited import loosely, read_table
from ucphrase_index._formats.json_records import looks_like_json, read_json
from ucphrase_index._formats.source import Record, Source, suffix_of


class FileFormat(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Source], Iterator[Record]]
    # Whether a file with none of the known suffixes is in this format, by its first bytes.
    claims: Callable[[bytes], bool] = lambda _: False


def _read_plain(source: Source) -> Iterator[Record]:
    with source.text() as text:
        yield Record({"id": source.id, "text": text.read()}, source.name, 1)


FORMATS = (  # To add a format, write its reader and list it here, above the table.
    FileFormat((".jsonl", ".ndjson", ".json"), read_json, looks_like_json),
    FileFormat((".txt", ".text", ".md", ".rst", ".html", ".htm", ".xml", ".tex"), _read_plain),
    FileFormat((".csv", ".tsv", ".tab"), read_table, lambda _: True),
)
_BY_SUFFIX = {suffix: form for form in FORMATS for suffix in form.suffixes}


def read_records(
    paths: Iterable[str | os.PathLike[str]],
    wanted: Sequence[str] = (),
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Record]:
    """A name that differs from one in `wanted` only by case or spacing gets its spelling."""
    progress = progress or Progress()
    names = [os.fspath(path) for path in paths]
    for name in names:
        if name != "-" and not Path(name).exists():
            raise InputError(f"There is no file or folder {name}. Check the path.")
    for name in names:
        for file, id_ in (
            _folder(Path(name), progress) if Path(name).is_dir() else [(name, Path(name).name)]
        ):
            label = "standard input" if file == "-" else file
            with open_binary(file) as stream, unzipped(label, stream) as content:
                yield from read_source(Source(label, content, id_, wanted, encoding, progress.note))


def read_source(source: Source) -> Iterator[Record]:
    """By the format that its name has, or else the first that claims its content."""
    form = _BY_SUFFIX.get(suffix_of(source.name))
    form = form or next(form for form in FORMATS if form.claims(source.stream.peek()))
    return (_respelt(record, source.wanted) for record in form.read(source))


def _folder(folder: Path, progress: Progress) -> list[tuple[str, str]]:
    """The path and the id of each file that has a known suffix."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    shown = [path for path in files if not any(part.startswith(".") for part in path.parts)]
    known = [path for path in shown if suffix_of(path.name) in _BY_SUFFIX]
    if not known:
        raise InputError(f"The folder {folder} holds no file ending in {', '.join(_BY_SUFFIX)}.")
    if others := sorted(set(shown) - set(known)):
        progress.note(
            f"Left out {plural(len(others), 'file')} of other kinds in {folder}, "
            f"such as {others[0]}."
        )
    return [(str(folder / path), path.as_posix()) for path in known]


def _respelt(record: Record, wanted: Sequence[str]) -> Record:
    missing = {loosely(name): name for name in wanted if name not in record.values}
    others = [key for key in record.values if key not in wanted] if missing else []
    names = {key: missing.pop(loosely(key)) for key in others if loosely(key) in missing}
    if not names:
        return record
    return record._replace(
        values={names.get(key, key): value for key, value in record.values.items()},
        written=record.written and splice.renamed(record.written, names),
    )
