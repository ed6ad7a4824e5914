"""Reads the formats that have a tag at the start of each line: RIS, PubMed's and Web of Science's.

rispy is given one record at a time, so that large files stream and a cut-off file is noticed.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import rispy

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic import web_of_science
from ucphrase_index._formats.bibliographic.fields import build_record, one_or_many
from ucphrase_index._formats.source import Record, Source

Tags = dict[str, list[str]]  # One record: the values of each of its tags.

# The start of a line such as "TI  - Title". A word processor may have changed its spaces and dash.
_RIS_TAG = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-\u2013\u2014](?:\s|$)")
_PUBMED_TAG = re.compile(r"([A-Z][A-Z0-9]{1,3})\s*(?<=^.{4})[-\u2013\u2014](?:\s|$)")
_WEB_OF_SCIENCE_TAG = re.compile(r"([A-Z][A-Z0-9])(?:\s|$)")
# A record that starts in the middle of a line, as when a file is appended to one that was cut off.
_MIDLINE_RECORD_START = re.compile(
    r".(?:TY  - [A-Z]{3,7}|PMID- \d+|FN (?:Clarivate|Thomson Reuters).*)$"
)
# The first line of a record in BibTeX, PubMed, Web of Science, RIS, EndNote, XML or JSON.
_OTHER_FORMAT = re.compile(r"\s*(?:@\w+\s*\{|PMID- |PT [A-Z]$|TY  - |%0 |<\?xml|\{\")")


class _Dialect(NamedTuple):
    """How one of the tagged formats marks its tags and records."""

    name: str
    tag: re.Pattern[str]
    opening: str  # The tag of a record's first line.
    closing: str | None  # The tag of a record's last line, if the format has one.
    lists: Sequence[str]  # Under these tags, a line with no tag is a new value.


_RIS = _Dialect("RIS", _RIS_TAG, "TY", "ER", rispy.config.LIST_TYPE_TAGS)
_PUBMED = _Dialect("PubMed", _PUBMED_TAG, "PMID", None, ())
_WEB_OF_SCIENCE = _Dialect(
    "Web of Science", _WEB_OF_SCIENCE_TAG, "PT", "ER", rispy.config.WOK_LIST_TYPE_TAGS
)


def read_ris(source: Source) -> Iterator[Record]:
    for line, tags in _records(source, _RIS):
        title, abstract = _take(tags, "TI", "T1", "CT", "BT"), _take(tags, "AB", "N2")
        authors = [*tags.pop("AU", ()), *tags.pop("A1", ())]
        subjects = [part for keywords in tags.pop("KW", ()) for part in keywords.split(";")]
        names = rispy.TAG_KEY_MAPPING | {"ID": "reference_id", "DA": "date_published"}
        values = build_record(
            {names.get(tag, tag): one_or_many(texts) for tag, texts in tags.items()},
            # The tag ID is not used, because reference managers number each file's records from 1.
            id=_first(tags, "DO") or _first(tags, "AN"),
            title=title,
            abstract=abstract,
            dates=_ris_dates(tags),
            authors=authors,
            subjects=subjects,
        )
        yield Record(values, source.name, line, is_bibliographic=True)


def read_pubmed(source: Source) -> Iterator[Record]:
    for line, tags in _records(source, _PUBMED):
        title, abstract = _take(tags, "TI", "BTI"), _take(tags, "AB", "OAB")
        # In a MeSH heading, a star marks a major topic and a slash begins a subheading.
        headings = [mesh.partition("/")[0].lstrip("*") for mesh in tags.get("MH", ())]
        values = build_record(
            {tag: one_or_many(texts) for tag, texts in tags.items()},
            id=_first(tags, "PMID"),
            title=title,
            abstract=abstract,
            dates=[_first(tags, "DP"), _first(tags, "DEP")],
            authors=tags.get("FAU") or tags.get("AU") or tags.get("CN", ()),
            subjects=[*headings, *(term.lstrip("*") for term in tags.get("OT", ()))],
        )
        yield Record(values, source.name, line, is_bibliographic=True)


def read_web_of_science(source: Source) -> Iterator[Record]:
    for line, tags in _records(source, _WEB_OF_SCIENCE):
        cells = {tag: "; ".join(texts) for tag, texts in tags.items()}
        others = {tag: one_or_many(texts) for tag, texts in tags.items() if tag not in ("TI", "AB")}
        values = web_of_science.with_common_fields(cells, others)
        yield Record(values, source.name, line, is_bibliographic=True)


def _records(source: Source, dialect: _Dialect) -> Iterator[tuple[int, Tags]]:
    """Yield each record's tags, with the number of the line on which the record starts."""
    kind, tagged, opening, closing, _ = dialect
    start, is_open, after_blank, lines = 0, False, False, list[str]()
    with source.text() as text:
        for number, line in enumerate(text, 1):
            line = line.lstrip("\ufeff").rstrip()  # Joined files each bring a byte-order mark.
            tag = match[1] if (match := tagged.match(line)) else None
            if is_open and tag in (opening, closing or opening):
                yield start, _TagParser(dialect).tags(lines)
                is_open = False
            if tag == opening:
                start, is_open, lines = number, True, []
            if is_open and line:
                # PubMed has no closing tag, so a tag after a blank line belongs to a new record.
                is_second = not closing and tag and tag != opening and after_blank
                if is_second or _MIDLINE_RECORD_START.search(line):
                    raise InputError(
                        f"{source.name}, line {number}: a record seems to begin here, inside "
                        f"another. Put its {opening} at the start of a line, or export it again."
                    )
                lines.append(line)
            elif not is_open and start and _OTHER_FORMAT.match(line):
                raise InputError(
                    f"{source.name}, line {number}: another format begins here, after the {kind} "
                    "records. Move that part to a file of its own."
                )
            elif tag in ("TI", "T1", "AB"):
                raise InputError(
                    f"{source.name}, line {number}: this is outside any {kind} record. Put the "
                    f"record's {opening} line before it."
                )
            after_blank = not line
    if not start:
        raise InputError(
            f"{source.name} holds no {kind} record: no line begins with {opening}. Export it again."
        )
    if is_open and closing:
        raise InputError(
            f"{source.name}, line {start}: the last record has no {closing} line, so the file "
            "may be cut off. Export it again, or add that line."
        )
    if is_open:
        yield start, _TagParser(dialect).tags(lines)


