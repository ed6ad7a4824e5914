"""Tells the line breaks that end a heading or an item from those that only wrap a sentence."""

import re

# A line that was wrapped to fit a page has between these numbers of characters.
_MIN_WRAPPED_LENGTH = 50
_MAX_WRAPPED_LENGTH = 120
# A line that ends its sentence although it may have no full stop.
_LAST_LINE = re.compile(
    rf"""^[ \t]*+(?:
    \#{{1,6}}[ ].*+\n  # A Markdown heading
    | (?:[-*+\u2022][ ].*+|[A-Z].{{0,{_MIN_WRAPPED_LENGTH}}}|.{{{_MAX_WRAPPED_LENGTH}}}.*+)
        (?<![ ][a-z][a-z])(?<![ ]the)(?<![ ]and)\n(?=[ \t]*+[A-Z])
    | .*+\n(?=[ \t]*+\d{{1,3}}[.)][ ])  # The line before a numbered item
    )""",
    re.VERBOSE | re.MULTILINE,
)


def line_openings(prose: str) -> list[int]:
    """The offsets of the lines that begin a new sentence."""
    return [match.end() for match in _LAST_LINE.finditer(prose)]
