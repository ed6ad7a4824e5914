"""Separates a document's reference lists from its text."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from ucphrase_index._formats.documents.lines import SIZE_TOLERANCE

# Headings are matched in lower case and without their spaces, since many are letter-spaced.
_HEADING_NAMES = """
    references?(?:list|cited)? | (?:listof|selected|cited|literature)references
    | (?:select(?:ed)?)?bibliography | bibliographic(?:al)?references
    | (?:works|literature|sources)(?:cited|consulted)? | cited(?:works|literature)
    | furtherreadings? | (?:end)?notes
    | (?:zitierte|verwendete|weiterführende)?literatur(?:verzeichnis|liste|angaben|hinweise)?
    | quellen-?(?:verzeichnis|angaben)? | referenzen | bibliogra(?:ph|f)ie | schrifttum
    | r[ée]f[ée]rences(?:bibliographiques|citées)? | (?:ouvrages|travaux)cités
    | refer[eê]ncias(?:bibliogr[aá]ficas|citadas)? | (?:obras|literatura|bibliografía)citadas?
    | bibliograf[ií]a | fuentes | riferimenti(?:bibliografici)? | operecitate
    | (?:geraadpleegde)?literatuur(?:lijst|opgave)? | referenties | bronnen(?:lijst)?
    | literatura | (?:spis|wykaz)literatury | piśmiennictwo | źródła
    | (?:использованная|цитируемая)?литература | библиография | библиографическийсписок
    | (?:список)?(?:использ[оу]\\w+|цитируемой)?(?:литературы|источников) | источники
    | (?:主要)?(?:参考|參考|引用)[・･]?(?:引用|参考)?(?:文[献獻]|资料|資料)(?:一覧|リスト)? | 文献
