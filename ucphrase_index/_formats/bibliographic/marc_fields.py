"""Maps the fields of MARC 21 and of UNIMARC to the common bibliographic fields."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import regex

from ucphrase_index._formats.bibliographic.fields import build_record

_AUTHOR_TAGS = "100 110 111 700 710 711"
_SUBJECT_TAGS = "600 610 611 630 647 648 650 651 653"
_UNIMARC_SUBJECT_TAGS = "600 601 602 604 605 606 607 608 610"
# The subfield 6 of a field 880, such as "245-01/(N": the linked field's tag, and the link's number.
_LINK = re.compile(r"\W*(\d{3})-(\d+)")
_YEAR = re.compile(r"[12]\d{3}")
_NON_LATIN_LETTER = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]")
# The signs that enclose a title's article, so that a catalogue does not sort by it.
_NON_SORTING_SIGNS = re.compile("[\x88\x89\x98\x9c]|<<([^<>]{1,20})>>")
# The punctuation that cataloguers put at the end of a field, as in "Moby Dick /". The full stop of
# an initial or an ellipsis is not matched.
_TRAILING_PUNCTUATION = regex.compile(r"(?:[\s/:;,=]|(?<!\b\w)(?<!\.)\.)*", regex.REVERSE)

Fields = Sequence[tuple[str, Any]]  # pymarc's fields, each with the tag that it counts under.


def is_unimarc(record: Any) -> bool:
    """Whether a record has its title in field 200, which MARC 21 does not define."""
    return "200" in record and "245" not in record


def common_fields(record: Any) -> dict[str, Any]:
    """Return the common fields of a pymarc record, and all of its own under `marc`."""
    written: dict[str, list[str]] = {}
    for field in record.fields:
        text = field.data or " ".join(f"${code} {value}" for code, value in field.subfields)
        written.setdefault(field.tag, []).append(unicodedata.normalize("NFC", text))
    values = _from_unimarc(record) if is_unimarc(record) else _from_marc_21(record)
    return values | {"marc": {"leader": str(record.leader), **written}}


def _from_marc_21(record: Any) -> dict[str, Any]:
    romanised, fields = [(field.tag, field) for field in record.fields], _in_own_script(record)
    coded = _control(record, "008")
    # An archive's papers may have no title proper, but only their form and dates, in $k and $f.
    title_codes = "abnp" if _parts(fields, "245", "a") else "bfgknps"
    title, latin = (_trimmed(" ".join(_parts(f, "245", title_codes))) for f in (fields, romanised))
    # A parallel title, which follows "=", is a translation, and is often missing from field 880.
    title += "" if " = " in title else "".join(latin.partition(" = ")[1:])
    return build_record(
        _others(
            publishers=_parts(fields, "264 260", "b"),
            language=coded[35:38].strip(" |#"),
            contents=_parts(fields, "505", "agrt"),
            urls=_parts(romanised, "856", "u"),
        ),
        id=_control(record, "001").strip() or None,
        title=title,
        abstract="\n".join(_parts(fields, "520", "ab")),
        dates=[*_YEAR.findall(coded[7:11]), *_parts(romanised, "264 260", "c")],
        authors=map(_trimmed, _parts(fields, _AUTHOR_TAGS, "abcq")),
        subjects=_headings(record.get_fields(*_SUBJECT_TAGS.split()), "653", "vxyz"),
    )


def _from_unimarc(record: Any) -> dict[str, Any]:
    """Convert a UNIMARC record. Its subfields have no punctuation between them, so it is added."""
    fields = [(field.tag, field) for field in record.fields]
    coded = "".join(_parts(fields, "100", "a")[:1])
    imprint_dates = " ".join(_parts(fields, "214 210", "d"))  # Such as "DL 2017".
    # A title in two scripts repeats field 200.
    titles = _parts(fields, "200", "aehi", " : ")
    return build_record(
        _others(
            publishers=_parts(fields, "214 210", "c", " ; "),
            language="".join(_parts(fields, "101", "a"))[:3],
            contents=_parts(fields, "327", "a", "\n"),
            urls=_parts(fields, "856", "u"),
        ),
        id=_control(record, "001").strip() or None,
        title=_trimmed(next(filter(_NON_LATIN_LETTER.search, titles), "".join(titles[:1]))),
        abstract="\n".join(_parts(fields, "330", "a")),
        dates=[*_YEAR.findall(coded[9:13]), *_YEAR.findall(imprint_dates)],
        authors=map(_trimmed, _parts(fields, "700 701 710 711 720 721", "ab", ", ")),
        subjects=_headings(record.get_fields(*_UNIMARC_SUBJECT_TAGS.split()), "610", "jxyz"),
    )


def _in_own_script(record: Any) -> Fields:
    """Return a record's fields, with each romanised one replaced by the field 880 linked to it.

    Some catalogues put the romanised form in 880 instead. Such a field replaces nothing.
    """
    originals: dict[tuple[str, int], list[Any]] = {}
    for field in record.get_fields("880"):
        link = _LINK.match(field.get("6", ""))
        if link and _NON_LATIN_LETTER.search(field.value()):
            originals.setdefault(_link_key(link[1], link[2]), []).append(field)
    fields = []
    for field in record.fields:
        link = _LINK.match(field.get("6", ""))
        key = _link_key(field.tag, link[2] if link else "-1")
        fields += [(field.tag, chosen) for chosen in originals.pop(key, [field])[:1]]
    return fields + [(tag, field) for (tag, _), unlinked in originals.items() for field in unlinked]


def _link_key(tag: str, number: str) -> tuple[str, int]:
    """A record has one title, so its two forms belong together whatever their links' numbers."""
    return tag, 0 if tag == "245" else int(number[:9])


