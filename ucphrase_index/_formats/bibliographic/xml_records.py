"""Finds the MARCXML and Dublin Core records of an XML file, also inside an OAI-PMH reply.

No entity is expanded, and nothing is fetched.
"""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._base.wording import plural
from ucphrase_index._formats.bibliographic import dublin_core, marc
from ucphrase_index._formats.source import Record, Source


def read_xml(source: Source) -> Iterator[Record]:
    number = deleted = 0
    header: Element | None = None
    for element in _elements(source):
        name, text = element.tag.rpartition("}")[2], (element.text or "").strip()
        if name == "header":
            header, deleted = element, deleted + (element.get("status") == "deleted")
        elif name == "error" and "openarchives" in element.tag:
            raise InputError(
                f"{source.name} holds the repository's error {element.get('code')} "
                f"({text[:200]}), and no records. Harvest it again."
            )
        elif name == "resumptionToken" and text:
            source.note(f"{source.name} is one page of a harvest. Load its other pages too.")
        elif (
            values := _values(element, header, f"{source.name}, record {number + 1}")
        ) is not None:
            number, header = number + 1, None
            element.clear()
            yield Record(values, source.name, number, unit="record", is_bibliographic=True)
    if deleted:
        source.note(f"{source.name}: left out {plural(deleted, 'record')} marked as deleted.")
    elif not number:
        raise InputError(
            f"{source.name} is XML with no MARCXML or Dublin Core record in it. From a repository, "
            "harvest with metadataPrefix=oai_dc or marcxml."
        )


def _values(element: Element, header: Element | None, location: str) -> dict[str, Any] | None:
    """Return the fields of a MARCXML or Dublin Core record, or None for any other element."""
    id_ = header.findtext("{*}identifier", "").strip() if header is not None else None
    if element.tag.endswith("record") and element.find("{*}datafield") is not None:
        try:
            return ({"id": id_} if id_ else {}) | marc.from_xml(element)
        except ValueError as error:
            raise InputError(f"{location}: {error}. Mend or remove that record.") from None
    if not dublin_core.is_record(element):
        return None
    sets = [spec.text for spec in header.findall("{*}setSpec")] if header is not None else []
    return dublin_core.from_xml(element, id_, {"sets": sets} if sets else {})


def _elements(source: Source) -> Iterator[Element]:
    """Yield each XML element when its end tag is read, so children come before their parent."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    try:
        with source.text() as text:
            yield from (element for _, element in iterparse(text))
    except DefusedXmlException:
        raise InputError(
            f"{source.name} declares XML entities, which are never expanded. Export it again "
            "without a DOCTYPE."
        ) from None
    except ParseError as error:
        raise InputError(
            f"{source.name} is not well-formed XML ({reason(error)}). Export or copy it again."
        ) from None
