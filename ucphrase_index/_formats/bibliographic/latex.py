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
# The arguments of these macros are keys, files and settings, and no part of the text.
_SETTING_MACRO = re.compile(
    r"(?i)cite\w*|\w*ref|label|[hv]phantom|color|selectlanguage|includegraphics"
    r"|input|include|(?:re)?newcommand|providecommand|set(?:counter|length)"
)
# These macros hold what is not printed in their place: a key to sort by, or a label.
_UNPRINTED_MACROS = ("noopsort", "noop", "sortnoop", "SortNoop", "index", "label")
# The first argument of each of these macros is an address or a language, and the second is text.
_TWO_PART_MACROS = ("href", "foreignlanguage", "textcolor", "texorpdfstring")
# The argument of each of these macros is not LaTeX, so a ~ or -- in it is kept.
_VERBATIM_MACROS = ("url", "path", "nolinkurl", "doi")
# Macros that stand for a sign, and that pylatexenc does not know.
_SIGNS = {"slash": "/", "textless": "<", "textgreater": ">", "textunderscore": "_", "textbar": "|"}
# Macros that switch the font or steer TeX. They have no text, although pylatexenc lacks them.
_SWITCH = re.compile(
    r"(?i)em|it|bf|sc|sf|sl|tt|rm|\w+(?:shape|series|family|size|font|break|skip|indent)|tiny|small"
    r"|large|huge|relax|protect|xspace|par|ignorespaces|centering|\W"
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
    except (LookupError, ValueError, TypeError, AttributeError):
        # pylatexenc fails on some unfinished commands, such as a \begin{array} with no rows.
        return re.sub(r"\\(?:begin|end)\{\w*\}|\\[a-zA-Z]*|[{}]", "", piece)


@cache
def _decoder() -> Any:
    from pylatexenc import latex2text, latexwalker, macrospec

    grammar = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, "[{{") for name in _TWO_PART_MACROS]
    macros += [macrospec.MacroSpec(name, "{") for name in (*_VERBATIM_MACROS, *_UNPRINTED_MACROS)]
    grammar.add_context_category("bibtex", macros=macros, prepend=True)

    class Decoder(latex2text.LatexNodes2Text):  # type: ignore[misc]
        def latex_to_text(self, latex: str) -> Any:
            return super().latex_to_text(latex, latex_context=grammar)

        def macro_node_to_text(self, node: Any) -> Any:
            text = _macro_text(self, node)
            return super().macro_node_to_text(node) if text is None else text

    return Decoder(math_mode="verbatim")


def _macro_text(decoder: Any, node: Any) -> str | None:
    """Return a macro's text where pylatexenc would lose it or fail, and otherwise None."""
    name, rule = node.macroname, decoder.latex_context.get_macro_spec(node.macroname)
    parsed = getattr(node.nodeargd, "argnlist", None) or ()
    arguments = [argument for argument in parsed if argument is not None]
    if name == "verb":
        return str(getattr(node.nodeargd, "verbatim_text", ""))
    if name in _VERBATIM_MACROS:
        return re.sub(r"[\\{}]", "", "".join(argument.latex_verbatim() for argument in arguments))
    if name in _TWO_PART_MACROS:
        return str(decoder.nodelist_to_text(arguments[-1:]))
    if name in _UNPRINTED_MACROS or _SETTING_MACRO.fullmatch(name):
        return ""
    # The arguments are None if the value ends before them.
    if rule and node.nodeargd is not None and name not in ("title", "author", "date"):
        return None
    if arguments:
        return str(decoder.nodelist_to_text(arguments))
    # The braces after an unknown macro are read as ordinary text. With no text in braces after it,
    # the macro most likely prints its name, as \LaTeX does.
    end = node.pos + node.len
    has_argument = re.match(r"\{[^}]|\[", node.parsing_state.s[end : end + 2])
    if name in _SIGNS or not (has_argument or _SWITCH.fullmatch(name)):
        return f"{_SIGNS.get(name, name)}{node.macro_post_space * (name not in _SIGNS)}"
    return ""
