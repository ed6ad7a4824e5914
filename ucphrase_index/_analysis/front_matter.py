"""Finds the front matter of a Markdown file, and the parts of it that only set up the page."""

import re
from collections.abc import Iterator

# The settings at the top of a Markdown file, in YAML or TOML.
_FRONT_MATTER = re.compile(
    r"""\A\s*+(---|\+\+\+)[ \t]*+\r?\n
    (?:(?:[\w."'-]++\ ?[:=]|[ \t\#\[\]]|-\ |(?=\r?\n)).*+\n){1,300}?  # Settings, lists, comments
    (?:\1|\.\.\.)[ \t]*+\r?$""",
    re.MULTILINE | re.VERBOSE,
)
# A setting whose value describes the document. The value may go on over indented lines.
_DESCRIBING_SETTING = re.compile(
    r"^(?i:(?:sub)?title|description|summary|abstract|excerpt|tags|keywords) ?[:=]"
    r"((?:.*+(?:\n(?=[ \t]|- ))?)*+)",
    re.MULTILINE,
)


def front_matter_end(prose: str) -> int:
    """Where the text itself begins."""
    return block.end() if (block := _FRONT_MATTER.match(prose)) else 0


def setting_ranges(prose: str) -> Iterator[tuple[int, int]]:
    """The front matter, except for the values that describe the document."""
    if end := front_matter_end(prose):
        start = 0
        for setting in _DESCRIBING_SETTING.finditer(prose, 0, end):
            yield start, setting.start(1)
            start = setting.end(1)
        yield start, end
