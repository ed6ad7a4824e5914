"""Reads CSV and TSV as spreadsheets write them: any delimiter, title rows, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic import web_of_science
from ucphrase_index._formats.decoding import Note
from ucphrase_index._formats.source import Record, Source, suffix_of

_DELIMITERS = ",;\t|"
_CELL = re.compile(f"[^{_DELIMITERS}]+")
_QUOTED = re.compile(f'(?<![^{_DELIMITERS}\\r\\n]) *"(?:[^"]|"")*+(?:"|\\Z)')
_SAMPLE_LINES = 200
_TITLE_ROWS = 20


def loosely(name: str) -> str:
    """A column's name without the case and spacing that people vary."""
    return re.sub(r"[\s_\ufeff-]+", "", name).casefold()


def read_table(source: Source) -> Iterator[Record]:
    with source.text() as text:
        name, names = source.name, set(map(loosely, source.wanted))
        csv.field_size_limit(2**31 - 1)
        sample = list(islice(text, _SAMPLE_LINES))
        if declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0] if sample else ""):
            sample[0] = "\n"
        usual = "\t" if suffix_of(name) in (".tsv", ".tab", ".txt") else ","
        delimiter = declared[1] if declared else _delimiter(sample, names, usual)
        quoted = delimiter != "\t" or _quotes_pair_up(sample)
        rows = _numbered(name, chain(sample, text), delimiter, quoted)
        titles = _header_position(_parse(sample, delimiter), names)
        fix = f"Put quotes round any cell that holds {delimiter!r}."
        yield from _records(name, rows, titles, fix, source.note)


def records_of_rows(name: str, rows: Mapping[int, list[str]], source: Source) -> Iterator[Record]:
    """For a sheet's rows by their numbers, all as long. A cell may stand under no column name."""
    sample = list(islice(filter(_filled, rows.values()), _SAMPLE_LINES))
    titles = _header_position(sample, set(map(loosely, source.wanted)))
    for record in _records(name, iter(rows.items()), titles, "", source.note):
        yield record._replace(unit="row")


def _numbered(
    name: str, lines: Iterator[str], delimiter: str, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quote is not closed, or is not doubled inside its cell "
            f"({error})."
        ) from None


def _records(
    name: str, rows: Iterator[tuple[int, list[str]]], titles: int, fix: str, note: Note
) -> Iterator[Record]:
    """The rows under the header, which has `titles` rows above it."""
    filled = islice(((line, row) for line, row in rows if _filled(row)), titles, None)
    line, names = next(filled, (0, []))
    header = _header(names, f"{name}, line {line}")
    is_web_of_science = web_of_science.are_its_columns(header)
    if titles and header:
        note(
            f"{name}: line {line} was read as the column names, and what is above it as a title. "
            "If that is wrong, give every column a name."
        )
    for line, row in filled:
        if [cell.strip(" \ufeff") for cell in row] == header:  # Joined files repeat it.
            continue
        if _filled(row[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(row)} cells under {len(header)} column names. {fix}"
            )
        cells = enumerate(zip(header, row, strict=False), 1)
        values = {column or f"column_{n}": cell for n, (column, cell) in cells if column or cell}
        if is_web_of_science:
            values = web_of_science.with_common_fields(values, values)
        yield Record(values, name, line, is_bibliographic=is_web_of_science)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip(" \t\xa0\x1a\ufeff")) for cell in row)


def _parse(sample: list[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(filter(_filled, csv.reader(sample, delimiter=delimiter, skipinitialspace=True)))
    return rows


def _delimiter(sample: list[str], names: set[str], usual: str) -> str:
    """The delimiter that `csv.Sniffer` finds in the sample, less any title rows."""
    lines = re.split(r"[\r\n]+", _QUOTED.sub(_unquoted, "".join(sample)))
    lines = [line for line in lines if line.strip(f" {_DELIMITERS}")]
    if named := next((line for line in lines[:_TITLE_ROWS] if _naming(line, names)), None):
        naming = _naming(named, names)
        tries = [(lines[lines.index(named) :], naming), (lines, _DELIMITERS), ([named], naming)]
    else:
        titles = range(min(_TITLE_ROWS, len(lines) // 2 + 1, len(lines) - 1))
        tries = [(lines[top:], _DELIMITERS) for top in titles]
    sniffer = csv.Sniffer()
    sniffer.preferred = [usual, *_DELIMITERS]
    for rows, choices in (*tries, (lines[:1], _DELIMITERS)):
        # Prose and quotes mislead it, so it is shown only the rows' outlines, as in "x;x,x;x".
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(_CELL.sub("x", row) for row in rows), choices).delimiter
    return usual


def _naming(line: str, names: set[str]) -> str:
    """The delimiters by which `line` has a cell that is one of `names`."""
    return "".join(d for d in _DELIMITERS if names.intersection(map(loosely, line.split(d))))


def _unquoted(cell: re.Match[str]) -> str:
    return "".join(_CELL.findall(" ".join(cell[0].split()))).replace('"', "")


def _quotes_pair_up(sample: list[str]) -> bool:
    """Spreadsheets quote the cells of a TSV file; databases leave quotes in them as text."""
    try:
        list(csv.reader(sample, delimiter="\t", strict=True))
    except csv.Error as error:
        return "end of data" in str(error) and len(sample) == _SAMPLE_LINES
    return True


def _header_position(rows: list[list[str]], names: set[str]) -> int:
    """The number of title rows. A header is never looked for below a row of the table.

    A cell of data may be a wanted name, as the state `ID` is, so the names choose only among the
    rows down to the first that could be the header.
    """
    top = rows[:_TITLE_ROWS]
    widths = Counter(map(_width, rows)).most_common()
    usual = max((width for width, count in widths if count == widths[0][1]), default=0)
    matches = [
        len(names.intersection(map(loosely, row))) * (_filled(row) > 1 or len(names) == 1)
        for row in top
    ]
    full = [n for n, row in enumerate(top) if _width(row) >= usual]
    first = last = next((n for n, row in enumerate(top) if _may_be_header(row, usual)), 0)
    # That row is a title after all if it is far narrower than the table, or if the next full row
    # holds every wanted name and none above it holds any.
    if below := next((n for n in full if n > first), 0):
        is_narrow = all(2 * _filled(row) <= usual for row in top[:below]) and first not in full
        least = min(2, usual) if first in full else 1
        has_all = matches[below] == len(names) >= least and not any(matches[:below])
        last = below if is_narrow or has_all else first
    if not any(matches[: last + 1]):
        return first
    return max(range(last + 1), key=lambda n: (matches[n], n in full, -n))


def _may_be_header(row: Sequence[str], usual: int) -> bool:
    """Two cells are a title, unless they read as names and the row is as long as the others."""
    are_names = len(row) >= usual and not re.search(r"[\d:]", "".join(row))
    return _width(row) >= min(usual, 3) or (_filled(row) == 2 == usual - 1 and are_names)


def _width(row: Sequence[str]) -> int:
    """A data frame leaves the first column's name empty."""
    return _filled(row) + (len(row) > 1 and not _filled(row[:1]) and _filled(row[1:2]))


def _header(row: list[str], location: str) -> list[str]:
    header = [cell.strip(" \t\xa0\ufeff") for cell in row]
    for column, count in Counter(filter(None, header)).items():
        if count > 1:
            raise InputError(
                f"{location}: {count} columns are named '{column}'. Rename all but one."
            )
    return header
