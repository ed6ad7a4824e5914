"""Finds code blocks, stack traces and logs, which are in a text but are not its prose."""

import re
from collections.abc import Iterator

_PREFORMATTED = re.compile(r"<pre\b(?:(?!<pre\b).){0,200000}?</pre\s*>", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"^[ \t>]*+(?:```|~~~)[^`\n]*+$|```[ \t\r]*+$", re.MULTILINE)
_LINE = re.compile("[^\n\u2029]+")
_MACHINE_LINE = re.compile(
    r"""\s*+(?:
    Traceback\ \( | File\ "[^"]*+",\ line\ \d | at\ [\w$.<>/\[\] ]++\(.*(?::\d+|Method|Source)\)
    | at\ \S+:\d+ | Caused\ by:\ \w+\. | \#\d+\s+0x | >>>\  | \$\ [\w./]
    | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d[.,\]]
    | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\]?[:\ ]\S*+(?<=[\]:])
    | \#include\b | import\ [\w.]++(?:\ as\ \w+|;)?\s*$ | from\ [\w.]++\ import\b
    | (?:(?:var|let|const|int|float|double|auto)\ )?[\w.\[\]]++\ ?[-+*]?=\ ?\S
    )""",
    re.VERBOSE,
)
# Prose has few of these: a call, a path, joined names, a brace or an operator.
_SIGN = re.compile(r"\w\((?![a-z]{1,3}\))|\w(?:[_|]|::|->)\w|[/\\][\w.-]++[/\\]|[{}]|[=!]=|\);| = ")
_WORD = re.compile(r"(?<!\S)[^\W\d_]++[,.]?(?!\S)")
_WORDS_A_SIGN = 2


def preformatted(raw: str) -> list[tuple[int, int]]:
    """The HTML `pre` elements of a stored string."""
    return [match.span() for match in _PREFORMATTED.finditer(raw)] if "</" in raw else []


def code_ranges(prose: str) -> Iterator[tuple[int, int]]:
    """Fenced blocks, and the other lines that a program reads or wrote."""
    if "\n" not in prose:
        return
    position = 0
    fences = list(_FENCE.finditer(prose)) if "```" in prose or "~~~" in prose else []
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        yield from _machine_lines(prose, position, opening.start())
        yield opening.start(), closing.end()
        position = closing.end()
    yield from _machine_lines(prose, position, len(prose))


def _machine_lines(prose: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(prose, start, end):
        signs = len(_SIGN.findall(line[0]))
        is_marked = _MACHINE_LINE.match(line[0])
        if signs or is_marked:
            words = len(_WORD.findall(line[0]))
            if words < _WORDS_A_SIGN * signs or (is_marked and words < 25):
                yield line.span()
