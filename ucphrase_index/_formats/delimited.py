"""Reads CSV and TSV as spreadsheets write them: any delimiter, title rows, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic import dspace, web_of_science
from ucphrase_index._formats.decoding import Note
from ucphrase_index._formats.source import Record, Source, suffix_of

_DELIMITERS = ",;\t|"
_CELL_TEXT = re.compile(f"[^{_DELIMITERS}]+")
# A cell in double quotes, which may span lines or be cut off by the end of the sample.
_QUOTED_CELL = re.compile(f'(?<![^{_DELIMITERS}\\r\\n]) *"(?:[^"]|"")*+(?:"|\\Z)')
# The delimiter and the header are inferred from this many lines at the start of a file.
_SAMPLE_LINES = 200
# The header must be among this many rows at the top. Rows above it are taken for a title.
_MAX_TITLE_ROWS = 20


def normalise_name(name: str) -> str:
    """Drop the case, spaces, hyphens and underscores of a column's name, to compare names."""
    return re.sub(r"[\s_\ufeff-]+", "", name).casefold()


def read_table(source: Source) -> Iterator[Record]:
    """Yield a record for each row of a CSV or TSV file, after finding its delimiter and header."""
    with source.text() as text:
        name, names = source.name, set(map(normalise_name, source.wanted))
        csv.field_size_limit(2**31 - 1)
        sample = list(islice(text, _SAMPLE_LINES))
        if declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0] if sample else ""):
            sample[0] = "\n"
        default = "\t" if suffix_of(name) in (".tsv", ".tab", ".txt") else ","
        delimiter = declared[1] if declared else _detect_delimiter(sample, names, default)
        quoted = delimiter != "\t" or _quotes_pair_up(sample)
        rows = _numbered_rows(name, chain(sample, text), delimiter, quoted)
        title_rows = _header_position(_parse_sample(sample, delimiter), names)
        fix = f"Put quotes round any cell that holds {delimiter!r}."
        yield from _records(name, rows, title_rows, fix, source.note)


def records_of_rows(name: str, rows: Mapping[int, list[str]], source: Source) -> Iterator[Record]:
    """Yield the records of a spreadsheet. `rows` maps row numbers to equally long rows."""
    sample = list(islice(filter(_count_filled, rows.values()), _SAMPLE_LINES))
    title_rows = _header_position(sample, set(map(normalise_name, source.wanted)))
    for record in _records(name, iter(rows.items()), title_rows, "", source.note):
        yield record._replace(unit="row")


