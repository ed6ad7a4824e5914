"""Finds code blocks, stack traces and logs, which are in a text but are not its prose."""

import re
from collections.abc import Iterator

from ucphrase_index._analysis.front_matter import front_matter_end

_PREFORMATTED = re.compile(r"<pre\b(?:(?!<pre\b).){0,200000}?</pre\s*>", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"^[ \t>]*+(?:```|~~~)[^`\n]*+$|```[ \t\r]*+$", re.MULTILINE)
_LINE = re.compile("[^\n\u2029]+")
# The start of a stack frame, a prompt, a log entry, an import or an assignment.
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
# Syntax that prose rarely has: a function call, a path, joined names, a brace or an operator.
_CODE_SYMBOL = re.compile(
    r"\w\((?![a-z]{1,3}\))|\w(?:[_|]|::|->)\w|[/\\][\w.-]++[/\\]|[{}]|[=!]=|\);| = "
)
_WORD = re.compile(r"(?<!\S)[^\W\d_]++[,.]?(?!\S)")
_MIN_WORDS_PER_SYMBOL = 2  # A line with fewer plain words for each code symbol is code.
_MIN_PROSE_WORDS = 25  # A line with this many plain words is prose, even if it starts like code.


def preformatted(raw: str) -> list[tuple[int, int]]:
    """The start and end of each HTML `pre` element in a stored string."""
    return [match.span() for match in _PREFORMATTED.finditer(raw)] if "</" in raw else []


def code_ranges(prose: str) -> Iterator[tuple[int, int]]:
    """The start and end of each fenced block, and of each other line of code or program output."""
    if "\n" not in prose:
        return
    position = front_matter_end(prose)
    fences = list(_FENCE.finditer(prose, position)) if "```" in prose or "~~~" in prose else []
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        yield from _machine_lines(prose, position, opening.start())
        yield opening.start(), closing.end()
        position = closing.end()
    yield from _machine_lines(prose, position, len(prose))


def _machine_lines(prose: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(prose, start, end):
        symbols = len(_CODE_SYMBOL.findall(line[0]))
        starts_like_code = _MACHINE_LINE.match(line[0])
        if symbols or starts_like_code:
            words = len(_WORD.findall(line[0]))
            if words < _MIN_WORDS_PER_SYMBOL * symbols or (
                starts_like_code and words < _MIN_PROSE_WORDS
            ):
                yield line.span()
