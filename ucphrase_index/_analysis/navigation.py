"""Finds the parts of an HTML page that belong to its site: menus, banners, sidebars and footers."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

# A text is searched only if it has a tag that can hold navigation.
_MAY_HAVE_NAVIGATION = re.compile(
    r"(?i)<(?:nav|header|footer|aside|main|div|ul|select|noscript)\b"
).search
_CONTAINER = re.compile(
    r"(?<!`)<(?P<closes>/?)"  # A tag in Markdown's backticks is being spoken of.
    r"(?P<name>nav|header|footer|aside|main|article|section|div|ul|form|dialog|select|noscript)"
    r"(?=[\s>])(?P<attributes>[^<>]*+)>",
    re.IGNORECASE,
)
_LINK = re.compile(r"<a\s", re.IGNORECASE)
_TITLE = re.compile(r"<h1\b", re.IGNORECASE)
_BODY = re.compile(r"<body\b[^<>]*+>", re.IGNORECASE)
_ROLE = re.compile(r"""\brole\s*=\s*["']?(\w+)""", re.IGNORECASE)
# The HTML element that each ARIA role stands for.
_ELEMENT_OF_ROLE = {
    "navigation": "nav",
    "search": "nav",
    "menubar": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "dialog": "dialog",
    "main": "main",
    "article": "article",
}
# A class or an id by which a page that lacks those elements names the same parts: "site-footer".
_NAMED_AS_NAVIGATION = re.compile(
    r"""\b(?:class|id)\s*=\s*["']?(?:[\w-]{1,40}\ ){0,8}?(?:(?:site|page|main|top|global)[-_]?)?
    (?:(?P<header>header|masthead)|nav(?:bar|igation)?|menu|footer|sidebar|breadcrumbs?
        |cookies?[-_]?(?:banner|notice|consent|bar))(?![\w-])""",
    re.VERBOSE | re.IGNORECASE,
)


class _Element(NamedTuple):
    role: str  # The name of the HTML element that it stands for.
    start: int
    end: int
    is_in_content: bool  # It is inside an article or the main element.
    is_guessed: bool  # Only its class or its id suggests the role.


def navigation_ranges(raw: str) -> list[tuple[int, int]]:
    """The start and end, in a stored string, of each part of a page that is not its content.

    A header or an aside inside an article is the article's own, and so is the header of a page that
    has no other title. If a page marks its main content, the rest of its body is the site's.
    """
    if "</" not in raw or not _MAY_HAVE_NAVIGATION(raw):
        return []
    elements = list(_elements(raw))
    links, titles = ([tag.start() for tag in pattern.finditer(raw)] for pattern in (_LINK, _TITLE))
    has_content = any(element.role in ("article", "main") for element in elements)

    def is_the_sites(element: _Element) -> bool:
        role, start, end, is_in_content, is_guessed = element
        if is_guessed and bisect(links, start) == bisect(links, end):
            return False  # A "menu" with no link may be a restaurant's.
        has_only_title = len(titles) == 1 and start < titles[0] < end and not has_content
        if role in ("header", "aside"):
            return not is_in_content and not has_only_title
        return role in ("nav", "footer", "dialog", "select", "noscript")

    found = [(element.start, element.end) for element in filter(is_the_sites, elements)]
    mains = [element for element in elements if element.role == "main"]
    if mains and (body := _BODY.search(raw)):
        found += [(body.end(), min(main.start for main in mains)), (mains[-1].end, len(raw))]
    return found


def _elements(raw: str) -> Iterator[_Element]:
    """Yields each container when its closing tag is read. One that is never closed is left out."""
    opened: list[tuple[str, _Element]] = []
    open_names = Counter[str]()
    for tag in _CONTAINER.finditer(raw):
        name = tag["name"].lower()
        if not tag["closes"]:
            is_in_content = any(
                parent.is_in_content or parent.role in ("article", "main")
                for _, parent in opened[-1:]
            )
            role, is_guessed = _role_of(name, tag["attributes"])
            opened.append((name, _Element(role, tag.start(), 0, is_in_content, is_guessed)))
            open_names[name] += 1
        while tag["closes"] and open_names[name]:
            closed, element = opened.pop()
            open_names[closed] -= 1
            if closed == name:
                yield element._replace(end=tag.end())
                break


def _role_of(name: str, attributes: str) -> tuple[str, bool]:
    """The name of the HTML element that a tag stands for, and whether that is a guess."""
    if (role := _ROLE.search(attributes)) and role[1].lower() in _ELEMENT_OF_ROLE:
        return _ELEMENT_OF_ROLE[role[1].lower()], False
    if name in ("div", "ul", "section") and (named := _NAMED_AS_NAVIGATION.search(attributes)):
        return "header" if named["header"] else "nav", True
    return name, False
