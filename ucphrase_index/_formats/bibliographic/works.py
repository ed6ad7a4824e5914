"""Converts the works that Crossref and OpenAlex return to the common bibliographic fields."""

from collections.abc import Iterator, Mapping
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.dates import from_date_parts
from ucphrase_index._formats.bibliographic.fields import build_record

INVERTED_ABSTRACT = "abstract_inverted_index"


def from_crossref(work: Mapping[str, Any]) -> dict[str, Any]:
    def names() -> Iterator[str]:
        for author in work.get("author") or ():
            yield ", ".join(_texts(author, "family", "given", "name"))

    return build_record(
        work,
        id=next(iter(_texts(work, "DOI")), None),
        title=": ".join(_texts(work, "title")[:1] + _texts(work, "subtitle")[:1]),
        abstract="\n".join(_texts(work, "abstract")),
        dates=[from_date_parts(work.get(name)) for name in ("issued", "published", "created")],
        authors=names(),
        subjects=_texts(work, "subject"),
    )


def from_openalex(work: Mapping[str, Any]) -> dict[str, Any]:
    """Convert an OpenAlex work, rebuilding its abstract from the inverted index.

    The inverted index is dropped, because Elasticsearch would map each of its words as a field.
    """
    index = work.get(INVERTED_ABSTRACT)
    placed = (
        (place, word)
        for word, places in (index.items() if isinstance(index, dict) else ())
        for place in values_at(places, "")
        if isinstance(place, int)
    )
    return build_record(
        {name: value for name, value in work.items() if name != INVERTED_ABSTRACT},
        id=next(iter(_texts(work, "id")), None),
        title=next(iter(_texts(work, "title", "display_name")), None),
        abstract=" ".join(word for _, word in sorted(placed)) or "".join(_texts(work, "abstract")),
        dates=_texts(work, "publication_date", "publication_year"),
        authors=_texts(work, "authorships.author.display_name"),
        subjects=_texts(work, "keywords.display_name") or _texts(work, "topics.display_name"),
    )


def _texts(source: Any, *paths: str) -> list[str]:
    return [str(value) for path in paths for value in values_at(source, path)]
