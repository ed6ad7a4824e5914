"""Tells the line breaks that end a heading or an item from those that only wrap a sentence."""

import re

_WRAPS_BEFORE, _WRAPS_AFTER = 50, 120  # Characters. A wrapped line is between the two.
_LAST_LINE = re.compile(
    rf"""^[ \t]*+(?:
    \#{{1,6}}[ ].*+\n  # A Markdown heading
    | (?:[-*+\u2022][ ].*+|[A-Z].{{0,{_WRAPS_BEFORE}}}|.{{{_WRAPS_AFTER}}}.*+)
        (?<![ ][a-z][a-z])(?<![ ]the)(?<![ ]and)\n(?=[ \t]*+[A-Z])
    | .*+\n(?=[ \t]*+\d{{1,3}}[.)][ ])  # The line before a numbered item
    )""",
    re.VERBOSE | re.MULTILINE,
)


def line_openings(prose: str) -> list[int]:
    """Where a line begins that does not go on from the one before it."""
    return [match.end() for match in _LAST_LINE.finditer(prose)]
