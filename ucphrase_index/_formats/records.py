"""Reads records from JSONL, JSON, CSV, TSV and text files, and folders of them."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ucphrase_index._base import jsonio, splice
from ucphrase_index._base.errors import InputError
from ucphrase_index._base.progress import Progress
from ucphrase_index._formats.decoding import open_text
from ucphrase_index._formats.delimited import loosely, read_rows

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".tab")
_PLAIN = (".txt", ".text", ".md", ".rst", ".html", ".htm", ".xml", ".tex")
_SPACE = re.compile(r"[\s\ufeff\x1a]*")


class Record(NamedTuple):
    values: dict[str, Any]
    file: str
    line: int
    written: str | None = None  # Its text, if it comes from JSON.

    def to_json(self) -> bytes:
        """One line, with each value as the file has it."""
        if self.written is None:
            return jsonio.dumps(self.values)
        return splice.to_bytes(splice.as_json_line(self.written))

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"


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
            with open_text(file, encoding, progress.note) as text:
                label = "standard input" if file == "-" else file
                for record in _read(label, id_, iter(text), wanted, progress.note):
                    yield _respelt(record, wanted)


def _folder(folder: Path, progress: Progress) -> list[tuple[str, str]]:
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    shown = [path for path in files if not any(part.startswith(".") for part in path.parts)]
    known = [path for path in shown if _suffix(path.name) in (*_JSON, *_TABLES, *_PLAIN)]
    if not known:
        raise InputError(
            f"The folder {folder} holds no file ending in {', '.join(_JSON + _TABLES + _PLAIN)}."
        )
    if others := sorted(set(shown) - set(known)):
        progress.note(
            f"Left out {len(others):,} files of other kinds in {folder}, such as {others[0]}."
        )
    return [(str(folder / path), path.as_posix()) for path in known]


def _suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def _read(
    name: str, id_: str, lines: Iterator[str], wanted: Sequence[str], note: Callable[[str], None]
) -> Iterator[Record]:
    if _suffix(name) in _PLAIN:
        return iter([Record({"id": id_, "text": "".join(lines)}, name, 1)])
    head = []
    for line in lines:
        head.append(line)
        if not _SPACE.fullmatch(line):
            break
    opening = "".join(head).lstrip("\ufeff").lstrip()[:1]
    if _suffix(name) in _JSON or (opening in ("{", "[") and _suffix(name) not in _TABLES):
        return read_json(name, chain(head, lines), wanted)
    rows = read_rows(name, chain(head, lines), wanted, note)
    return (Record(values, name, line) for line, values in rows)


def read_json(name: str, lines: Iterator[str], wanted: Sequence[str]) -> Iterator[Record]:
    """Streams a value on each line. If values span lines, the file is read whole."""
    is_first = True
    may_be_wrapped = _suffix(name) == ".json"
    for number, line in enumerate(lines, 1):
        if _SPACE.fullmatch(line):
            continue
        try:
            written = line.lstrip("\ufeff")
            values = [(number, jsonio.loads_exact(written), written.strip())]
        except ValueError as error:
            if not is_first:
                raise _malformed(name, number, error) from None
            values = list(_spread_values(name, line + "".join(lines), number))
        is_first = False
        for start, value, text in values:
            yield from _records_in(name, start, value, text, wanted if may_be_wrapped else None)


def _records_in(
    name: str, line: int, value: Any, text: str, wanted: Sequence[str] | None
) -> Iterator[Record]:
    """With `wanted`, the value may be a wrapper around the records."""
    start = 0
    if wanted is not None and (key := _wrapped_list(value, wanted)) is not None:
        value = value[key]
        start = [member.after_colon for member in splice.members(text) if member.name == key][-1]
    is_list = isinstance(value, list)
    texts = (own for _, own in splice.objects_in(text, start)) if is_list else iter([text])
    for position, item in enumerate(value if is_list else [value], 1):
        if not isinstance(item, dict):
            which = f"item {position} of the list" if is_list else "this"
            raise InputError(
                f'{name}, line {line}: {which} is not an object like {{"text": "..."}}.'
            )
        yield Record(item, name, line, next(texts))


def _spread_values(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any, str]]:
    decoder, position, line = json.JSONDecoder(parse_constant=lambda _: None), 0, first_line
    while (start := position + len(_SPACE.match(text, position)[0])) < len(text):  # type: ignore[index]
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _malformed(name, first_line - 1 + getattr(error, "lineno", 1), error) from None
        yield line, value, text[start:position]
        line += text.count("\n", start, position)


def _wrapped_list(value: Any, wanted: Sequence[str]) -> str | None:
    """The key of the records in an export such as `{"total": 2, "records": [{...}, {...}]}`."""
    if not isinstance(value, dict) or {loosely(w.partition(".")[0]) for w in wanted} & set(
        map(loosely, value)
    ):
        return None
    keys: list[str] = [
        key
        for key, v in value.items()
        if isinstance(v, list) and v and all(isinstance(i, dict) for i in v)
    ]
    has_text = any(isinstance(v, str) and v.count(" ") > 3 for v in value.values())
    return keys[0] if len(keys) == 1 and not has_text else None


def _malformed(name: str, line: int, error: Exception) -> InputError:
    cause = (
        f"{error.msg} at column {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else str(error)
    )
    return InputError(f"{name}, line {line}: not valid JSON ({cause}). Mend or remove that record.")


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
