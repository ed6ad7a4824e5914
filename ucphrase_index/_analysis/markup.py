"""Removes HTML, LaTeX and invisible characters, keeping a map back to the stored string."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.segmenting import LETTERS as CJK
from ucphrase_index._base.arrays import Ints

PARAGRAPH = "\u2029"  # Replaces a block-level tag, and ends a sentence.
OPAQUE = "\ufffc"  # Stands for a URL, a handle or a formula. No phrase includes or crosses it.

_INLINE_TAGS = frozenset(
    "a abbr b big bold cite code em font i inf italic mark s sc small span strong sub sup tt u "
    "underline wbr".split()
)
_TEX_STYLES = "emph|underline|mbox|text(?:bf|it|sc|tt|rm|sf|sl)?"
_TEX_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303"}
_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufe00-\ufe0f\u00ae\u2122"
# What ends a line inside a word. OCR writes a not sign, or the double hyphen of black letter.
_LINE_HYPHENS = "\\-\u2010\u2011\u00ad\u00ac\u2e17"
# The gap between two Chinese or Japanese letters that each stand alone, as OCR writes them.
_LETTER_GAP = rf"(?<=[{CJK}])(?<![{CJK}]{{2}})(?:[ \u3000]|[ ]?\r?\n)(?=[{CJK}](?![{CJK}]))"
# A user's name on a social network, but not a package such as "@babel/core".
_HANDLE = r"(?<![\w@])@[^\W\d]\w{0,60}+(?:[.@]\w{1,60}+){0,6}+(?!/)"

# Every repetition in this pattern is bounded or cannot restart, so hostile text takes linear time.
# The lookahead on its first line only saves time, by skipping places where no markup can begin.
_MARKUP = re.compile(
    rf"""
    (?=[<\]&$\\({{@{_LINE_HYPHENS}{_INVISIBLE}]
        |(?<![\w.+-])[\w.+-]{{1,64}}+@|\b(?:[hfwd](?:tt|tp|ww|oi)|[RM]T))(?:
    (?P<hidden><!--(?:(?!<!--).){{0,20000}}?-->
        |<(?P<raw>script|style)\b(?:(?!<(?:script|style)).){{0,200000}}?</(?P=raw)\s*>)
    |</?(?:[A-Za-z]{{1,20}}:)?(?P<tag>[A-Za-z][A-Za-z0-9-]{{0,30}})
        (?:\s+[\w:.-]{{1,60}}\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)
            (?:\s+[\w-]{{1,30}}(?=[\s>]))*+)*+\s*/?>
    |(?P<declaration><[?!][A-Za-z][^<>]{{0,300}}>|<!\[CDATA\[|\]\]>)
    |(?P<entity>&(?:amp;)?(?:[A-Za-z][A-Za-z0-9]{{1,30}}|\#[0-9]{{1,7}}|\#[xX][0-9A-Fa-f]{{1,6}});)
    |(?P<addressee>(?:\b[RM]T:?\ |(?<![^\n])){_HANDLE}(?:,?\ {_HANDLE}){{0,50}}+:?)
    |(?P<opaque>\b(?:(?:https?|ftp)://|www\.|doi:)[^\s<>"]*[^\s<>".,;:!?)\]}}]
        |(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}})+
        |{_HANDLE}
        |\$\$[^$]{{1,2000}}\$\$
        |\$(?![\s$]|\d[\d.,]*[\s.,;kKmMbB])[^$\n]{{1,300}}(?<!\s)\$(?!\d)
        |\\\((?:[^\\]|\\[^()]){{1,500}}\\\)|\\\[(?:[^\\]|\\[^\[\]]){{1,2000}}\\\]
        |\(cid:\d+\))
    |\\(?:{_TEX_STYLES})\{{(?P<styled>[^{{}}]{{0,300}})\}}
    |\{{\\(?:em|bf|it|sc|tt)\s(?P<grouped>[^{{}}]{{0,300}})\}}
    |(?P<brace>\{{)?\\(?P<accent>['`^"~])(?:\{{(?P<braced>[A-Za-z])\}}|(?P<bare>[A-Za-z]))
        (?(brace)\}})
    |(?P<command>\\[A-Za-z]{{2,30}}\*?(?:\[[^\[\]]{{0,100}}\])?(?:\{{[^{{}}]{{0,300}}\}})*)
    |(?<=[^\W\d_])(?P<wrap>[{_LINE_HYPHENS}][ \t]{{0,3}}\r?\n[ \t]{{0,20}})(?=[^\W\d_])
    |(?<=[^\W\d_]{{2}})(?:(?P<joined>\u00ac\ )|(?P<hyphen>\u2e17))(?=[^\W\d_]{{2}})
    |(?P<invisible>[{_INVISIBLE}]+))
    """,
    re.VERBOSE | re.DOTALL,
)
# The ">" marks of quoted mail, but not the Python prompt ">>> ".
_QUOTE_MARKS = r"(?<![^\n])(?!>>>\ )(?:>[ ]?)++"
_HAS_LETTER_GAP = re.compile(f"[{CJK}] [{CJK}] [{CJK}]|[{CJK}]\u3000[{CJK}]\u3000[{CJK}]").search
# A string with none of these, and no invisible character, has no markup.
_MARKUP_MARKERS = (
    "<",
    "&",
    "$",
    "\\",
    "@",
    "://",
    "www.",
    "doi:",
    "(cid:",
    "\n",
    "\u00ac",
    "\u2e17",
)
_INVISIBLE_CHARACTER = re.compile(f"[{_INVISIBLE}]")
_LAST_WORD = re.compile(r"[^\W\d_]+\Z")
_FIRST_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True, slots=True)
class Prose:
    """Readable text, with each character's start and end in the stored string.

    The offsets are None if the text is the stored string, unchanged.
    """

    text: str
    starts: Ints | None = None
    ends: Ints | None = None


def to_prose(raw: str, lexicon: Lexicon) -> Prose:
    """Remove the markup from `raw`, and join the words that are hyphenated across lines."""
    is_spaced_out = not raw.isascii() and bool(_HAS_LETTER_GAP(raw))
    if not (is_spaced_out or any(map(raw.__contains__, _MARKUP_MARKERS))) and (
        raw.isascii() or not _INVISIBLE_CHARACTER.search(raw)
    ):
        return Prose(raw)
    parts: list[str] = []
    # For each piece of the prose: its start in `raw`, its length, and how many characters of `raw`
    # each of its characters stands for.
    pieces: list[tuple[int, int, int]] = []
    position = 0
    is_quoted = lexicon.analyser.reads_layout and "\n>" in raw
    for match in _pattern(is_quoted, is_spaced_out).finditer(raw):
        parts.append(raw[position : match.start()])
        pieces.append((position, match.start() - position, 1))
        if match.lastgroup in ("styled", "grouped"):
            text = match[match.lastgroup]
            pieces.append((match.start(match.lastgroup), len(text), 1))
        else:
            text = _replacement(match, lexicon.compounds)[:1]
            pieces.append((match.start(), len(text), match.end() - match.start()))
        parts.append(text)
        position = match.end()
    if not pieces:
        return Prose(raw)
    parts.append(raw[position:])
    pieces.append((position, len(raw) - position, 1))
    origins, lengths, widths = np.array(pieces, np.int32).T
    starts = np.repeat(origins - (np.cumsum(lengths, dtype=np.int32) - lengths), lengths)
    starts += np.arange(len(starts), dtype=np.int32)
    return Prose("".join(parts), starts, starts + np.repeat(widths, lengths))


@cache
def _pattern(is_quoted: bool, is_spaced_out: bool) -> re.Pattern[str]:
    """The markup's pattern, with the two additions that would slow it down for other text."""
    dropped = [_QUOTE_MARKS] * is_quoted + [_LETTER_GAP] * is_spaced_out
    if not dropped:
        return _MARKUP
    return re.compile(f"(?P<dropped>{'|'.join(dropped)})|{_MARKUP.pattern}", _MARKUP.flags)


def _replacement(match: re.Match[str], compounds: frozenset[str]) -> str:
    """The character, if any, that takes the place of a piece of markup."""
    if match["tag"]:
        return "" if match["tag"].lower() in _INLINE_TAGS else PARAGRAPH
    if match["hidden"] or match["declaration"] or match["addressee"]:
        return PARAGRAPH
    if match["entity"]:
        character = html.unescape(html.unescape(match[0]))
        return _INVISIBLE_CHARACTER.sub("", character) if len(character) == 1 else OPAQUE
    if match["accent"]:
        letter = match["braced"] or match["bare"]
        return unicodedata.normalize("NFC", letter + _TEX_ACCENTS[match["accent"]])
    if match["hyphen"]:
        return "-"
    if match["wrap"]:
        return "-" if _keeps_hyphen(match, compounds) else ""
    return "" if match.lastgroup in ("invisible", "dropped", "joined") else OPAQUE


def _keeps_hyphen(match: re.Match[str], compounds: frozenset[str]) -> bool:
    """Whether a hyphen at a line's end belongs to the word, as in "Navier-Stokes"."""
    before = _LAST_WORD.search(match.string[max(0, match.start() - 30) : match.start()])
    after = _FIRST_WORD.match(match.string[match.end() : match.end() + 30])
    if match[0][0] == "\u00ad" or not before or not after:
        return False
    if before[0].isupper() != after[0].isupper() or after[0].istitle():
        return True
    return f"{before[0]}-{after[0]}".lower() in compounds
