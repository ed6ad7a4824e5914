"""Finds the parts of an HTML page that belong to its site: menus, banners, sidebars and footers."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

# A text is searched only if it has a tag that can hold navigation.
_MAY_HAVE_NAVIGATION = re.compile(r"(?i)<(?:nav|header|footer|aside|main|div|ul)\b").search
_CONTAINER = re.compile(
    r"<(?P<closes>/?)(?P<name>nav|header|footer|aside|main|article|section|div|ul|form|dialog)"
    r"(?=[\s>])(?P<attributes>[^<>]*+)>",
    re.IGNORECASE,
)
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


def navigation_ranges(raw: str) -> list[tuple[int, int]]:
    """The start and end, in a stored string, of each part of a page that is not its content.

    A header or an aside inside an article is the article's own. In a page that marks its main
    content, everything else in the body is the site's.
    """
    if "</" not in raw or not _MAY_HAVE_NAVIGATION(raw):
        return []
    elements = list(_elements(raw))
    found = [
        (start, end)
        for role, start, end, is_in_content in elements
        if role in ("nav", "footer", "dialog")
        or (role in ("header", "aside") and not is_in_content)
    ]
    mains = [element for element in elements if element.role == "main"]
    if mains and (body := _BODY.search(raw)):
        found += [(body.end(), min(main.start for main in mains)), (mains[-1].end, len(raw))]
    return found


def _elements(raw: str) -> Iterator[_Element]:
    """Yields each container when its closing tag is read. One that is never closed is left out."""
    opened: list[tuple[str, str, int, bool]] = []
    open_names = Counter[str]()
    for tag in _CONTAINER.finditer(raw):
        name = tag["name"].lower()
        if not tag["closes"]:
            is_in_content = bool(opened) and (opened[-1][3] or opened[-1][1] in ("article", "main"))
            opened.append((name, _role_of(name, tag["attributes"]), tag.start(), is_in_content))
            open_names[name] += 1
        while tag["closes"] and open_names[name]:
            closed, role, start, is_in_content = opened.pop()
            open_names[closed] -= 1
            if closed == name:
                yield _Element(role, start, tag.end(), is_in_content)
                break


def _role_of(name: str, attributes: str) -> str:
    """The name of the HTML element that a tag stands for."""
    if (role := _ROLE.search(attributes)) and role[1].lower() in _ELEMENT_OF_ROLE:
        return _ELEMENT_OF_ROLE[role[1].lower()]
    if name in ("div", "ul", "section") and (named := _NAMED_AS_NAVIGATION.search(attributes)):
        return "header" if named["header"] else "nav"
    return name
