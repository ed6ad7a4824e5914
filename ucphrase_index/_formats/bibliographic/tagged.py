"""Reads the formats that have a tag at the start of each line: RIS, PubMed's and Web of Science's.

rispy is given one record at a time, so that a file streams and one that is cut off is noticed.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import rispy

from ucphrase_index._base.errors import InputError
from ucphrase_index._formats.bibliographic import web_of_science
from ucphrase_index._formats.bibliographic.fields import described, one_or_many
from ucphrase_index._formats.source import Record, Source

Tags = dict[str, list[str]]  # Each tag's values.

# A word processor may have changed the spaces and the dash.
_RIS_TAG = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-\u2013\u2014](?:\s|$)")
_PUBMED_TAG = re.compile(r"([A-Z][A-Z0-9]{1,3})\s*(?<=^.{4})[-\u2013\u2014](?:\s|$)")
_WEB_OF_SCIENCE_TAG = re.compile(r"([A-Z][A-Z0-9])(?:\s|$)")
# The start of an export, joined to the end of a download that was cut off.
_BURIED = re.compile(r".(?:TY  - [A-Z]{3,7}|PMID- \d+|FN (?:Clarivate|Thomson Reuters).*)$")
_OTHER_FORMAT = re.compile(r"\s*(?:@\w+\s*\{|PMID- |PT [A-Z]$|TY  - |%0 |<\?xml|\{\")")


class _Dialect(NamedTuple):
    name: str
    tag: re.Pattern[str]
    opening: str
    closing: str | None
    lists: Sequence[str]  # Under these tags, a line that runs on is another value.


_RIS = _Dialect("RIS", _RIS_TAG, "TY", "ER", rispy.config.LIST_TYPE_TAGS)
_PUBMED = _Dialect("PubMed", _PUBMED_TAG, "PMID", None, ())
_WEB_OF_SCIENCE = _Dialect(
    "Web of Science", _WEB_OF_SCIENCE_TAG, "PT", "ER", rispy.config.WOK_LIST_TYPE_TAGS
)


def read_ris(source: Source) -> Iterator[Record]:
    for line, tags in _records(source, _RIS):
        title, abstract = _take(tags, "TI", "T1", "CT", "BT"), _take(tags, "AB", "N2")
        authors = [*tags.pop("AU", ()), *tags.pop("A1", ())]
        subjects = [own for keywords in tags.pop("KW", ()) for own in keywords.split(";")]
        names = rispy.TAG_KEY_MAPPING | {"ID": "reference_id", "DA": "date_published"}
        values = described(
            {names.get(tag, tag): one_or_many(own) for tag, own in tags.items()},
            # The ID of a reference manager only numbers the records of one file.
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
        # A star marks a main heading, and a slash begins a subheading.
        headings = [own.partition("/")[0].lstrip("*") for own in tags.get("MH", ())]
        values = described(
            {tag: one_or_many(own) for tag, own in tags.items()},
            id=_first(tags, "PMID"),
            title=title,
            abstract=abstract,
            dates=[_first(tags, "DP"), _first(tags, "DEP")],
            authors=tags.get("FAU") or tags.get("AU") or tags.get("CN", ()),
            subjects=[*headings, *(own.lstrip("*") for own in tags.get("OT", ()))],
        )
        yield Record(values, source.name, line, is_bibliographic=True)


def read_web_of_science(source: Source) -> Iterator[Record]:
    for line, tags in _records(source, _WEB_OF_SCIENCE):
        cells = {tag: "; ".join(own) for tag, own in tags.items()}
        others = {tag: one_or_many(own) for tag, own in tags.items() if tag not in ("TI", "AB")}
        values = web_of_science.with_common_fields(cells, others)
        yield Record(values, source.name, line, is_bibliographic=True)


def _records(source: Source, dialect: _Dialect) -> Iterator[tuple[int, Tags]]:
    """Each with the number of its first line."""
    kind, tagged, opening, closing, _ = dialect
    start, is_open, after_blank, lines = 0, False, False, list[str]()
    with source.text() as text:
        for number, line in enumerate(text, 1):
            line = line.lstrip("\ufeff").rstrip()  # Files that were joined have a mark each.
            tag = match[1] if (match := tagged.match(line)) else None
            if is_open and tag in (opening, closing or opening):
                yield start, _Parser(dialect).tags(lines)
                is_open = False
            if tag == opening:
                start, is_open, lines = number, True, []
            if is_open and line:
                # With no closing tag, only a blank line shows where a record ended.
                is_second = not closing and tag and tag != opening and after_blank
                if is_second or _BURIED.search(line):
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
        yield start, _Parser(dialect).tags(lines)


class _Parser(rispy.RisParser):  # type: ignore[misc]
    """Keeps every value under its own tag, also one that rispy does not know or expect twice."""

    def __init__(self, dialect: _Dialect) -> None:
        super().__init__(delimiter_tags_mapping={})
        self._dialect, self.START_TAG, self.END_TAG = dialect, dialect.opening, ""

    def parse_line(self, line: str) -> Any:
        """An empty line ends the record, and one that runs on has no tag."""
        if match := self._dialect.tag.match(line):
            return match[1], line[match.end() :].strip()
        return None if line else self.END_TAG, line.strip()

    def tags(self, lines: list[str]) -> Tags:
        values: list[list[str]] = []  # The lines of each.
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
    """Remove the first of these tags that the record has, and give its text."""
    return next(("\n".join(tags.pop(tag)) for tag in choices if tag in tags), None)


def _ris_dates(tags: Tags) -> list[Any]:
    """The fullest first. RIS writes 2019/03//Spring, and some databases put another day in DA."""
    year, other, day = (
        re.sub(r"^(\d{4}(?:/\d\d?\b){0,2}+)/.*", r"\1", _first(tags, tag) or "")
        for tag in ("PY", "Y1", "DA")
    )
    fuller = [own for own in (other, day) if year[:4] in own and len(own) > len(year)]
    return [*fuller, year, other, day]
