"""Finds a text's apparatus: the parts that stand in it but are not about its subject.

These are an abstract's headings, cited authors, a publisher's or a database's notice, a mail's
headers and signature, and Markdown's front matter and link targets.
"""

import re
from collections.abc import Iterator

from ucphrase_index._analysis.front_matter import setting_ranges

Range = tuple[int, int]

# The sections that journals' structured abstracts have.
_SECTION = (
    r"(?:abstract|summary|background|introduction|context|rationale|importance|motivation|purpose"
    r"|objectives?|aims?|goals?|hypothesis|(?:study\ )?design|settings?|participants|patients"
    r"|subjects|materials?|methods?|methodology|approach|interventions?|measurements|exposures?"
    r"|(?:main\ )?outcomes?(?:\ measures?)?|measures|data\ (?:sources|extraction|synthesis)"
    r"|case\ (?:presentation|report)|(?:main\ |key\ |principal\ )?(?:results?|findings)"
    r"|discussion|conclusions?|interpretation|(?:clinical\ )?(?:significance|relevance)"
    r"|(?:practical\ |research\ )?(?:implications|limitations)|originality|value|funding"
    r"|trial\ registration|keywords)"
)
_HEADING = re.compile(
    rf"""(?:\A|(?<=[.!?:)\]\n\u2029]))\s{{0,8}}+(?=[A-Z])
    ((?i:{_SECTION}(?:(?:,?\ and\ |\ &\ |,\ |/){_SECTION}){{0,3}}))
    (?:(\ ?:)|(?=[.\u2013\u2014]?\s++[A-Z\d]))""",
    re.VERBOSE,
)
# A text is searched for headings only if it holds one of these words.
_USUAL_SECTIONS = ("Result", "RESULT", "Conclusion", "CONCLUSION", "Method", "METHOD", "Findings")
# A text that begins with one of these words is searched for headings too.
_FIRST_SECTIONS = ("abstract", "background", "objective", "purpose", "aim", "introduction", "summ")

_SURNAME = (
    r"(?:(?:van|von|de[nrl]?|d[aiou]|l[ae])\ ){0,2}"
    r"[A-Z\u00c0-\u00de\u0100-\u017f]['\u2019]?+[^\W\d_]{1,30}+(?<![A-Z])"
    r"(?:-[^\W\d_]{2,30}+)?"
)
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
_ET_AL = r",?\ et\.?\ al\b\.?"
_AUTHORS = rf"{_SURNAME}(?:(?:,\ {_SURNAME}){{0,5}},?\ (?:and|&)\ {_SURNAME})?"
# A quick test for a citation: the end of a year, as in "2019)" or "2019a;".
_YEAR_IN_BRACKETS = re.compile(r"[0-9][0-9][a-z]?[);,:\]]")
_CITATION = re.compile(
    rf"""(?<![\w-])(?:
    {_SURNAME}(?:\ [A-Z]{{1,3}}\b)?{_ET_AL}|et\.?\ al\b
    | (?:(?<=[(\[])|(?<=;\ )|(?<=see\ )|(?<=\.,\ )|(?<=[gf]\.\ )|(?<=\d,\ ))
        (?:{_SURNAME}\ )?{_AUTHORS}(?=,?\ {_YEAR}(?:[);:\]]|,\ (?:p|\d|[A-Z]\w+,?\ [\dae&])))
    | (?P<narrative>{_AUTHORS})(?=(?:['\u2019]s)?\ [(\[]{_YEAR}[);,:\]])
    )""",
    re.VERBOSE,
)
# The rest of a citation and the verb after it, as in " (2019) showed".
_REPORTING_VERB = re.compile(r"[^)\]]{1,20}[)\]] (?:[a-z]+ly )?[a-z]{3,}(?:ed|s|nd)\b")

# A text is searched for a copyright or a licence only if it holds one of these strings.
_RIGHTS_MARKERS = ("\u00a9", "(c) ", "(C) ", "opyright", "ights reserved", "Published by", "icen")
# A copyright sign counts before a year or at a sentence's start, but not after a brand name.
_COPYRIGHT_NOTICE = re.compile(
    r"(?:Crown )?(?:Copyright:? ?(?:\u00a9|\([cC]\))?|\u00a9|\([cC]\)) ?(?:19|20)\d\d"
    r"|(?:Copyright |(?<=[.!?] )|(?<=[\n\u2029]))\u00a9"
)
_RIGHTS_STATEMENT = re.compile(
    r"[Aa]ll rights reserved|Published by [A-Z][^.]{0,60} (?:Ltd|Inc|B\.V|GmbH|LLC|Press)\b"
    r"|This (?:is an open.access article|(?:article|work) is (?:protected by copyright"
    r"|(?:licen[cs]ed|distributed|published) under))"
)
_SENTENCE_END = re.compile(r"(?<![ .][A-Z])[.!?](?= [A-Z]|\s*\Z)|[\n\u2029]|\Z")
# A copyright notice this close to the end of a text is taken to run to the end.
_TRAILER_CHARACTERS = 600