def _parts(fields: Fields, tags: str, codes: str, separator: str = " ") -> list[str]:
    """Return the text of the subfields with these `codes`, for each field with one of `tags`."""
    wanted = tags.split()
    found = (_joined(field.get_subfields(*codes), separator) for t, field in fields if t in wanted)
    return [text for text in found if text]


def _joined(texts: Iterable[str], separator: str) -> str:
    """Join subfields. A `separator` with punctuation replaces any that the subfields end in."""
    texts = (_NON_SORTING_SIGNS.sub(r"\1", text) for text in texts)
    return separator.join(map(_trimmed, texts) if separator.strip() else texts)


def _control(record: Any, tag: str) -> str:
    return next((field.data or "" for field in record.get_fields(tag)), "")


def _others(
    publishers: list[str], language: str, contents: list[str], urls: list[str]
) -> dict[str, Any]:
    others = {
        "publisher": _trimmed("".join(publishers[:1])),
        "language": language,
        "contents": unicodedata.normalize("NFC", "\n".join(contents)),
        "url": urls,
    }
    return {name: value for name, value in others.items() if value}


def _headings(fields: Iterable[Any], keyword_tag: str, subdivision_codes: str) -> list[str]:
    """Return subject fields as a catalogue prints them, such as "Libraries--Automation".

    The field `keyword_tag` is a list of keywords, and gives a heading for each.
    """
    headings: list[str] = []
    for field in fields:
        if field.tag == keyword_tag:
            headings += field.get_subfields("a")
        else:
            text = "".join(
                ("--" if code in subdivision_codes else " ") + value.strip()
                for code, value in field.subfields
                if code.isalpha() and code != "e"
            )
            headings.append(text.removeprefix("--"))
    return [_trimmed(_NON_SORTING_SIGNS.sub(r"\1", heading)) for heading in headings]


def _trimmed(text: str) -> str:
    """Strip a field's trailing punctuation.

    The pattern is reversed, so `match` starts at the end.
    """
    trailing = _TRAILING_PUNCTUATION.match(text := text.strip())
    return text[: trailing.start()] if trailing else text