class _TagParser(rispy.RisParser):  # type: ignore[misc]
    """A rispy parser that keeps every value under its tag, even unknown or repeated tags."""

    def __init__(self, dialect: _Dialect) -> None:
        super().__init__(delimiter_tags_mapping={})
        self._dialect, self.START_TAG, self.END_TAG = dialect, dialect.opening, ""

    def parse_line(self, line: str) -> Any:
        """Return a line's tag and text. A continuation has no tag; an empty line ends a record."""
        if match := self._dialect.tag.match(line):
            return match[1], line[match.end() :].strip()
        return None if line else self.END_TAG, line.strip()

    def tags(self, lines: list[str]) -> Tags:
        """Parse the lines of one record."""
        values: list[list[str]] = []  # The lines that make up each value.
        names = [""]
        for line in lines:
            names += filter(None, [tag := self.parse_line(line)[0]])
            if tag or names[-1] in self._dialect.lists:
                values.append([line])
            else:
                values[-1].append(line.strip())
        self.mapping = {name: name for name in names}
        self.list_tags = [name for name in self.mapping if name != self.START_TAG]
        [record] = self.parse_lines(iter([*map(" ".join, values), ""]))
        found = {k: [v] if isinstance(v, str) else v for k, v in record.items()}
        return {tag: kept for tag, values in found.items() if (kept := list(filter(None, values)))}


def _first(tags: Tags, tag: str) -> str | None:
    return tags[tag][0] if tag in tags else None


def _take(tags: Tags, *choices: str) -> str | None:
    """Remove from `tags` the first of `choices` that it has, and return that tag's text."""
    return next(("\n".join(tags.pop(tag)) for tag in choices if tag in tags), None)


def _ris_dates(tags: Tags) -> list[Any]:
    """Return a RIS record's possible dates, the most precise first.

    A date such as "2019/03//Spring" is cut to its numbers. Y1 and DA come before the year PY only
    if they are in that year, because some databases put an unrelated date in DA.
    """
    year, other, day = (
        re.sub(r"^(\d{4}(?:/\d\d?\b){0,2}+)/.*", r"\1", _first(tags, tag) or "")
        for tag in ("PY", "Y1", "DA")
    )
    fuller = [date for date in (other, day) if year[:4] in date and len(date) > len(year)]
    return [*fuller, year, other, day]
