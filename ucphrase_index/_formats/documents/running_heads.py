"""Finds a PDF's running heads and feet, by comparing the top and bottom rows of its pages."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ucphrase_index._formats.documents.lines import SIZE_TOLERANCE, BodyType, Line

# A head or a foot has at most this many rows, and they lie in this outer share of the page.
_MAX_ROWS, _MARGIN_SHARE = 5, 0.25
# A head that does not repeat stands at least this many ems above the body's first line.
_MIN_HEAD_RISE = 1.5
# A head comes again within a few pages. Like lines that are further apart are a coincidence.
_NEARBY_PAGES = (-4, -3, -2, -1, 1, 2, 3, 4)
# An Arabic number, or a Roman one below 400.
_NUMBER = re.compile(r"\d+|\b(?=[ivxlc])c{0,3}(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})\b(?<=\w)")
# A number at the start or the end of a line, where a page's number stands.
_OUTER_NUMBER = re.compile(r"^\d{1,5}(?!\S)|(?<!\S)\d{1,5}$")


class Page(NamedTuple):
    """A page's lines that run in one direction, such as its body or a stamp along its side."""

    number: int
    turns: int  # The direction of the text, in quarter turns.
    lines: list[Line]
    bottom: float
    top: float


@dataclass
class _Row:
    """Lines that stand side by side near the top or the bottom of a page."""

    page: Page
    is_at_top: bool
    lines: list[Line]
    is_set_apart: bool  # Whether a gap or another size parts it from the next row inwards.
    is_running: bool = False

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines)


def without_running_heads(pages: Sequence[Page], body: BodyType) -> list[list[Line]]:
    """Return the lines of each page, less its head and its foot."""
    margins = [_margin_rows(page, at_top, body) for page in pages for at_top in (True, False)]
    rows = [row for margin in margins for row in margin]
    _mark_repeated(rows, body.size)
    _mark_above_body(rows, pages, body.size)
    _mark_by_position(rows)
    dropped: set[int] = set()
    for margin in margins:
        block: list[_Row] = []
        for row in margin:
            block.append(row)
            if row.is_set_apart:
                # A line that runs on into the body is part of it, even if it repeats.
                if not all(member.is_running for member in block):
                    break
                dropped.update(id(line) for member in block for line in member.lines)
    kept = [[line for line in page.lines if id(line) not in dropped] for page in pages]
    # If nothing else is left, the pages are copies of one short text.
    return kept if any(kept) else [page.lines for page in pages]


def _margin_rows(page: Page, is_at_top: bool, body: BodyType) -> list[_Row]:
    """Return the rows in one margin of a page, from the edge inwards."""
    edge = page.top if is_at_top else page.bottom
    rows: list[list[Line]] = []
    for line in sorted(page.lines, key=lambda line: line.baseline, reverse=is_at_top):
        if not rows or abs(line.baseline - rows[-1][0].baseline) > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    return [
        _Row(page, is_at_top, row, not inner or body.are_apart(row[0], inner[0]))
        for row, inner in zip(rows[:_MAX_ROWS], [*rows[1:], []], strict=False)
        if abs(row[0].baseline - edge) <= _MARGIN_SHARE * (page.top - page.bottom)
    ]


def _mark_repeated(rows: Sequence[_Row], body_size: float) -> None:
    """Mark the rows that have their words, or a page number in sequence, on another page too."""
    groups: dict[Hashable, list[_Row]] = defaultdict(list)
    for row in rows:
        for key in _keys(row, body_size):
            groups[row.page.turns, row.is_at_top, key].append(row)
    for group in groups.values():
        # Words that repeat within one page, as in the rows of a table, are no head.
        counts = Counter(row.page.number for row in group)
        pages = {page for page, count in counts.items() if count == 1}
        repeats = [
            row
            for row in group
            if row.page.number in pages
            and any(row.page.number + step in pages for step in _NEARBY_PAGES)
        ]
        if repeats:
            size = statistics.median_low(row.size for row in repeats)
            for row in repeats:
                # A title stays, although the heads of later pages repeat it in smaller type.
                row.is_running |= row.size <= SIZE_TOLERANCE * max(size, body_size)


def _keys(row: _Row, body_size: float) -> Iterator[Hashable]:
    """Yield what a running head has in common with those of other pages."""
    lines = sorted(row.lines, key=lambda line: line.left)
    text = " ".join(line.text for line in lines)
    # Odd and even pages may have the same parts in the opposite order.
    yield frozenset(re.findall(r"[^\W\d]+", _NUMBER.sub(" ", text.casefold())))
    if row.size <= SIZE_TOLERANCE * body_size and row.is_set_apart:
        for number in _OUTER_NUMBER.findall(text):
            yield int(number) - row.page.number, _height(row)


def _mark_above_body(rows: Sequence[_Row], pages: Sequence[Page], body_size: float) -> None:
    """Mark small print that stands higher than the body does on any page of that shape."""
    tops: dict[Hashable, list[float]] = defaultdict(list)
    for page in pages:
        baselines = [line.baseline for line in page.lines if SIZE_TOLERANCE * line.size > body_size]
        if baselines:
            tops[page.turns, page.top].append(max(baselines))
    highest = {shape: max(found) for shape, found in tops.items() if len(found) > 1}
    for row in rows:
        top = highest.get((row.page.turns, row.page.top), row.page.top)
        row.is_running |= row.lines[0].baseline > top + _MIN_HEAD_RISE * body_size


def _mark_by_position(rows: Sequence[_Row]) -> None:
    """Mark a row that stands where most pages have a running head, in the same size.

    This finds a head that a short document has only once, such as that of page 3 of 4.
    """
    groups: dict[Hashable, list[_Row]] = defaultdict(list)
    for row in rows:
        groups[row.page.turns, row.is_at_top, _height(row), round(row.size)].append(row)
    for group in groups.values():
        if 2 * sum(row.is_running for row in group) > len(group):
            for row in group:
                row.is_running = True


def _height(row: _Row) -> int:
    return round(row.lines[0].baseline)
