"""Reads a record of unqualified or qualified Dublin Core."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from ucphrase_index._formats.bibliographic.fields import build_record, one_or_many

NAMESPACES = ("{http://purl.org/dc/elements/1.1/}", "{http://purl.org/dc/terms/}")


def is_record(element: Element) -> bool:
    return any(child.tag.startswith(NAMESPACES) for child in element)


def from_xml(element: Element, id_: str | None, header: Mapping[str, Any]) -> dict[str, Any]:
    """Return a Dublin Core record's fields. `id_` and `header` come from its OAI-PMH header."""
    found: dict[str, list[str]] = {}
    for child in element:
        if text := "".join(child.itertext()).strip():
            found.setdefault(child.tag.rpartition("}")[2], []).append(text)
    title, *other_titles = found.pop("title", [""])
    abstracts = found.pop("abstract", None) or found.pop("description", [])
    authors, subjects = found.pop("creator", []), found.pop("subject", [])
    dates = found.pop("date", [])
    found |= {"other_titles": other_titles, "dates": dates if len(dates) > 1 else []}
    return build_record(
        {name: one_or_many(texts) for name, texts in found.items() if texts} | dict(header),
        id=id_ or next(iter(found.get("identifier", ())), None),
        title=" ".join(title.split()),
        abstract="\n".join(abstracts),
        # The earliest dc:date comes first, since repositories also list when they received a work.
        dates=[*found.get("issued", ()), *sorted(dates), *found.get("created", ())],
        authors=authors,
        subjects=[part for subject in subjects for part in subject.split(";")],
    )
