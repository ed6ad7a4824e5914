"""Turns the LaTeX of a BibTeX value into plain letters."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from ucphrase_index._base.errors import InputError

# A word, formula or group in braces cannot be split, and is refused if it is longer than this.
MAX_GROUP_CHARACTERS = 50_000
# A long value is decoded in pieces of about this length.
_PIECE_CHARACTERS = 2000
# A value with none of these characters is plain text already.
_MARKUP = re.compile(r"[\\{}~]|--")
# The tokens that show where LaTeX can be split: at a space outside every group and formula.
_TOKEN = re.compile(
    r"""(?P<opens>\{|\\[(\[]|\\begin\b) | (?P<closes>\}|\\[)\]]|\\end\b)
    | \\(?:[a-zA-Z]+|.)\s*  # A command takes the space after it.
    | (?P<dollars>\$+) | (?P<space>\s+)""",
    re.VERBOSE,
)


def to_plain(latex: str) -> str:
    """Convert LaTeX to plain text. Formulas are kept as they are written.

    Exports do not escape %, &, # or a lone $, so these are escaped first. Otherwise the text after
    a % would be dropped as a comment.
    """
    if _MARKUP.search(latex):
        signs = "%&#" if len(re.findall(r"(?<!\\)\$", latex)) % 2 == 0 else "%&#$"
        escaped = re.sub(rf"(?<!\\)[{signs}]", r"\\\g<0>", latex)
        latex = " ".join(map(_decoded, _pieces(escaped)))
    return " ".join(latex.split())


def _pieces(latex: str) -> Iterator[str]:
    """Split `latex` between words, because pylatexenc takes quadratic time on a long text."""
    start, depth, in_formula = 0, 0, False
    for token in _TOKEN.finditer(latex):
        depth += bool(token["opens"]) - bool(token["closes"])
        in_formula ^= bool(token["dollars"])
        is_between_words = token["space"] and depth <= 0 and not in_formula
        if is_between_words and token.start() - start >= _PIECE_CHARACTERS:
            yield latex[start : token.start()]
            start = token.end()
    yield latex[start:]


@lru_cache(256)
def _decoded(piece: str) -> str:
    if len(piece) > MAX_GROUP_CHARACTERS:
        raise InputError(
            f"a word, a formula or a group in braces has over {MAX_GROUP_CHARACTERS:,} "
            "characters. Remove the inner braces, or shorten the value."
        )
    try:
        return str(_decoder().latex_to_text(piece))
    except RecursionError:
        raise InputError("its braces are nested too deep. Remove the inner ones.") from None


@cache
def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(math_mode="verbatim")