def _numbered_rows(
    name: str, lines: Iterator[str], delimiter: str, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Parse `lines`, and yield each row with the number of the line on which it starts."""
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
    name: str, rows: Iterator[tuple[int, list[str]]], title_rows: int, fix: str, note: Note
) -> Iterator[Record]:
    """Yield a record for each row under the header, which comes after `title_rows` rows.

    `fix` is the advice to give if a row has more cells than the header.
    """
    filled = islice(((line, row) for line, row in rows if _count_filled(row)), title_rows, None)
    line, names = next(filled, (0, []))
    header = _header(names, f"{name}, line {line}")
    is_web_of_science = web_of_science.is_export_header(header)
    dspace_fields = dspace.fields_of_header(header)
    if title_rows and header:
        note(
            f"{name}: line {line} was read as the column names, and what is above it as a title. "
            "If that is wrong, give every column a name."
        )
    for line, row in filled:
        if [cell.strip(" \ufeff") for cell in row] == header:  # Joined files repeat the header.
            continue
        if row == ["```"]:  # The end of a Markdown code block that was copied with the table.
            continue
        if _count_filled(row[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(row)} cells under {len(header)} column names. {fix}"
            )
        cells = enumerate(zip(header, row, strict=False), 1)
        values = {column or f"column_{n}": cell for n, (column, cell) in cells if column or cell}
        if is_web_of_science:
            values = web_of_science.with_common_fields(values, values)
        elif dspace_fields:
            values = dspace.with_gathered_fields(values, dspace_fields)
        yield Record(values, name, line, is_bibliographic=is_web_of_science)


def _count_filled(row: Sequence[str]) -> int:
    """Count the cells of `row` that are not blank."""
    return sum(bool(cell.strip(" \t\xa0\x1a\ufeff")) for cell in row)


def _parse_sample(sample: list[str], delimiter: str) -> list[list[str]]:
    """Return the sample's non-empty rows, up to the first that cannot be parsed."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(
            filter(_count_filled, csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
        )
    return rows


def _detect_delimiter(sample: list[str], names: set[str], default: str) -> str:
    """Return the delimiter that `csv.Sniffer` finds in the sample, or else `default`.

    Title rows mislead the sniffer. It is therefore tried from the first line that holds one of the
    wanted column `names` or, if there is no such line, from each line near the top in turn.
    """
    lines = re.split(r"[\r\n]+", _QUOTED_CELL.sub(_unquoted, "".join(sample)))
    lines = [line for line in lines if line.strip(f" {_DELIMITERS}")]
    if named := next(
        (line for line in lines[:_MAX_TITLE_ROWS] if _delimiters_giving_names(line, names)), None
    ):
        naming = _delimiters_giving_names(named, names)
        tries = [(lines[lines.index(named) :], naming), (lines, _DELIMITERS), ([named], naming)]
    else:
        title_rows = range(min(_MAX_TITLE_ROWS, len(lines) // 2 + 1, len(lines) - 1))
        tries = [(lines[top:], _DELIMITERS) for top in title_rows]
    sniffer = csv.Sniffer()
    sniffer.preferred = [default, *_DELIMITERS]
    for rows, choices in (*tries, (lines[:1], _DELIMITERS)):
        # Prose and quotes mislead the sniffer, so each cell's text becomes an x: "x;x,x;x".
        with suppress(csv.Error):
            return sniffer.sniff(
                "\n".join(_CELL_TEXT.sub("x", row) for row in rows), choices
            ).delimiter
    return default


def _delimiters_giving_names(line: str, names: set[str]) -> str:
    """Return the delimiters that split `line` so that some cell is one of `names`."""
    return "".join(d for d in _DELIMITERS if names.intersection(map(normalise_name, line.split(d))))


def _unquoted(cell: re.Match[str]) -> str:
    """Return a quoted cell's text without its quotes, delimiters and line breaks."""
    return "".join(_CELL_TEXT.findall(" ".join(cell[0].split()))).replace('"', "")


def _quotes_pair_up(sample: list[str]) -> bool:
    """Whether the quotes in a TSV sample enclose cells, as a spreadsheet writes them.

    A database's export leaves quotes in its cells as ordinary text, where they need not pair up.
    """
    try:
        list(csv.reader(sample, delimiter="\t", strict=True))
    except csv.Error as error:
        return "end of data" in str(error) and len(sample) == _SAMPLE_LINES
    return True


def _header_position(rows: list[list[str]], names: set[str]) -> int:
    """Return the position of the header among `rows`, which is the number of title rows.

    The header is the row with the most wanted column `names`. A cell of data may equal a wanted
    name, as Idaho's `ID` does, so rows below the first that looks like a header are not candidates.
    """
    top = rows[:_MAX_TITLE_ROWS]
    widths = Counter(map(_width, rows)).most_common()
    table_width = max((width for width, count in widths if count == widths[0][1]), default=0)
    matches = [
        len(names.intersection(map(normalise_name, row)))
        * (_count_filled(row) > 1 or len(names) == 1)
        for row in top
    ]
    full = [n for n, row in enumerate(top) if _width(row) >= table_width]
    first = last = next((n for n, row in enumerate(top) if _may_be_header(row, table_width)), 0)
    # The first row that looks like a header is a title after all if it is far narrower than the
    # table, or if the next full row holds every wanted name and no row above holds any.
    if below := next((n for n in full if n > first), 0):
        is_narrow = (
            all(2 * _count_filled(row) <= table_width for row in top[:below]) and first not in full
        )
        least = min(2, table_width) if first in full else 1
        has_all = matches[below] == len(names) >= least and not any(matches[:below])
        last = below if is_narrow or has_all else first
    if not any(matches[: last + 1]):
        return first
    return max(range(last + 1), key=lambda n: (matches[n], n in full, -n))


def _may_be_header(row: Sequence[str], table_width: int) -> bool:
    """Whether `row` is wide enough to be the header of a table of `table_width` columns.

    A row with two filled cells is usually a title, such as "Exported,2024-03-01". It passes only if
    it lacks just one cell and has no digit or colon.
    """
    are_names = len(row) >= table_width and not re.search(r"[\d:]", "".join(row))
    return _width(row) >= min(table_width, 3) or (
        _count_filled(row) == 2 == table_width - 1 and are_names
    )


def _width(row: Sequence[str]) -> int:
    """Count a row's filled cells, and an empty first cell, which pandas writes over its index."""
    return _count_filled(row) + (
        len(row) > 1 and not _count_filled(row[:1]) and _count_filled(row[1:2])
    )


def _header(row: list[str], location: str) -> list[str]:
    """Return the column names in `row`, trimmed. Two columns with one name are an error."""
    header = [cell.strip(" \t\xa0\ufeff") for cell in row]
    for column, count in Counter(filter(None, header)).items():
        if count > 1:
            raise InputError(
                f"{location}: {count} columns are named '{column}'. Rename all but one."
            )
    return header