# A database's note on an abstract: "(PsycInfo Database Record ...)", "[ABSTRACT FROM AUTHOR]" or
# "(Contains 3 tables.)". A text that was cut off may lack the closing bracket.
_DATABASE_NOTE = re.compile(
    r"""[(\[](?i:(?:\w{1,20}\ ){1,2}database\ record\b
        | (?:\w{1,20}\ )?abstract\ (?:from|by|provided|truncated|shortened|courtesy|copyright)\b
        | (?:publication|journal|author'?s?|publisher'?s?)\ abstract(?=[.)\]])
        | contains\ \d+\ (?:table|figure|reference|note|footnote|endnote)s?\b
        | copyright\ applies\b
        | [^()\[\]]{0,120}?\ published\ with\ (?:the\ )?permission\b)
    (?:\([^()]{1,20}\)|[^()\[\]]){0,500}+[)\]]?""",
    re.VERBOSE,
)
# A text is searched for such a note only if it ends with a bracket or holds one of these strings.
_NOTE_MARKERS = ("atabase Record", "ATABASE RECORD", "atabase record", "[A", "(A", "[P", "[T")
# EBSCO's notice, which has several sentences and runs to the end of its paragraph.
_PROPERTY_NOTICE = re.compile(
    r"(?i:Copyright of [^\n\u2029]{1,300}? is the property of )(?:[^\n\u2029]|\n(?!\s*\n))*+"
)

# A mail's headers, reply markers, greeting and signature.
_MAIL_LINES = re.compile(
    r"""^[ \t]*+(?:
    -{2,}\ ?(?i:original|forwarded)\ (?i:message).*
    | (?:From|Sent|To|Cc|Bcc|Date|Reply-To):\ .*(?=\n[ \t]*+(?:From|Sent|To|Cc|Date|Subject):)
        (?:\n[ \t]*+(?:(?:From|Sent|To|Cc|Bcc|Date|Reply-To):.*|Subject:(?:\ (?i:re|fwd?):)*))+
    | On\ .{0,120}\d.{0,120}?(?:\n.{0,80})?wrote:
    | (?:Sent\ (?:from|via|with|using)|Get\ \w+\ for)\ .{3,40}$
    | (?:Hi|Hello|Hey|Dear)\b.{0,40}[,!:]\r?$
    | (?:--\ ?|(?i:(?:best|kind|warm)?\ ?(?:regards|wishes)|best|cheers|(?:many\ )?thanks|thank\ you
            |(?:yours\ )?(?:sincerely|faithfully)),)
        \r?\n(?:\r?\n)?(?:.{1,60}(?:\n|\Z)){1,6}
    )""",
    re.VERBOSE | re.MULTILINE,
)
_LINK_TARGET = re.compile(r"\]\([^\s()]{1,300}+\)")


def apparatus_ranges(prose: str) -> Iterator[Range]:
    """The start and end of each piece of apparatus. Cheap tests skip most of the searches."""
    if any(map(prose.__contains__, _USUAL_SECTIONS)) or prose[:12].lower().startswith(
        _FIRST_SECTIONS
    ):
        yield from _headings(prose)
    if "et al" in prose or "et. al" in prose or _YEAR_IN_BRACKETS.search(prose):
        yield from _citations(prose)
    if any(map(prose.__contains__, _RIGHTS_MARKERS)):
        yield from _rights(prose)
    if prose.rstrip(" .\n").endswith((")", "]")) or any(map(prose.__contains__, _NOTE_MARKERS)):
        yield from (match.span() for match in _DATABASE_NOTE.finditer(prose))
    if "\n" in prose:
        yield from setting_ranges(prose)
        yield from (match.span() for match in _MAIL_LINES.finditer(prose))
    if "](" in prose:
        yield from (match.span() for match in _LINK_TARGET.finditer(prose))


def _headings(prose: str) -> list[Range]:
    """The section headings of a structured abstract.

    A lone heading needs a colon or capitals, since "Background Radiation Levels" is a title.
    """
    found = list(_HEADING.finditer(prose))
    is_structured = len(found) > 1 or prose.startswith(("Abstract ", "ABSTRACT "))
    return [match.span(1) for match in found if is_structured or match[2] or match[1].isupper()]


def _citations(prose: str) -> list[Range]:
    """The names of cited authors.

    "Casablanca (1942)" looks like a citation. So a name before a bracketed year counts only if a
    verb such as "showed" follows, or the text has a clearer citation too.
    """
    found = list(_CITATION.finditer(prose))
    cites = any(not match["narrative"] for match in found)
    return [match.span() for match in found if cites or _REPORTING_VERB.match(prose, match.end())]


def _rights(prose: str) -> Iterator[Range]:
    """Copyright notices and licence statements, each to the end of its sentence or of the text."""

    def sentence_end(position: int) -> int:
        end = _SENTENCE_END.search(prose, position, position + _TRAILER_CHARACTERS)
        return end.end() if end else len(prose)

    yield from (match.span() for match in _PROPERTY_NOTICE.finditer(prose))
    for pattern in (_COPYRIGHT_NOTICE, _RIGHTS_STATEMENT):
        end = 0
        while match := pattern.search(prose, end):
            # A notice at the very start is no trailer, since the text itself follows it.
            is_trailer = (
                pattern is _COPYRIGHT_NOTICE
                and 0 < match.start() >= len(prose) - _TRAILER_CHARACTERS
            )
            end = len(prose) if is_trailer else sentence_end(match.end())
            yield match.start(), end
