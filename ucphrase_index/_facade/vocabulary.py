"""`vocab`: the vocabulary with relations, against a thesaurus, or as SKOS or synonyms."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote

from ucphrase_index._base.errors import StoreError
from ucphrase_index._base.options.reading import TrendOptions, VocabularyOptions
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._formats.terms import read_terms
from ucphrase_index._trends.report import find_trends
from ucphrase_index._vocabulary import listing

_RISING = 100


def entries(index: OpenIndex, top: int | None, options: VocabularyOptions) -> listing.Listing:
    return listing.vocabulary(index.store, index.name, top, options)


def related(
    index: OpenIndex, top: int | None, options: VocabularyOptions, phrases: Sequence[str]
) -> Iterator[dict[str, Any]]:
    return islice(listing.related(index.collection(), options, phrases), top)


def missing_from(
    index: OpenIndex, top: int | None, options: VocabularyOptions, thesaurus: str
) -> Iterator[dict[str, Any]]:
    """The rising and the frequent phrases that the file `thesaurus` lacks."""
    collection, terms, rising = index.collection(), read_terms(thesaurus), {}
    try:
        trends = find_trends(collection, TrendOptions(top=_RISING)).trends
        rising = {trend["phrase"]: trend["ratio"] for trend in trends if not trend["boilerplate"]}
    except StoreError as error:
        index.note(f"Only frequent phrases are listed, and no rising ones. {error}")
    return iter(listing.gaps(collection, options, terms, rising, top))


def skos_lines(index: OpenIndex, rows: Iterable[Any], base_uri: str | None) -> Iterator[str]:
    base = base_uri or f"urn:ucphrase:{quote(index.name, safe='')}:"
    return listing.skos(index.collection(), rows, base)


def synonym_lines(index: OpenIndex, rows: Iterable[Any]) -> Iterator[str]:
    return listing.synonyms(index.collection(), rows)
