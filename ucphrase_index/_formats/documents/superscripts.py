"""Tells the raised numbers of citations and footnotes from exponents, charges and isotopes."""

from collections.abc import Sequence

import regex

# Only this many characters on each side of a superscript decide what it is.
_CONTEXT_CHARACTERS = 8
# Numbers or footnote signs, alone or in a list, such as "3,5-7", "[12]" and "*".
_NOTE_MARK = regex.compile(r"[\[(]?[\d*∗†‡§¶][\d*∗†‡§¶,;\s\p{Dash})\]\[(]*")
# The end of a text that ends in a unit, an element or a variable: "m", "km", "Ca", "χ".
_ENDS_IN_SYMBOL = regex.compile(r"(?<![\p{Latin}\p{Cyrillic}\p{Greek}])[\p{Lu}\p{Ll}]\p{Ll}?$")
# The end of a text that ends in a small number, which may be the base of a power.
_ENDS_IN_BASE = regex.compile(r"(?<![\p{Lu}\p{Ll}\d.,])(?:\d|10)$")
# The start of a text that begins with an element, such as the "C" of carbon-14.
_STARTS_WITH_ELEMENT = regex.compile(r"[A-Z][a-z]?\b")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def without_citations(pieces: Sequence[tuple[bool, str]]) -> str:
    """Join the pieces of a line, each given as whether it is raised and its text."""
    texts = ["", *(text for _, text in pieces), ""]
    for index, (is_raised, text) in enumerate(pieces, 1):
        if is_raised and (mark := text.strip()):
            start, _, end = text.partition(mark)
            before = (texts[index - 1] + start)[-_CONTEXT_CHARACTERS:]
            after = (end + texts[index + 1])[:_CONTEXT_CHARACTERS]
            texts[index] = start + _superscript_text(before, mark, after) + end
    return "".join(texts)


def _superscript_text(before: str, raised: str, after: str) -> str:
    """Return what to write for the `raised` text that stands between `before` and `after`.

    A citation gives "". The digit of a unit is kept as it is, so square metres are "m2". The
    exponent of a number stays raised, since "103" is not a thousand.
    """
    if _ENDS_IN_BASE.search(before) and regex.fullmatch(r"\p{Dash}?\d+", raised):
        return raised.translate(_RAISED)
    if not _NOTE_MARK.fullmatch(raised):
        return raised
    is_power = raised in ("2", "3", "4") and _ENDS_IN_SYMBOL.search(before)
    is_charge = regex.fullmatch(r"\d\p{Dash}", raised)
    is_isotope = raised.isdigit() and not before[-1:].strip(" (")
    is_initial = not before and "." in after[:3]  # A note may begin with a name: "5G. Holt".
    is_isotope &= not is_initial
    if is_power or is_charge or (is_isotope and _STARTS_WITH_ELEMENT.match(after)):
        return raised
    # With no space on either side of the citation, two words or sentences would run together.
    return " " if before[-1:].strip() and regex.match(r"[\p{Lu}\p{Ll}]", after + " ") else ""
