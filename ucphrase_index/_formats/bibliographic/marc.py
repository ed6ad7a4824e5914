"""Reads MARC 21 bibliographic records, from the exchange format or from MARCXML."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, tostring

import regex

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._formats.bibliographic.fields import build_record
from ucphrase_index._formats.decoding import codec_named
from ucphrase_index._formats.source import Record, Source

_END_OF_RECORD = b"\x1d"
_AUTHOR_TAGS = ("100", "110", "111", "700", "710", "711")
_SUBJECT_TAGS = ("600", "610", "611", "630", "647", "648", "650", "651", "653")
# The subfields that subdivide a subject heading by form, topic, period and place.
_SUBDIVISION_CODES = "vxyz"
# The punctuation that cataloguers put at the end of a field, as in "Moby Dick /". The full stop of
# an initial or an ellipsis is not matched.
_TRAILING_PUNCTUATION = regex.compile(r"(?:[\s/:;,=]|(?<!\b\w)(?<!\.)\.)*", regex.REVERSE)


def read_marc(source: Source) -> Iterator[Record]:
    import pymarc

    logging.getLogger("pymarc").addHandler(logging.NullHandler())
    codec = codec_named(source.encoding).removesuffix("-sig") if source.encoding else None
    for number, data in enumerate(_split_records(source), 1):
        try:
            # Many systems write UTF-8 although the record's leader says that it is MARC-8.
            options = {"file_encoding": codec} if codec else {"force_utf8": _is_utf_8(data)}
            record = pymarc.Record(data, **options)
        except (pymarc.PymarcException, ValueError, IndexError) as error:
            raise InputError(
                f"{source.name}, record {number}: not valid MARC 21 ({reason(error)}). Export it "
                "again, as MARCXML or in UTF-8."
            ) from None
        yield Record(_values(record), source.name, number, unit="record", is_bibliographic=True)


def from_xml(element: Element) -> dict[str, Any]:
    """Return the fields of a MARCXML `<record>`. Raises `ValueError` if it is not valid."""
    import pymarc

    try:
        return _values(pymarc.parse_xml_to_array(io.BytesIO(tostring(element)))[0])
    except (pymarc.PymarcException, LookupError) as error:
        raise ValueError(f"not valid MARCXML ({reason(error)})") from None


def _is_utf_8(data: bytes) -> bool:
    """Whether a record is valid UTF-8 beyond ASCII. MARC-8 writes other scripts in ASCII bytes."""
    return not data.isascii() and data.decode(errors="ignore").encode() == data


def _split_records(source: Source) -> Iterator[bytes]:
    """Yield each record's bytes, splitting at the end-of-record byte.

    The lengths in the leaders are not used, since some exports add a line break after each record.
    """
    rest = b""
    for block in iter(partial(source.stream.read, 1 << 20), b""):
        *whole, rest = (rest + block).split(_END_OF_RECORD)
        yield from (data.lstrip(b"\xef\xbb\xbf\r\n ") + _END_OF_RECORD for data in whole)
    if rest.strip(b"\0\x1a\r\n "):
        raise InputError(f"{source.name} ends inside a MARC record. Export or copy it again.")


def _values(record: Any) -> dict[str, Any]:
    def parts(tags: tuple[str, ...], codes: str) -> list[str]:
        found = (" ".join(field.get_subfields(*codes)) for field in record.get_fields(*tags))
        return [text for text in found if text]

    def control(tag: str) -> str:
        return next((field.data or "" for field in record.get_fields(tag)), "")

    fields: dict[str, list[str]] = {}
    for field in record.fields:
        text = field.data or " ".join(f"${code} {value}" for code, value in field.subfields)
        fields.setdefault(field.tag, []).append(unicodedata.normalize("NFC", text))
    imprint = ("264", "260")
    others = {
        "publisher": _trimmed(next(iter(parts(imprint, "b")), "")),
        "language": control("008")[35:38].strip(" |#"),
        "contents": unicodedata.normalize("NFC", "\n".join(parts(("505",), "agrt"))),
        "url": parts(("856",), "u"),
    }
    return build_record(
        {name: value for name, value in others.items() if value}
        | {"marc": {"leader": str(record.leader), **fields}},
        id=control("001").strip() or None,
        title=_trimmed(" ".join(parts(("245",), "abnp"))),
        abstract="\n".join(parts(("520",), "ab")),
        dates=[*re.findall(r"^[12]\d{3}", control("008")[7:11]), *parts(imprint, "c")],
        authors=map(_trimmed, parts(_AUTHOR_TAGS, "abcq")),
        subjects=[
            heading for field in record.get_fields(*_SUBJECT_TAGS) for heading in _headings(field)
        ],
    )


def _headings(field: Any) -> list[str]:
    """Return a subject field as a catalogue prints it, such as "Libraries--Automation".

    Field 653 is a list of keywords, and gives a heading for each.
    """
    if field.tag == "653":
        return list(map(_trimmed, field.get_subfields("a")))
    text = "".join(
        ("--" if code in _SUBDIVISION_CODES else " ") + value.strip()
        for code, value in field.subfields
        if code.isalpha() and code != "e"
    )
    return [_trimmed(text.removeprefix("--"))]


def _trimmed(text: str) -> str:
    """Strip a field's trailing punctuation.

    The pattern is reversed, so `match` starts at the end.
    """
    trailing = _TRAILING_PUNCTUATION.match(text := text.strip())
    return text[: trailing.start()] if trailing else text
