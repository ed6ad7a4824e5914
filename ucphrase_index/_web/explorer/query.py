"""A search, parsed from a URL and written back to one. Every link to documents is made here."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Selection
from ucphrase_index._trends.periods import Range, ordered
from ucphrase_index._web.explorer.rendering import url

Facet = Literal["topics", "keyphrases", "subjects"]
_PARAMETER_OF_FIELD = {
    "areas": "area",
    "topics": "phrase",
    "keyphrases": "keyphrase",
    "phrases": "mention",
    "subjects": "subject",
    "language": "language",
}

NON_VOCABULARY_FIELDS = ("areas", "subjects", "language")

# A field of the enrichment and the value that it must have. None matches any value.
Filter = tuple[str, str | None]


class SearchParameters(BaseModel):
    """The query string of a search, before its phrases are turned into vocabulary keys."""

    q: str = ""
    phrase: list[str] = Field([], max_length=50)  # Values of `facet` or the default facet.
    facet: Facet | None = None
    area: list[str] = Field([], max_length=50)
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
    by_count: bool = False
    p: int = 1  # The page number.


@dataclass(frozen=True)
class SearchQuery:
    """A search: the typed text, the filters, the dates and the order of the results."""

    q: str = ""
    filters: tuple[Filter, ...] = ()
    start: str = ""  # `start` and `end` are periods such as "2023-04", and both are included.
    end: str = ""
    enriched: bool = False
    show: str | None = None  # The facet to list, if it is not the default one.
    sort: str = ""
    by_count: bool = False  # List the commonest facet values, and not those chosen for the search.

    @classmethod
    def of(cls, collection: Collection, params: SearchParameters) -> "SearchQuery":
        filters = (
            *(("areas", collection.area_key(name)) for name in params.area),
            *collection.faceted(params.phrase, params.facet),
            *(("keyphrases", key) for key in collection.keys(params.keyphrase)),
            *(("phrases", key) for key in collection.keys(params.mention)),
            *(("subjects", heading) for heading in params.subject),
            *((f"types.{slug}", key) for slug, key in collection.typed(params.type)),
            *([collection.in_language(params.language)] if params.language else []),
        )
        start, end = ordered(params.start.strip(), params.end.strip())
        if (start or end or params.sort) and not collection.date_field:
            raise UsageError(str(collection.no_dates()))
        show, unique = params.show or params.facet, tuple(dict.fromkeys(filters))
        return cls(
            params.q, unique, start, end, params.enriched, show, params.sort, params.by_count
        )

    def selection(self, collection: Collection) -> Selection:
        selection = collection.filtered(collection.matching(self.q), self.filters)
        if self.start or self.end:
            dates = collection.dates
            start = Range.parse(self.start).start if self.start else dates.start
            end = Range.parse(self.end).end if self.end else dates.end
            selection = replace(selection, dates=replace(dates, start=start, end=end))
        return replace(selection, enriched=collection.target if self.enriched else None)

    def with_changes(self, **changes: Any) -> "SearchQuery":
        return replace(self, **changes)

    def with_filter(self, field: str, value: str | None) -> "SearchQuery":
        return replace(self, filters=tuple(dict.fromkeys((*self.filters, (field, value)))))

    def without_filter(self, field: str, value: str | None) -> "SearchQuery":
        return replace(self, filters=tuple(pair for pair in self.filters if pair != (field, value)))

    def within(self, first: str, last: str) -> "SearchQuery":
        """Narrows the dates to `first`..`last`, without widening a range that is already set."""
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
            pairs.append(
                (_PARAMETER_OF_FIELD[field], value or "") if field in _PARAMETER_OF_FIELD else typed
            )
        pairs += [("start", self.start), ("end", self.end)]
        pairs += [("enriched", "1" if self.enriched else "")]
        pairs += [("show", self.show or ""), ("sort", self.sort)]
        pairs += [("by_count", "1" if self.by_count else "")]
        return [(name, value) for name, value in pairs if value]

    def url(self, path: str = "", **more: Any) -> str:
        return url(path, *self.parameters(), **more)
