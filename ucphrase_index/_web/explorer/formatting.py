"""Tells the tags that format a text from those that it quotes, as a bug report quotes `<div>`."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

_BLOCKS = "p|br|li|ul|ol|sec|title|list|list-item"
_STYLES = "i|b|u|em|strong|sub|sup|inf|sc|scp|small|italic|bold"
# These tags format only a text that begins with a tag, and so is HTML or JATS throughout.
_PAGE_BLOCKS = "div|h[1-6]|blockquote|tr"
_PAGE_INLINE = "span|a|font|code|tt|pre|td|th|table"
_TAG = re.compile(
    rf"(?i)<(?P<closes>/?)(?P<name>(?:jats:)?(?:(?P<block>{_BLOCKS}|{_PAGE_BLOCKS})|{_STYLES}"
    rf"|{_PAGE_INLINE})|(?:jats|mml):[\w-]+)"
    r"""(?P<attributes>(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*)\s*(?P<empty>/?)>"""
)
_IS_PAGE_TAG = re.compile(f"{_PAGE_BLOCKS}|{_PAGE_INLINE}").fullmatch
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_STARTS_WITH_TAG = re.compile(r"\s*<[!?A-Za-z]").match
# Markdown's code, in which tags and entities are text.
_CODE = re.compile(r"```(?:(?!```).){0,20000}+```|`[^`\n]{1,300}+`", re.DOTALL)


class Formatting:
    """The tags and entities of one text that are not shown as they are written."""

    def __init__(self, text: str) -> None:
        self._text = text
        entities = ((*match.span(), html.unescape(match[0])) for match in _ENTITY.finditer(text))
        code = [at for match in _CODE.finditer(text) for at in match.span()] if "`" in text else []
        # Each one's start, its end, and what is shown in its place.
        self._parts: list[tuple[int, int, str]] = []
        for part in sorted((*_formatting_tags(text, code), *entities)):
            is_inside_last = self._parts and part[0] < self._parts[-1][1]
            if not (is_inside_last or bisect_right(code, part[0]) % 2):
                self._parts.append(part)

    def shown(self, start: int, end: int) -> str:
        """A part of the text as a reader sees it. The result must still be escaped."""
        pieces: list[str] = []
        first, last = (bisect_left(self._parts, (at,)) for at in (start, end))
        for low, high, replacement in self._parts[first:last]:
            pieces += self._text[start:low], replacement
            start = high
        return "".join(pieces) + self._text[start:end]

    def is_inside(self, position: int) -> bool:
        """Whether an offset lies within a tag or an entity, past its first character."""
        earlier = bisect_left(self._parts, (position,))
        return bool(earlier) and position < self._parts[earlier - 1][1]


def readable(text: str) -> str:
    """A whole text without its formatting. The result must still be escaped."""
    return Formatting(text).shown(0, len(text))


def _formatting_tags(text: str, code: list[int]) -> Iterator[tuple[int, int, str]]:
    """Yields the tags that format. In plain text those are line breaks, and tags in pairs.

    `code` has the offsets at which code begins and ends.
    """
    opened = dict[str, list[re.Match[str]]]()
    tags = [tag for tag in _TAG.finditer(text) if not bisect_right(code, tag.start()) % 2]
    is_page = _STARTS_WITH_TAG(text) and any(
        tag["closes"] or tag["name"].lower() == "p" for tag in tags
    )
    for tag in tags:
        name, found = tag["name"].lower(), [tag]
        # A break or a paragraph that stands between two spaces is being spoken of.
        is_apart = text[tag.start() - 1 : tag.start()] == " " == text[tag.end() : tag.end() + 1]
        if not (is_page or tag["empty"] or (name in ("br", "p") and not is_apart)):
            waiting, found = opened.setdefault(name, []), []
            if tag["closes"] and waiting:
                found = [waiting.pop(), tag]
            elif not tag["closes"] and (
                not _IS_PAGE_TAG(name) or (name == "a" and tag["attributes"])
            ):
                waiting.append(tag)
        yield from ((*match.span(), "\n" if match["block"] else "") for match in found)
