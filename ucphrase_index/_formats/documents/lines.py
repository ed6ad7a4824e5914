"""Joins the glyphs of a PDF's page into lines, and orders the lines of its columns."""

import statistics
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, groupby, pairwise
from typing import NamedTuple, Self

from ucphrase_index._formats.documents.glyphs import UNKNOWN, Glyph, has_gap
from ucphrase_index._formats.documents.superscripts import without_citations

# Two font sizes differ if the larger is more than this multiple of the smaller.
SIZE_TOLERANCE = 1.08
# The other lengths here are in ems, which are multiples of the font's size.
# A wider gap ends a line, since it may be the gutter between two columns.
_MAX_SPACE = 0.9
# A glyph stays in its line if it is raised or lowered by no more than this.
_MAX_SHIFT = 0.7
# A superscript is raised by at least this, and its size is at most this share of the line's.
_MIN_RISE, _MAX_SUPERSCRIPT_SIZE = 0.15, 0.9
# Shorter lines, such as a list's numbers and a table's cells, are no evidence of a column.
_MIN_COLUMN_WIDTH = 8
# A line that reaches this far to both sides of a gutter, as a title does, belongs to no column.
_MAX_OVERHANG = 2
# Each part of a page is divided again, this many times in all, which allows for four columns.
_MAX_DIVISIONS = 3
# A paragraph begins after a step down of more than this multiple of the document's usual one.
_PARAGRAPH_STEP = 1.2
# Even double-spaced lines are no further apart than this.
_MAX_LEADING = 2.6


