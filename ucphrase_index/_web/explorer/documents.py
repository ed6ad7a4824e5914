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
from ucphrase_index._phrases.evidence import read_evidence
from ucphrase_index._stores.base import Document
from ucphrase_index._web.explorer.formatting import Formatting, readable
from ucphrase_index._web.explorer.highlighting import Highlighter, Piece

_EXCERPT_CHARS = 480
_CONTEXT_CHARS = 120  # The text that an excerpt shows before its first match.
_MAX_EXCERPTS = 2
_AUTHORS = re.compile("(?i)authors?|creators?")


class Excerpt(NamedTuple):
    field: str
    pieces: list[Piece]
    has_before: bool = False
    has_after: bool = False


@dataclass(frozen=True)
class DocumentView:
    index: str
    id: str
    routing: str | None
    date: str | None
    authors: list[str]
    title: list[Piece]
    excerpts: list[Excerpt]
    enrichment: Mapping[str, Any]

    @property
    def spellings(self) -> dict[str, str]:
        """How the document writes each of its phrases."""
        phrases, evidence = self.enrichment.get("phrases", ()), self.enrichment.get("evidence", "")
        try:
            return {entry.phrase: entry.label for entry in read_evidence(phrases, str(evidence))}
        except ValueError:  # Someone has edited the enrichment.
            return {}

    def chips(self, facet: str) -> list[tuple[str, str]]:
        """Returns (field, value) pairs for the facet, or for keyphrases if the facet is empty."""
        field = facet if self.enrichment.get(facet) else "keyphrases"
        return [(field, value) for value in self.enrichment.get(field, ())]


def view_of(
    collection: Collection,
    document: Document,
    highlighter: Highlighter,
    by_type: bool = False,
    whole: bool = False,
) -> DocumentView:
    """Prepares a document for the templates: as excerpts or, with `whole`, in full.

    `by_type` highlights the typed spans instead of the phrase spans, since the two may overlap.
    """
    source = document.source
    enrichment = stored if isinstance(stored := source.get(collection.target), dict) else {}
    spans = enrichment.get("typed_spans" if by_type else "spans") or ()
    texts = [
        Text(field, item, value)
        for field in collection.fields
        for item, value in enumerate(v for v in values_at(source, field) if isinstance(v, str))
        if value.strip()
    ]
    highlighter.begin_document(texts)
    title = title_among(texts)
    rest = [text for text in texts if text is not title]
    if whole:
        excerpts = [Excerpt(t.field, highlighter.pieces(t, spans, 0, len(t.value))) for t in rest]
    else:
        matched = [(text, highlighter.first_match(text.value)) for text in rest]
        shown = sorted(matched, key=lambda pair: pair[1] is None)[:_MAX_EXCERPTS]
        excerpts = [
            _excerpt(t, highlighter, spans, at or 0) for t, at in matched if (t, at) in shown
        ]
    origin = source.get(ORIGIN) or {"index": document.ref.index_name, "id": document.ref.id}
    authors = (values_at(source, name) for name in source if _AUTHORS.fullmatch(name))
    return DocumentView(
        origin["index"],
        origin["id"],
        origin.get("routing", document.ref.routing),
        _date(values_at(source, collection.date_field)) if collection.date_field else None,
        [
            name
            for name in next(filter(None, authors), [])
            if isinstance(name, str) and name.strip()
        ],
        highlighter.pieces(title, spans, 0, len(title.value)) if title else [],
        excerpts,
        enrichment,
    )


def _excerpt(text: Text, highlighter: Highlighter, spans: Any, match: int) -> Excerpt:
    """Returns the text around the offset `match`. A short text is returned whole."""
    value, low, high = text.value, 0, len(text.value)
    formatting = highlighter.formatting(value)
    if high > 1.3 * _EXCERPT_CHARS:
        if match > _EXCERPT_CHARS - _CONTEXT_CHARS:
            low = _boundary(
                value, formatting, min(match - _CONTEXT_CHARS, high - _EXCERPT_CHARS), match
            )
        high = _boundary(
            value,
            formatting,
            low + _EXCERPT_CHARS,
            min(high, low + _EXCERPT_CHARS + _CONTEXT_CHARS),
        )
    return Excerpt(
        text.field, highlighter.pieces(text, spans, low, high), low > 0, high < len(value)
    )


def _boundary(text: str, formatting: Formatting, position: int, limit: int) -> int:
    """Returns the first space from `position` on that is outside markup, or else `limit`."""
    spaces = (at for at in range(position, limit) if text[at].isspace())
    return next((at for at in spaces if not formatting.is_inside(at)), limit)


def _date(values: list[Any]) -> str | None:
    """Returns the earliest date, as precise as it was written: "2023", "2023-04" or a day."""
    dates = []
    for value in values:
        with suppress(ValueError):
            dates.append(to_iso_period(value))
    return min(dates, default=None)


def user_fields(source: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Returns the fields that enrichment did not add, by dotted path and in document order."""
    fields: dict[str, list[Any]] = {}
    original = {k: v for k, v in source.items() if k != ORIGIN and not is_enrichment(v)}
    for path, value in leaves(original):
        if not isinstance(value, dict):
            fields.setdefault(path, []).append(value)
    return fields


def other_fields(collection: Collection, source: Mapping[str, Any]) -> dict[str, list[str]]:
    """Returns the user's fields that were not tagged and do not repeat a tagged field."""
    tagged = [values_at(source, field) for field in collection.fields]
    return {
        path: shown
        for path, values in user_fields(source).items()
        if values not in tagged and not any(path.startswith(f"{f}.") for f in collection.fields)
        if (shown := [text for value in values if (text := readable(str(value)).strip())])
    }
