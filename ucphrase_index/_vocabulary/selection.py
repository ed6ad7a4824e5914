"""Selects the vocabulary's entries that the options ask for, and writes them in each format."""

import codecs
from collections.abc import Callable
from itertools import islice
from typing import BinaryIO, TextIO, cast
from urllib.parse import quote

from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.reading import ListingOptions, TrendOptions
from ucphrase_index._base.spreadsheet import write_csv
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Store
from ucphrase_index._vocabulary.listing import Listing, gaps, related, skos, synonyms, vocabulary

_RISING_PHRASES = 100
_CSV_COLUMNS = "rank phrase label quality doc_count count first_seen variants acronyms".split()


def select_entries(
    store: Store, index: str, top: int | None, options: ListingOptions, note: Callable[[str], None]
) -> Listing:
    has_relations = options.relations or options.phrases
    if options.missing_from and has_relations:
        raise UsageError("`missing_from` does not go with `relations` or `phrases`. Leave one out.")
    listing = vocabulary(store, index, top, options)
    if options.missing_from:
        from ucphrase_index._formats.terms import read_terms

        collection, terms = Collection.open(store, index), read_terms(options.missing_from)
        missing = gaps(collection, options, terms, _rising_ratios(collection, note), top)
        return listing._replace(entries=iter(missing))
    if has_relations:
        entries = related(Collection.open(store, index), options, options.phrases)
        return listing._replace(entries=islice(entries, top))
    return listing


def _rising_ratios(collection: Collection, note: Callable[[str], None]) -> dict[str, float]:
    from ucphrase_index._trends.report import find_trends

    try:
        trends = find_trends(collection, TrendOptions(top=_RISING_PHRASES)).trends
    except StoreError as error:
        note(f"Only frequent phrases are listed, and no rising ones. {error}")
        return {}
    return {trend["phrase"]: trend["ratio"] for trend in trends if not trend["boilerplate"]}


def exporter(
    store: Store,
    index: str,
    listing: Listing,
    options: ListingOptions,
    format: str,
    base_uri: str | None,
    plurals: bool,
) -> Callable[[BinaryIO], None]:
    """A function that writes `listing`. An unknown format is refused before a file is opened."""
    if format == "json":
        return lambda file: jsonio.write_array(file, listing.entries)
    if format == "csv":
        return lambda file: _write_csv(file, listing, options)
    if format == "skos":
        base = base_uri or f"urn:ucphrase:{quote(index, safe='')}:"
        lines = skos(Collection.open(store, index), listing.entries, base)
    elif format == "synonyms":
        lines = synonyms(Collection.open(store, index), listing.entries, plurals)
    else:
        raise UsageError(f"The format must be csv, json, skos or synonyms; not '{format}'.")
    return lambda file: file.writelines(line.encode(errors="replace") for line in lines)


def _write_csv(file: BinaryIO, listing: Listing, options: ListingOptions) -> None:
    columns = [
        *_CSV_COLUMNS,
        *["type"] * listing.has_types,
        *["termhood", "topic_count"] * listing.has_topics,
        *["rising"] * bool(options.missing_from),
        *["broader", "narrower"] * bool(options.relations or options.phrases),
        *["area"] * listing.has_topics,
    ]
    columns += ["broader"] * (listing.has_topics and "broader" not in columns)
    text = cast("TextIO", codecs.getwriter("utf-8")(file, "backslashreplace"))
    write_csv(text, listing.entries, columns)
