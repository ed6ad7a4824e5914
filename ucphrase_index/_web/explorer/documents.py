"""A document as the explorer shows it: as a card among results, whole, or as a row of a table."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ucphrase_index._analysis.fields import Text, leaves, title_among, values_at
from ucphrase_index._base.dates import to_iso_period
from ucphrase_index._base.results import is_enrichment
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import ORIGIN
from ucphrase_index._stores.base import Document
from ucphrase_index._web.explorer.marking import Marker, Piece, is_in_markup, readable

_LEAD, _BEFORE, _EXCERPTS = 480, 120, 2
_AUTHORS = re.compile("(?i)authors?|creators?")


class Excerpt(NamedTuple):
    field: str
    pieces: list[Piece]
    has_before: bool = False
    has_after: bool = False


@dataclass(frozen=True)
class Shown:
    index: str
    id: str
    routing: str | None
    date: str | None
    authors: list[str]
    title: list[Piece]
    excerpts: list[Excerpt]
    enrichment: Mapping[str, Any]

    def chips(self, facet: str) -> list[tuple[str, str]]:
        """Its values of the facet, or its keyphrases if it has none, each with its field."""
        field = facet if self.enrichment.get(facet) else "keyphrases"
        return [(field, value) for value in self.enrichment.get(field, ())]


def show(
    collection: Collection,
    document: Document,
    marker: Marker,
    by_type: bool = False,
    whole: bool = False,
) -> Shown:
    """`by_type` marks the typed spans in place of the others, which they may overlap."""
    source = document.source
    enrichment = stored if isinstance(stored := source.get(collection.target), dict) else {}
    spans = enrichment.get("typed_spans" if by_type else "spans") or ()
    texts = [
        Text(field, item, value)
        for field in collection.fields
        for item, value in enumerate(v for v in values_at(source, field) if isinstance(v, str))
        if value.strip()
    ]
    title = title_among(texts)
    rest = [text for text in texts if text is not title]
    if whole:
        excerpts = [Excerpt(t.field, marker.pieces(t, spans, 0, len(t.value))) for t in rest]
    else:
        matched = [(text, marker.first(text.value)) for text in rest]
        shown = sorted(matched, key=lambda own: own[1] is None)[:_EXCERPTS]
        excerpts = [_excerpt(t, marker, spans, at or 0) for t, at in matched if (t, at) in shown]
    origin = source.get(ORIGIN) or {"index": document.ref.index_name, "id": document.ref.id}
    authors = (values_at(source, name) for name in source if _AUTHORS.fullmatch(name))
    return Shown(
        origin["index"],
        origin["id"],
        origin.get("routing", document.ref.routing),
        _date(values_at(source, collection.date_field)) if collection.date_field else None,
        [own for own in next(filter(None, authors), []) if isinstance(own, str) and own.strip()],
        marker.pieces(title, spans, 0, len(title.value)) if title else [],
        excerpts,
        enrichment,
    )


def _excerpt(text: Text, marker: Marker, spans: Any, match: int) -> Excerpt:
    """Around the first match."""
    value, low, high = text.value, 0, len(text.value)
    if high > 1.3 * _LEAD:
        if match > _LEAD - _BEFORE:
            low = _boundary(value, min(match - _BEFORE, high - _LEAD), match)
        high = _boundary(value, low + _LEAD, min(high, low + _LEAD + _BEFORE))
    return Excerpt(text.field, marker.pieces(text, spans, low, high), low > 0, high < len(value))


def _boundary(text: str, position: int, limit: int) -> int:
    spaces = (at for at in range(position, limit) if text[at].isspace())
    return next((at for at in spaces if not is_in_markup(text, at)), limit)


def _date(values: list[Any]) -> str | None:
    """As precise as it was written."""
    dates = []
    for value in values:
        with suppress(ValueError):
            dates.append(to_iso_period(value))
    return min(dates, default=None)


def own_fields(source: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The user's values by their dotted paths, in the document's order."""
    fields: dict[str, list[Any]] = {}
    own = {k: v for k, v in source.items() if k != ORIGIN and not is_enrichment(v)}
    for path, value in leaves(own):
        if not isinstance(value, dict):
            fields.setdefault(path, []).append(value)
    return fields


def other_fields(collection: Collection, source: Mapping[str, Any]) -> dict[str, list[str]]:
    """Those that were not tagged, and do not just repeat one that was."""
    tagged = [values_at(source, field) for field in collection.fields]
    return {
        path: shown
        for path, values in own_fields(source).items()
        if values not in tagged and not any(path.startswith(f"{f}.") for f in collection.fields)
        if (shown := [text for value in values if (text := readable(str(value)).strip())])
    }
