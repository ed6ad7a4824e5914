"""A search as its address states it. Every link to documents is made here."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Selection
from ucphrase_index._trends.periods import Range, ordered
from ucphrase_index._web.explorer.rendering import url

Facet = Literal["topics", "keyphrases", "subjects"]
_PARAMETERS = {
    "topics": "phrase",
    "keyphrases": "keyphrase",
    "phrases": "mention",
    "subjects": "subject",
    "language": "language",
}

NO_KEYS = ("subjects", "language")  # The fields whose values are not in the vocabulary.

Filter = tuple[str, str | None]  # A field of the enrichment, and its value or None for any.


class Parameters(BaseModel):
    q: str = ""
    phrase: list[str] = Field([], max_length=50)  # Values of `facet`, or of the default one.
    facet: Facet | None = None
    keyphrase: list[str] = Field([], max_length=50)
    mention: list[str] = Field([], max_length=50)
    subject: list[str] = Field([], max_length=50)
    type: list[str] = Field([], max_length=50)
    language: str = ""
    start: str = ""
    end: str = ""
    enriched: bool = False
    show: Facet | None = None
    sort: Literal["", "newest", "oldest"] = ""
    p: int = 1


@dataclass(frozen=True)
class Asked:
    q: str = ""
    filters: tuple[Filter, ...] = ()
    start: str = ""  # These two are periods, and both are included.
    end: str = ""
    enriched: bool = False
    show: str | None = None  # The facet to list, if it is not the default one.
    sort: str = ""

    @classmethod
    def of(cls, collection: Collection, given: Parameters) -> "Asked":
        filters = (
            *collection.faceted(given.phrase, given.facet),
            *(("keyphrases", key) for key in collection.keys(given.keyphrase)),
            *(("phrases", key) for key in collection.keys(given.mention)),
            *(("subjects", heading) for heading in given.subject),
            *((f"types.{slug}", key) for slug, key in collection.typed(given.type)),
            *([collection.in_language(given.language)] if given.language else []),
        )
        start, end = ordered(given.start.strip(), given.end.strip())
        if (start or end or given.sort) and not collection.date_field:
            raise UsageError(str(collection.no_dates()))
        show, unique = given.show or given.facet, tuple(dict.fromkeys(filters))
        return cls(given.q, unique, start, end, given.enriched, show, given.sort)

    def selection(self, collection: Collection) -> Selection:
        selection = collection.filtered(collection.matching(self.q), self.filters)
        if self.start or self.end:
            dates = collection.dates
            start = Range.parse(self.start).start if self.start else dates.start
            end = Range.parse(self.end).end if self.end else dates.end
            selection = replace(selection, dates=replace(dates, start=start, end=end))
        return replace(selection, enriched=collection.target if self.enriched else None)

    def but(self, **changes: Any) -> "Asked":
        return replace(self, **changes)

    def also(self, field: str, value: str | None) -> "Asked":
        return replace(self, filters=tuple(dict.fromkeys((*self.filters, (field, value)))))

    def without(self, field: str, value: str | None) -> "Asked":
        return replace(self, filters=tuple(own for own in self.filters if own != (field, value)))

    def within(self, first: str, last: str) -> "Asked":
        """Narrowed to these periods, as far as they lie inside its own."""
        if self.start and Range.parse(self.start).start > Range.parse(first).start:
            first = self.start
        if self.end and Range.parse(self.end).end < Range.parse(last).end:
            last = self.end
        return replace(self, start=first, end=last)

    def parameters(self) -> list[tuple[str, str]]:
        pairs = [("q", self.q)]
        for field, value in self.filters:
            slug = field.removeprefix("types.")
            typed = "type", f"{slug}={value}" if value else slug
            pairs.append((_PARAMETERS[field], value or "") if field in _PARAMETERS else typed)
        pairs += [("start", self.start), ("end", self.end), ("enriched", "1" * self.enriched)]
        return [own for own in (*pairs, ("show", self.show or ""), ("sort", self.sort)) if own[1]]

    def url(self, path: str = "", **more: Any) -> str:
        return url(path, *self.parameters(), **more)
