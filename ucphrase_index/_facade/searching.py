"""`search`, with what its tables need beside the result."""

from collections.abc import Iterator
from typing import Any

from ucphrase_index._analysis.fields import values_at
from ucphrase_index._base.options.reading import FACETS, SearchOptions
from ucphrase_index._base.results import Hit, SearchResult, is_enrichment
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.queries import caveat_of
from ucphrase_index._catalog.search import search
from ucphrase_index._catalog.snapshot import cached_terms
from ucphrase_index._facade.handle import OpenIndex

_EXCERPT = 90


def search_for_tables(
    index: OpenIndex, options: SearchOptions
) -> tuple[SearchResult, dict[str, str], list[str]]:
    """The result, each type's name by its slug, and the caveats to print beneath."""
    collection = index.collection()
    return search(collection, options), collection.types, list(_caveats(collection, options))


def _caveats(collection: Collection, options: SearchOptions) -> Iterator[str]:
    """A sentence for each filter that finds fewer or other documents than its name suggests."""
    if caveat := caveat_of(collection, options.query):
        yield caveat
    if not (options.mentions or options.phrases):
        return
    if not (terms := cached_terms(collection.store, collection.index, collection.settings)):
        return
    for asked, key in zip(options.mentions, collection.keys(options.mentions), strict=True):
        if not terms.counts(key):
            yield (
                f"'{asked}' is not one of the collection's terms, so only the documents that have "
                f"it as a phrase are found. Search for '\"{asked}\"' to find every use."
            )
    is_topics = collection.facet(options.facet) == "topics"
    for name, key in collection.faceted(options.phrases, options.facet):
        if is_topics and name != "topics":
            yield f"'{key}' is no topic, so it was looked for among the keyphrases."


def hit_row(hit: Hit) -> dict[str, Any]:
    """A table's row for a hit: its id, the start of its text, and its best facet values."""
    enriched = filter(is_enrichment, hit.source.values())
    enrichment: dict[str, Any] = next(enriched, {})
    paths = [span["field"] for span in enrichment.get("spans", [])[:1]] or ["title", "text"]
    values = (value for path in paths for value in values_at(hit.source, path))
    text = " ".join(str(next(filter(None, values), "")).split())
    excerpt = text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…"
    best = {name: enrichment.get(name, [])[:3] for name in FACETS}
    return {"id": hit.id, "text": excerpt, **best}
