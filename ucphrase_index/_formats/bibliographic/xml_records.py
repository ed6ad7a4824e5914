"""Finds the MARCXML and Dublin Core records of an XML file, also inside an OAI-PMH reply.

No entity is expanded, and nothing is fetched.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._formats.bibliographic import dublin_core, marc
from ucphrase_index._formats.source import Record, Source

_ABOUT_TAGS = ("{http://www.openarchives.org/OAI/2.0/}about", "about")


def read_xml(source: Source) -> Iterator[Record]:
    number, has_live_header = 0, False
    left_out: Counter[str] = Counter()
    header: Element | None = None
    for element in _elements(source):
        name, text = element.tag.rpartition("}")[2], (element.text or "").strip()
        if name == "header":
            header, is_deleted = element, element.get("status") == "deleted"
            left_out.update([marc.DELETED] * is_deleted)
            has_live_header |= not is_deleted
        elif name == "error" and "openarchives" in element.tag:
            raise InputError(
                f"{source.name} holds the repository's error {element.get('code')} "
                f"({text[:200]}), and no records. Harvest it again."
            )
        elif name == "resumptionToken" and text:
            source.note(f"{source.name} is one page of a harvest. Load its other pages too.")
        elif marc.is_xml_record(element) or dublin_core.is_record(element):
            number += 1
            if header is None or header.get("status") != "deleted":
                values = _values(element, header, f"{source.name}, record {number}", left_out)
                if values:
                    yield Record(values, source.name, number, unit="record", is_bibliographic=True)
            header = None
            element.clear()
    if not number and (has_live_header or not left_out):
        raise InputError(
            f"{source.name} is XML with no MARCXML or Dublin Core record in it. From a repository, "
            "harvest with metadataPrefix=oai_dc or marcxml."
        )
    marc.note_left_out(source, left_out)


def _values(
    element: Element, header: Element | None, location: str, left_out: Counter[str]
) -> dict[str, Any] | None:
    """Return the fields of a MARCXML or Dublin Core record, or None if it is left out."""
    id_ = header.findtext("{*}identifier", "").strip() if header is not None else None
    if marc.is_xml_record(element):
        try:
            values = marc.from_xml(element, left_out)
        except ValueError as error:
            raise InputError(f"{location}: {error}. Mend or remove that record.") from None
        return values and ({"id": id_} if id_ else {}) | values
    sets = [spec.text for spec in header.findall("{*}setSpec")] if header is not None else []
    return dublin_core.from_xml(element, id_, {"sets": sets} if sets else {})


def _elements(source: Source) -> Iterator[Element]:
    """Yield each XML element when its end tag is read, so children come before their parent.

    OAI-PMH's `about` blocks are skipped. They describe a record's rights or origin, often in Dublin
    Core, and are no records themselves.
    """
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    try:
        with source.text() as text:
            about: Element | None = None
            for event, element in iterparse(text, ("start", "end")):
                if about is None and element.tag in _ABOUT_TAGS:
                    about = element
                elif about is not None and element is about:
                    about.clear()
                    about = None
                elif about is None and event == "end":
                    yield element
    except DefusedXmlException:
        raise InputError(
            f"{source.name} declares XML entities, which are never expanded. Export it again "
            "without a DOCTYPE."
        ) from None
    except ParseError as error:
        raise InputError(
            f"{source.name} is not well-formed XML ({reason(error)}). Export or copy it again."
        ) from None
