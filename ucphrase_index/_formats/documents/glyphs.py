"""Gets the characters of a PDF's page from PDFium, and puts loose accents on their letters."""

import ctypes
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

# The text of a glyph whose font does not say which character it is.
UNKNOWN = "\ufffd"
# Bitmap fonts state a size near 1 point, whatever their size on the page. They get the usual one.
_MIN_SIZE, _USUAL_SIZE = 3.0, 10.0
# TeX's bitmap fonts name no characters. These are their dashes and ligatures, in OT1 and T1.
_TEX_CHARACTERS = {0x15: "–", 0x16: "—"} | {
    first + offset: letters
    for first in (0x0B, 0x1B)
    for offset, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}
# PDFium gives this code to a hyphen at the end of a line.
_LINE_END_HYPHEN = 2
# PDFium may list a capital's accent at the end of the line, up to this many glyphs away from it.
_ACCENT_REACH = 120
# A narrower gap than this share of the font's size is no space.
_MIN_SPACE = 0.125
# The combining form of each accent that can be set as a glyph of its own.
_COMBINING = {accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "¨´¯¸˘˙˚˛˜˝"} | {
    "`": "\u0300",
    "ˋ": "\u0300",
    "ˊ": "\u0301",
    "^": "\u0302",
    "ˆ": "\u0302",
    "~": "\u0303",
    "ˇ": "\u030c",
}


@dataclass(slots=True)
class Glyph:
    """One character. Its place is in points, on the page turned so that its text is upright."""

    text: str
    left: float
    right: float
    baseline: float  # This grows towards the top of the page.
    size: float
    follows_space: bool
    is_doubtful: bool  # Whether `text` may be another character than the one on the page.


def glyphs_by_direction(text_page: Any) -> dict[int, list[Glyph]]:
    """Return a page's glyphs in the file's order, by the quarter turns that their text runs in."""
    found: dict[int, list[Glyph]] = defaultdict(list)
    for turns, glyph in _glyphs(text_page):
        found[turns].append(glyph)
    if _is_vertical_writing(found.get(0, ())):
        for glyph in found.pop(0):
            top, middle = glyph.baseline, (glyph.left + glyph.right) / 2
            glyph.left, glyph.right, glyph.baseline = -top, glyph.size - top, middle
            glyph.follows_space = False
            found[3].append(glyph)
    return {turns: _respaced(_with_accents_joined(glyphs)) for turns, glyphs in found.items()}


def upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """Return where a point lies once text that runs at `turns` quarter turns is made upright."""
    return ((x, y), (y, -x), (-x, -y), (-y, x))[turns] if turns else (x, y)


def has_gap(first: Glyph, second: Glyph) -> bool:
    """Whether two glyphs are a space apart, whichever of them is on the left."""
    return max(second.left - first.right, first.left - second.right) > _MIN_SPACE * second.size


def _glyphs(text_page: Any) -> Iterator[tuple[int, Glyph]]:
    from pypdfium2 import raw

    handle, spaces = text_page.raw, ""
    previous: Glyph | None = None
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for index in range(text_page.count_chars()):
        is_mapped = raw.FPDFText_HasUnicodeMapError(handle, index) != 1
        text = _text(raw.FPDFText_GetUnicode(handle, index), is_mapped)
        if text.isspace():
            spaces += text
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        size = raw.FPDFText_GetFontSize(handle, index)
        turns = round(math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)) % 4
        # The area over the width gives the height, however much the font is slanted.
        area = matrix.a * matrix.d - matrix.b * matrix.c
        size = abs(size * area / (math.hypot(matrix.a, matrix.b) or 1))
        left, baseline = upright(x.value, y.value, turns)
        right = max(upright(box.left, box.top, turns)[0], upright(box.right, box.bottom, turns)[0])
        size = size if size >= _MIN_SIZE else _USUAL_SIZE
        # A font that names no characters may still number them as ASCII does, as TeX's do. Most
        # of its text is then in lower case.
        is_doubtful = text == UNKNOWN or not (is_mapped or text.islower())
        glyph = Glyph(text, left, right, baseline, size, bool(spaces), is_doubtful)
        if previous and spaces == "\r\n":  # PDFium also sees line breaks inside words.
            glyph.follows_space = has_gap(previous, glyph)
        yield turns, glyph
        previous, spaces = glyph, ""


def _text(code: int, is_mapped: bool) -> str:
    """Return the text for a glyph's code, which is the font's own unless it `is_mapped`."""
    if not is_mapped and code in _TEX_CHARACTERS:
        return _TEX_CHARACTERS[code]
    if is_mapped and code == _LINE_END_HYPHEN:
        return "-"
    text = chr(code) if code <= 0x10FFFF else UNKNOWN
    if "\ufb00" <= text <= "\ufb06" or "\u2f00" <= text <= "\u2fd5":
        # Ligatures, and the radicals that some fonts give in place of Chinese characters.
        return unicodedata.normalize("NFKC", text)
    is_printed = text.isspace() or unicodedata.category(text) not in ("Cc", "Co", "Cn")
    return text if is_printed else UNKNOWN


def _is_vertical_writing(glyphs: Sequence[Glyph]) -> bool:
    """Whether most glyphs are Chinese or Japanese, and stand just under the one before."""
    stacked = sum(
        abs(below.left - above.left) < above.size / 2 < above.baseline - below.baseline
        and unicodedata.east_asian_width(below.text[0]) == "W"
        for above, below in pairwise(glyphs)
    )
    return stacked > len(glyphs) / 2


def _with_accents_joined(glyphs: list[Glyph]) -> list[Glyph]:
    """Join each accent to the letter that it is printed over or under, as in TeX's "¨a"."""
    for index, accent in enumerate(glyphs):
        if accent.text not in _COMBINING:
            continue
        middle = (accent.left + accent.right) / 2
        letters = [
            glyph
            for glyph in glyphs[max(0, index - _ACCENT_REACH) : index + _ACCENT_REACH]
            if glyph.left < middle < glyph.right
            and abs(glyph.baseline - accent.baseline) < glyph.size / 2
            and glyph.text[:1].isalpha()
            and glyph.text not in _COMBINING
        ]
        if letters:
            letter = min(letters, key=lambda glyph: abs((glyph.left + glyph.right) / 2 - middle))
            dotted = letter.text.replace("ı", "i").replace("ȷ", "j")
            letter.text, accent.text = dotted + _COMBINING[accent.text], ""
    return glyphs


def _respaced(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Drop joined accents, and measure anew the spaces that PDFium often gets wrong.

    Those are the spaces after an accent, and at a change of size, as on each side of a subscript.
    """
    kept: list[Glyph] = []
    for index, glyph in enumerate(glyphs):
        if not glyph.text:
            continue
        if kept and (
            not glyphs[index - 1].text or (glyph.follows_space and glyph.size != kept[-1].size)
        ):
            glyph.follows_space = has_gap(kept[-1], glyph)
        kept.append(glyph)
    return kept