class Line(NamedTuple):
    """A line of one column. Its place is in points, as a `Glyph`'s is."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


class BodyType(NamedTuple):
    """How a document's ordinary text is set."""

    size: float
    max_step: float  # The most ems from one baseline to the next within a paragraph.

    @classmethod
    def of(cls, pages: Sequence[Sequence[Line]]) -> Self:
        sizes: Counter[float] = Counter()
        for line in chain.from_iterable(pages):
            sizes[round(line.size, 1)] += len(line.text)
        pairs = chain.from_iterable(map(pairwise, pages))
        steps = sorted(step for pair in pairs if (step := _step(*pair)) >= 1)
        # The lower quartile is the step within a paragraph, even if most paragraphs are short.
        usual_step = steps[len(steps) // 4] if steps else 0
        size = max(sizes, key=sizes.__getitem__, default=0)
        return cls(size, min(_PARAGRAPH_STEP * usual_step, _MAX_LEADING))

    def are_apart(self, first: Line, second: Line) -> bool:
        """Whether a gap or a change of size puts two lines in different paragraphs."""
        return differ_in_size(first, second) or abs(_step(first, second)) > self.max_step


def differ_in_size(first: Line, second: Line) -> bool:
    return max(first.size, second.size) > SIZE_TOLERANCE * min(first.size, second.size)


def _step(above: Line, below: Line) -> float:
    return (above.baseline - below.baseline) / below.size


def lines_of_glyphs(glyphs: Sequence[Glyph]) -> list[Line]:
    """Return the lines that `glyphs` make, without raised citation numbers."""
    return [line for line in (_line(_in_logical_order(run)) for run in _runs(glyphs)) if line.text]


def in_reading_order(lines: Sequence[Line], divisions: int = _MAX_DIVISIONS) -> list[Line]:
    """Separate the columns that a file writes row by row.

    Otherwise the file's order is kept. It is nearly always the order of reading, also where boxes
    and figures would mislead a guess from the page's geometry.
    """
    if not divisions or (gutter := _gutter(lines)) is None:
        return list(lines)

    def spans_gutter(line: Line) -> bool:
        return min(gutter - line.left, line.right - gutter) > _MAX_OVERHANG * line.size

    def is_left(line: Line) -> bool:
        return line.left + line.right < 2 * gutter

    ordered: list[Line] = []
    for is_spanning, group in groupby(lines, spans_gutter):
        block = list(group)
        sides = [is_left(line) for line in block if _is_wide(line)]
        switches = sum(first != second for first, second in pairwise(sides))
        rows = min(sides.count(True), sides.count(False))
        if is_spanning or rows < 2 or switches < rows:
            ordered += block
        else:
            ordered += in_reading_order(list(filter(is_left, block)), divisions - 1)
            ordered += in_reading_order(list(filterfalse(is_left, block)), divisions - 1)
    return ordered


def _gutter(lines: Sequence[Line]) -> float | None:
    """Return the position with the most wide lines wholly on each side, if it has two or more."""
    wide = list(filter(_is_wide, lines))
    lefts, rights = sorted(line.left for line in wide), sorted(line.right for line in wide)

    def lines_beside(x: float) -> tuple[int, int]:
        on_left, on_right = bisect_right(rights, x), len(lefts) - bisect_left(lefts, x)
        return min(on_left, on_right), on_left + on_right

    best = max(lefts, key=lines_beside, default=0.0)
    return best if lines_beside(best)[0] >= 2 else None


def _is_wide(line: Line) -> bool:
    return line.right - line.left >= _MIN_COLUMN_WIDTH * line.size


def _runs(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """Split `glyphs` wherever the next one is not beside those before it."""
    run: list[Glyph] = []
    left = right = 0.0
    for glyph in glyphs:
        if run:
            size = max(glyph.size, run[-1].size)
            # Right-to-left scripts and stacked indices make a gap possible on either side.
            gap = max(glyph.left - right, left - glyph.right)
            if (
                gap > _MAX_SPACE * size
                or abs(glyph.baseline - run[-1].baseline) > _MAX_SHIFT * size
            ):
                yield run
                run = []
        if run:
            left, right = min(left, glyph.left), max(right, glyph.right)
        else:
            left, right = glyph.left, glyph.right
        run.append(glyph)
    if run:
        yield run


def _in_logical_order(run: list[Glyph]) -> list[Glyph]:
    """Order a line with Arabic or Hebrew as it is read, which PDFium often does not."""
    classes = {id(glyph): unicodedata.bidirectional(glyph.text[0]) for glyph in run}
    counts = Counter(classes.values())
    if not (right_to_left := counts["R"] + counts["AL"]):
        return run
    is_backwards = right_to_left > counts["L"]
    opposed = ("L", "EN", "AN") if is_backwards else ("R", "AL")
    placed = sorted(run, key=lambda glyph: glyph.left, reverse=is_backwards)
    ordered: list[Glyph] = []
    gaps = [False, *(has_gap(*pair) for pair in pairwise(placed))]
    for is_opposed, group in groupby(placed, lambda glyph: classes[id(glyph)] in opposed):
        start, glyphs = len(ordered), list(group)
        first, *inner = gaps[start : start + len(glyphs)]
        step = -1 if is_opposed else 1
        for glyph, gap in zip(glyphs[::step], [first, *inner[::step]], strict=True):
            glyph.follows_space = gap
            ordered.append(glyph)
    return ordered


def _line(run: Sequence[Glyph]) -> Line:
    # Letters set the size, because a short line may have more raised digits than letters.
    letters = [glyph for glyph in run if glyph.text[0].isalpha()] or run
    size = statistics.median_high(glyph.size for glyph in letters)
    baseline = statistics.median_low(glyph.baseline for glyph in letters if glyph.size == size)

    def is_raised(glyph: Glyph) -> bool:
        is_small = glyph.size <= _MAX_SUPERSCRIPT_SIZE * size
        return is_small and glyph.baseline - baseline >= _MIN_RISE * size

    pieces = [(raised, _spelt(list(group))) for raised, group in groupby(run, is_raised)]
    # PDFium gives a character beyond U+FFFF as two surrogates, which this joins.
    text = without_citations(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    left, right = min(glyph.left for glyph in run), max(glyph.right for glyph in run)
    return Line(" ".join(text.split()), left, right, baseline, size)


def _spelt(glyphs: Sequence[Glyph]) -> str:
    return "".join(" " * glyph.follows_space + glyph.text for glyph in glyphs).replace(UNKNOWN, " ")
