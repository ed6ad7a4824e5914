"""Warns of the parts of a search that do not do what a user would expect."""

from collections.abc import Iterator

from ucphrase_index._base.options.reading import SearchOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.queries import caveat_of
from ucphrase_index._catalog.snapshot import cached_terms


def search_warnings(collection: Collection, options: SearchOptions) -> Iterator[str]:
    """A sentence for each filter that finds fewer or other documents than its name suggests."""
    if caveat := caveat_of(collection, options.query):
        yield caveat
    for name in options.areas:
        if collection.area_key(name) not in collection.area_labels:
            yield f"'{name}' is no area's key or label. The command areas lists them."
    if not (options.mentions or options.phrases):
        return
    if not cached_terms(collection.store, collection.index, collection.settings):
        return
    for asked, key in zip(options.mentions, collection.keys(options.mentions), strict=True):
        if not collection.counts_every_use(key):
            yield (
                f"'{asked}' is not one of the collection's terms, so only the documents that have "
                f"it as a phrase are found. Search for '\"{asked}\"' to find every use."
            )
    is_topics = collection.facet(options.facet) == "topics"
    for name, key in collection.faceted(options.phrases, options.facet):
        if is_topics and name != "topics":
            yield f"'{key}' is no topic, so the documents that use it are found."
