"""Reads MARC 21 and UNIMARC records, from the exchange format, from XML or from JSON."""

import io
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, tostring
from xml.sax import SAXException

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.wording import plural
from ucphrase_index._formats.bibliographic import marc_encoding, marc_fields
from ucphrase_index._formats.source import Record, Source

DELETED = "marked as deleted"
_END_OF_RECORD = b"\x1d"
_LEADER_LENGTH = 24
# The types of record, at position 6 of the leader, that describe no document.
_OTHER_TYPES = "quvwxyz"


def read_marc(source: Source) -> Iterator[Record]:
    import pymarc

    logging.getLogger("pymarc").addHandler(logging.NullHandler())
    left_out: Counter[str] = Counter()
    if not source.encoding:
        marc_encoding.refuse_code_page(source.name, source.stream.peek().split(_END_OF_RECORD))
    for number, data in enumerate(_split_records(source), 1):
        location = f"{source.name}, record {number}"
        try:
            record = pymarc.Record(data, to_unicode=False)
        except (pymarc.PymarcException, ValueError, IndexError) as error:
            raise InputError(
                f"{location}: not valid MARC ({reason(error)}). Export it again, as MARCXML or "
                "in UTF-8."
            ) from None
        is_unimarc = marc_fields.is_unimarc(record)
        try:
            _decode(record, marc_encoding.decoder(location, data, source.encoding, is_unimarc))
        except UnicodeError:
            raise InputError(
                f"{location}: its text is not in {source.encoding or 'the encoding that it states'}"
                ". Export it in UTF-8, or give its `encoding`, such as cp1251 or koi8-r, and "
                "check the titles."
            ) from None
        if values := _values(record, left_out):
            yield Record(values, source.name, number, unit="record", is_bibliographic=True)
    note_left_out(source, left_out)


def is_xml_record(element: Element) -> bool:
    return element.tag.endswith("record") and any(
        element.find(f"{{*}}{name}") is not None for name in ("datafield", "controlfield", "leader")
    )


def from_xml(element: Element, left_out: Counter[str]) -> dict[str, Any] | None:
    """Return the fields of a MARCXML `<record>`, or None after counting it in `left_out`.

    Raises `ValueError` if it is not valid.
    """
    import pymarc

    try:
        return _values(pymarc.parse_xml_to_array(io.BytesIO(tostring(element)))[0], left_out)
    except (pymarc.PymarcException, LookupError, SAXException) as error:
        raise ValueError(f"not valid MARCXML ({reason(error)})") from None


def is_json_record(value: Mapping[str, Any]) -> bool:
    """Whether `value` is MARC-in-JSON: it has a list of `fields`, and a leader or a title tag."""
    fields, leader = value.get("fields"), value.get("leader")
    if not isinstance(fields, list) or not fields:
        return False
    if isinstance(leader, str) and len(leader) == _LEADER_LENGTH and leader[20:22] in ("45", "  "):
        return True
    return any(isinstance(field, dict) and field.keys() & {"245", "200"} for field in fields)


def with_json_converted(source: Source, records: Iterable[Record]) -> Iterator[Record]:
    """Give each record in MARC-in-JSON the common fields. Other records pass through unchanged."""
    left_out: Counter[str] = Counter()
    for record in records:
        if not is_json_record(record.values):
            yield record
        elif values := _values(_from_json(record), left_out):
            others = {k: v for k, v in record.values.items() if k not in ("leader", "fields")}
            values |= {name: value for name, value in others.items() if name not in values}
            yield record._replace(values=values, written=None, is_bibliographic=True)
    note_left_out(source, left_out)


def note_left_out(source: Source, left_out: Counter[str]) -> None:
    for why, count in left_out.items():
        source.note(f"{source.name}: left out {plural(count, 'record')} {why}.")


def _values(record: Any, left_out: Counter[str]) -> dict[str, Any] | None:
    """Return a record's fields. A record of no document is counted in `left_out` instead."""
    status, record_type = record.leader[5], record.leader[6]
    if record_type in _OTHER_TYPES:
        left_out["of holdings or authorities, and not of documents"] += 1
    elif status == "d":
        left_out[DELETED] += 1
    else:
        return marc_fields.common_fields(record)
    return None


def _from_json(source_record: Record) -> Any:
    """Build a pymarc record. pymarc's `JSONReader` would open a file that a string names."""
    import pymarc

    record = pymarc.Record()
    try:
        leader = source_record.values.get("leader") or ""
        record.leader = pymarc.Leader(leader.ljust(_LEADER_LENGTH))
        for field in source_record.values["fields"]:
            [(tag, content)] = field.items()
            if isinstance(content, dict):
                pairs = (pair for part in content["subfields"] for pair in part.items())
                subfields = [pymarc.Subfield(code, str(text)) for code, text in pairs if text]
                record.add_field(pymarc.Field(tag, subfields=subfields))
            else:
                record.add_field(pymarc.Field(tag, data=str(content)))
    except (pymarc.PymarcException, AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            f"{source_record.location}: not valid MARC-in-JSON, which has a leader of 24 "
            "characters and fields such as "
            '{"245": {"subfields": [{"a": "..."}]}}. Mend that record, or export it as MARCXML.'
        ) from None
    return record


def _decode(record: Any, decode: Callable[[bytes], str]) -> None:
    """Replace the bytes in a record's fields by text."""
    for field in record.fields:
        if field.is_control_field():
            # MARC-8's decoder would drop control characters, and so shift the positions in 008.
            field.data = field.data.decode() if field.data.isascii() else decode(field.data)
        else:
            field.subfields = [part._replace(value=decode(part.value)) for part in field.subfields]


def _split_records(source: Source) -> Iterator[bytes]:
    """Yield each record's bytes, splitting at the end-of-record byte.

    The lengths in the leaders are not used, since some exports add a line break after each record.
    """
    rest: list[bytes] = []
    for block in iter(partial(source.stream.read, 1 << 20), b""):
        *ends, unfinished = block.split(_END_OF_RECORD)
        for end in ends:
            yield b"".join((*rest, end, _END_OF_RECORD)).lstrip(b"\xef\xbb\xbf\r\n ")
            rest = []
        rest.append(unfinished)
    if b"".join(rest).strip(b"\0\x1a\r\n "):
        raise InputError(f"{source.name} ends inside a MARC record. Export or copy it again.")