"""
# A heading may have a number, and may join two names, as "7. Notes and References" does.
_HEADING = regex.compile(
    rf"""\W*(?:[\d.]+|[ivx]+\.?|[a-z]\.|[一二三四五六七八九十]+)?\W*(?:{_HEADING_NAMES})
    (?:(?:and|und|et|en|[yeiи&/(])(?:{_HEADING_NAMES}))?\W*""",
    regex.VERBOSE,
)
# The start of what follows a reference list, even where its type does not show it as a heading.
_APPENDIX = regex.compile(
    r"(?i)[\d. ]*(?:(?:appendi(?:x|ces|ce)|annexe?s?|anhang|anlage|ap[eéê]ndices?|anexos?"
    r"|allegat[oi]|bijlagen?|aneks|załącznik|приложени[ея]|acknowledge?ments?)\b|附[录錄]|付録)"
)
_MAX_HEADING_CHARACTERS = 70
# What nearly every entry has one of: a year, a web address or a number in brackets.
_CITATION = regex.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)|https?:|^\[\d+\]")
_MAX_CHARACTERS_PER_CITATION = 500
# A year as an entry has it, and prose seldom does: "(2019)", ". 2019." or ", 2019;".
_ENTRY_YEAR = regex.compile(r"[(（]\d{4}[a-z]?[)）,]|[.,，．] ?\d{4}[a-z]?(?:[.,;:(，．]|$)")
# An author's name, as it starts "Holt, D.", "D. Holt", "Holt DA, Roux A" and "Dana Holt. 2019".
_AUTHOR = r"(?:\p{Lu}[\p{L}\p{M}'’-]*+ ?){1,3}+[,.] ?[\p{Lu}\d]"
# The start of an entry: its label, its number or its author.
_ENTRY = regex.compile(rf"\[\w+\]|\(?\d{{1,3}}[.)] ?\p{{L}}|(?:\d+ )?{_AUTHOR}")
# A list's first entry starts within this many lines, which allows for a sentence before it.
_MAX_OPENING_LINES = 3
# The first entry of a numbered list. Some journals print no heading above it.
_FIRST_NUMBERED_ENTRY = regex.compile(rf"\[1\] ?{_AUTHOR}")
# Initials, years and pages make entries far richer than prose in digits and punctuation.
_MARK = regex.compile(r"[\d.,:;()\[\]/．，：（）]")
_MIN_MARK_SHARE = 0.06
# The last entry may run on for this many lines that look like prose.
_MAX_TRAILING_LINES = 3


class TextLine(NamedTuple):
    """A line of a PDF, or a paragraph of a Word file."""

    text: str
    size: float  # The font's size, or any number that is larger for a heading.
    starts_paragraph: bool


def split_references(lines: Sequence[TextLine]) -> tuple[list[TextLine], list[TextLine]]:
    """Return the lines of the text, and those of the reference lists with their headings.

    A list begins at one of the usual headings. It takes in the sections that follow for as long as
    they consist of citations, so "References" in a table of contents or over prose takes nothing.
    """
    body: list[TextLine] = []
    references: list[TextLine] = []
    opening: TextLine | None = None  # The first line of the list that is being read.
    for section in _sections(lines):
        if _opens_list(section[0]):
            opening = section[0]
        elif opening and not _is_subsection(section, opening):
            opening = None
        start = 0 if _FIRST_NUMBERED_ENTRY.match(section[0].text) else 1
        if opening and (length := _length_of_list(section[start:])):
            references += section[: start + length]
            section = section[start + length :]
        if section:
            body += [section[0]._replace(starts_paragraph=True), *section[1:]]
        if len(section) > 1:
            opening = None
    return body, references


def _sections(lines: Sequence[TextLine]) -> Iterator[Sequence[TextLine]]:
    """Split `lines` before each heading, from the start of the first reference list on."""
    start, has_list = 0, False
    for index, line in enumerate(lines):
        opens_list = _opens_list(line) and not (index and _is_list_heading(lines[index - 1]))
        has_list |= opens_list
        if index and (opens_list or (has_list and _is_heading(lines, index))):
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _opens_list(line: TextLine) -> bool:
    return _is_list_heading(line) or bool(_FIRST_NUMBERED_ENTRY.match(line.text))


def _is_subsection(section: Sequence[TextLine], opening: TextLine) -> bool:
    """Whether a section may be a part of a list, such as "Primary sources"."""
    heading, *entries = section
    is_prominent = any(heading.size > SIZE_TOLERANCE * line.size for line in entries[:1])
    is_peer = is_prominent and SIZE_TOLERANCE * heading.size > opening.size
    return not is_peer and not _APPENDIX.match(heading.text)


def _is_list_heading(line: TextLine) -> bool:
    is_short = len(line.text) <= _MAX_HEADING_CHARACTERS
    return is_short and bool(_HEADING.fullmatch("".join(line.text.lower().split())))


def _is_heading(lines: Sequence[TextLine], index: int) -> bool:
    """Whether a line opens an appendix, is in larger type, or is a few words that stand alone."""
    previous, line = lines[index - 1], lines[index]
    if len(line.text) > _MAX_HEADING_CHARACTERS or line.text[0].islower():
        return False
    stands_alone = line.starts_paragraph and all(
        following.starts_paragraph for following in lines[index + 1 : index + 2]
    )
    is_plain = regex.fullmatch(r"(?:\w[\d.]* )?[\p{L}\p{M} '’-]+", line.text)
    is_larger = line.size > SIZE_TOLERANCE * previous.size
    return bool(
        _APPENDIX.match(line.text)
        or (is_larger and not _CITATION.search(line.text))
        or (stands_alone and (is_larger or is_plain))
    )


def _length_of_list(lines: Sequence[TextLine]) -> int:
    """Count the lines at the start of `lines` that are entries of a reference list."""
    has_entry = any(_ENTRY.match(line.text) for line in lines[:_MAX_OPENING_LINES])
    if not has_entry and not any(_ENTRY_YEAR.search(line.text) for line in lines[:2]):
        return 0
    scores = (len(_MARK.findall(line.text)) - _MIN_MARK_SHARE * len(line.text) for line in lines)
    totals = list(accumulate(scores, initial=0.0))
    length = totals.index(max(totals))
    citations = sum(bool(_CITATION.search(line.text)) for line in lines[:length])
    characters = sum(len(line.text) for line in lines[:length])
    if not citations or characters > _MAX_CHARACTERS_PER_CITATION * citations:
        return 0
    # Figures in the text after a list must not draw it in, so a list ends with the paragraph of
    # its last citation, or a few lines after that citation.
    last = max(
        index
        for index, line in enumerate(lines[:length])
        if _CITATION.search(line.text) or _ENTRY.match(line.text)
    )
    limit = last + 1 + _MAX_TRAILING_LINES
    for index in range(last + 1, limit + 1):
        if index == len(lines) or lines[index].starts_paragraph:
            return index
    return min(length, limit)
