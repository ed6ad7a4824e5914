"""Reads records from JSONL, JSON, CSV, TSV and text files, and folders of them."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ucphrase_index import _json
from ucphrase_index._errors import InputError
from ucphrase_index._files.decoding import open_text
from ucphrase_index._files.delimited import loosely, read_rows
from ucphrase_index._progress import Progress

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".tab")
_PLAIN = (".txt", ".text", ".md", ".rst", ".html", ".htm", ".xml", ".tex")
_SPACE = re.compile(r"[\s\ufeff\x1a]*")


class Record(NamedTuple):
    values: dict[str, Any]
    file: str
    line: int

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
                for line, values in _read(label, id_, iter(text), wanted):
                    yield Record(_respelt(values, wanted), label, line)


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
    name: str, id_: str, lines: Iterator[str], wanted: Sequence[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    if _suffix(name) in _PLAIN:
        return iter([(1, {"id": id_, "text": "".join(lines)})])
    head = []
    for line in lines:
        head.append(line)
        if not _SPACE.fullmatch(line):
            break
    opening = "".join(head).lstrip("\ufeff").lstrip()[:1]
    if _suffix(name) in _JSON or (opening in ("{", "[") and _suffix(name) not in _TABLES):
        return read_json(name, chain(head, lines), wanted)
    return read_rows(name, chain(head, lines), wanted)


def read_json(
    name: str, lines: Iterator[str], wanted: Sequence[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Streams a value on each line. If values span lines, the file is read whole."""
    is_first = True
    may_be_wrapped = _suffix(name) == ".json"
    for number, line in enumerate(lines, 1):
        if _SPACE.fullmatch(line):
            continue
        try:
            values = [(number, _json.loads_exact(line.lstrip("\ufeff")))]
        except ValueError as error:
            if not is_first:
                raise _malformed(name, number, error) from None
            values = list(_spread_values(name, line + "".join(lines), number))
        is_first = False
        for start, value in values:
            if may_be_wrapped:
                value = _unwrapped(value, wanted)
            for position, item in enumerate(value if isinstance(value, list) else [value], 1):
                if not isinstance(item, dict):
                    which = f"item {position} of the list" if isinstance(value, list) else "this"
                    raise InputError(
                        f'{name}, line {start}: {which} is not an object like {{"text": "..."}}.'
                    )
                yield start, item


def _spread_values(name: str, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    decoder, position, line = json.JSONDecoder(parse_constant=lambda _: None), 0, first_line
    while (start := position + len(_SPACE.match(text, position)[0])) < len(text):  # type: ignore[index]
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _malformed(name, first_line - 1 + getattr(error, "lineno", 1), error) from None
        yield line, value
        line += text.count("\n", start, position)


def _unwrapped(value: Any, wanted: Sequence[str]) -> Any:
    """The records of an export such as `{"total": 2, "records": [{...}, {...}]}`."""
    if not isinstance(value, dict) or {loosely(w.partition(".")[0]) for w in wanted} & set(
        map(loosely, value)
    ):
        return value
    lists = [
        v
        for v in value.values()
        if isinstance(v, list) and v and all(isinstance(i, dict) for i in v)
    ]
    has_text = any(isinstance(v, str) and v.count(" ") > 3 for v in value.values())
    return lists[0] if len(lists) == 1 and not has_text else value


def _malformed(name: str, line: int, error: Exception) -> InputError:
    cause = (
        f"{error.msg} at column {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else str(error)
    )
    return InputError(f"{name}, line {line}: not valid JSON ({cause}). Mend or remove that record.")


def _respelt(values: dict[str, Any], wanted: Sequence[str]) -> dict[str, Any]:
    missing = {loosely(name): name for name in wanted if name not in values}
    if not missing:
        return values
    return {
        key if key in wanted else missing.pop(loosely(key), key): value
        for key, value in values.items()
    }
