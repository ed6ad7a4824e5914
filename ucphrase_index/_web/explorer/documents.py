"""A search hit as the explorer shows it: its strings, cut into marked and plain pieces."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ucphrase_index._base.dates import first_date
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.settings import ORIGIN
from ucphrase_index._stores.base import Document
from ucphrase_index._text.fields import Text, values_at

_TITLE, _LEAD, _LONGEST, _TEXTS = 250, 480, 20_000, 50


class Piece(NamedTuple):
    text: str
    phrase: str | None = None
    is_chosen: bool = False
    type: str | None = None


@dataclass(frozen=True)
class Excerpt:
    lead: list[Piece]
    rest: list[Piece]  # Shown on request.
    is_cut: bool


@dataclass(frozen=True)
class Shown:
    id: str
    date: str | None
    title: list[Piece]
    excerpts: list[Excerpt]
    keyphrases: list[str]
    topics: list[str]
    chips: list[str]  # Its values of the facet, or its keyphrases if it has none.


def show(
    collection: Collection,
    document: Document,
    chosen: Container[str],
    facet: str,
    by_type: bool = False,
) -> Shown:
    """`by_type` marks the typed spans in place of the others, which they may overlap."""
    source = document.source
    stored = source.get(collection.target)
    enrichment = stored if isinstance(stored, dict) else {}
    texts = [
        Text(field, item, value)
        for field in collection.fields
        for item, value in enumerate(v for v in values_at(source, field) if isinstance(v, str))
        if value.strip()
    ][:_TEXTS]
    spans = enrichment.get("typed_spans" if by_type else "spans") or ()
    pieces = [list(_pieces(text, spans, chosen)) for text in texts]
    has_title = len(texts) > 1 and len(texts[0].value) <= _TITLE
    return Shown(
        source.get(ORIGIN, {}).get("id", document.ref.id),
        first_date(values_at(source, collection.date_field)) if collection.date_field else None,
        pieces[0] if has_title else [],
        [_excerpt(p, len(t.value) > _LONGEST) for p, t in zip(pieces, texts, strict=True)][
            has_title:
        ],
        enrichment.get("keyphrases", []),
        enrichment.get("topics", []),
        enrichment.get(facet) or enrichment.get("keyphrases", []),
    )


def _pieces(
    text: Text, spans: Iterable[Mapping[str, Any]], chosen: Container[str]
) -> Iterator[Piece]:
    """Joined, they are the text. A span is left out if the text was edited under it."""
    value, position = text.value[:_LONGEST], 0
    for span in spans:
        start, end = span["start"], span["end"]
        if (
            (span["field"], span["item"]) == text[:2]
            and start >= position
            and value[start:end] == span["text"]
        ):
            yield Piece(value[position:start])
            words = span["phrase"].split()
            parts = (" ".join(words[i:j]) for j in range(len(words) + 1) for i in range(j))
            is_chosen = any(part in chosen for part in parts)
            yield Piece(span["text"], span["phrase"], is_chosen, span.get("type"))
            position = end
    yield Piece(value[position:])


def _excerpt(pieces: list[Piece], is_cut: bool) -> Excerpt:
    if sum(len(piece.text) for piece in pieces) < 1.3 * _LEAD:
        return Excerpt(pieces, [], is_cut)
    length = 0
    for position, piece in enumerate(pieces):
        if not piece.phrase and (space := piece.text.find(" ", max(0, _LEAD - length))) >= 0:
            lead, rest = Piece(piece.text[:space]), Piece(piece.text[space:])
            return Excerpt([*pieces[:position], lead], [rest, *pieces[position + 1 :]], is_cut)
        length += len(piece.text)
    return Excerpt(pieces, [], is_cut)
