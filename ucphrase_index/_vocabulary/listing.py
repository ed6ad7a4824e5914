"""Thesaurus work on an index's vocabulary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ucphrase_index._base.errors import StoreError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.search import of_type
from ucphrase_index._formats.terms import read_terms
from ucphrase_index._trends.report import Question, find_trends
from ucphrase_index._vocabulary import exports
from ucphrase_index._vocabulary.gaps import missing
from ucphrase_index._vocabulary.relations import with_relations

_RISING = 100


def related(
    collection: Collection, min_docs: int, phrases: Sequence[str], type_name: str | None = None
) -> Iterator[dict[str, Any]]:
    keys = collection.keys(phrases)
    known = collection.entries(keys)
    if absent := [key for key in keys if key not in known]:
        raise StoreError(
            f"'{absent[0]}' is not in the vocabulary of '{collection.index}'. Check its "
            "spelling, and for an acronym give the long form."
        )
    rows = with_relations(_entries(collection, min_docs), collection.splitter.lexicon)
    wanted = (row for row in rows if not keys or row["phrase"] in keys)
    return of_type(collection, wanted, type_name) if type_name else wanted


def gaps(
    collection: Collection,
    path: str,
    min_docs: int,
    top: int | None,
    note: Callable[[str], None],
    type_name: str | None = None,
) -> list[dict[str, Any]]:
    terms, rising = read_terms(path), {}
    try:
        trends = find_trends(collection, Question(top=_RISING, directions=("emerging",))).trends
        rising = {trend["phrase"]: trend["ratio"] for trend in trends if not trend["boilerplate"]}
    except StoreError as error:
        note(f"Only frequent phrases are listed, and no rising ones. {error}")
    entries = _entries(collection, min_docs)
    entries = of_type(collection, entries, type_name) if type_name else entries
    return missing(entries, terms, collection.key, rising, top)


def skos(collection: Collection, entries: Iterable[Any], base: str) -> Iterator[str]:
    lexicon = collection.splitter.lexicon
    acronyms = exports.unambiguous_acronyms(_entries(collection), lexicon)
    return exports.skos_lines(
        collection.index, with_relations(entries, lexicon), acronyms, base, lexicon.language
    )


def synonyms(collection: Collection, entries: Iterable[Any]) -> Iterator[str]:
    acronyms = exports.unambiguous_acronyms(_entries(collection), collection.splitter.lexicon)
    return exports.synonym_lines(entries, acronyms)


def _entries(collection: Collection, min_docs: int = 1) -> Iterator[dict[str, Any]]:
    return collection.store.tables.rows(collection.vocabulary, min_docs)
