"""Reads an index's vocabulary: as a list, with relations, against a thesaurus, or for export."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.reading import VocabularyOptions
from ucphrase_index._base.wording import run_enrich
from ucphrase_index._catalog import preflight
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.date_precision import DatePrecision
from ucphrase_index._catalog.settings import default_vocabulary, read_settings
from ucphrase_index._stores.base import Store
from ucphrase_index._vocabulary import exports
from ucphrase_index._vocabulary.gaps import missing
from ucphrase_index._vocabulary.relations import with_relations
from ucphrase_index._vocabulary.synonyms import synonym_lines


class Listing(NamedTuple):
    entries: Iterator[Any]  # In the order that the options ask for, best first.
    has_types: bool
    has_topics: bool


def vocabulary(store: Store, index: str, top: int | None, options: VocabularyOptions) -> Listing:
    """Returns the `top` entries of an index's vocabulary, even if the index has been deleted."""
    if top is not None and top < 0:
        raise UsageError("`top` must be 0 or more.")
    settings = read_settings(store, index)
    name = settings.vocabulary(index) if settings else default_vocabulary(index)
    if store.tables.size(name) is None:
        preflight.find_indices(store, index)
        raise StoreError(f"'{index}' has no vocabulary yet. {run_enrich(index, 'fields=FIELD')}")
    rows = store.tables.rows(name, options.min_docs, options.order == "quality")
    if settings and settings.has_areas:  # Only a topic's entry stores these two.
        rows = ({**row, "area": row.get("area"), "broader": row.get("broader")} for row in rows)
    with suppress(StoreError):  # A deleted index no longer says how its dates were written.
        rows = _with_written_dates(Collection.open(store, index), rows)
    if options.type:
        rows = _of_type(Collection.open(store, index), rows, options.type)
    return Listing(
        islice(rows, top), bool(settings and settings.types), bool(settings and settings.has_topics)
    )


def related(
    collection: Collection, options: VocabularyOptions, phrases: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Returns the entries for `phrases`, or all entries, with broader and narrower phrases."""
    keys = collection.keys(phrases)
    known = collection.entries(keys)
    if absent := [key for key in keys if key not in known]:
        raise StoreError(
            f"'{absent[0]}' is not in the vocabulary of '{collection.index}'. Check its "
            "spelling, and for an acronym try the long form. A large index lists a phrase of one "
            "document only after `enrich` with `min_docs=1`."
        )
    rows = with_relations(_entries(collection, options), collection.splitter.lexicon)
    wanted = (row for row in rows if not keys or row["phrase"] in keys)
    return _of_type(collection, wanted, options.type)


def gaps(
    collection: Collection,
    options: VocabularyOptions,
    terms: Sequence[str],
    rising: Mapping[str, float],
    top: int | None,
) -> list[dict[str, Any]]:
    """Returns the entries that are not among `terms`. `rising` maps emerging phrases to ratios."""
    entries = _of_type(collection, _entries(collection, options), options.type)
    return missing(entries, terms, collection.key, rising, top)


def skos(collection: Collection, entries: Iterable[Any], base: str) -> Iterator[str]:
    lexicon = collection.splitter.lexicon
    acronyms = exports.unambiguous_acronyms(_entries(collection), lexicon)
    rows, settings = with_relations(entries, lexicon), collection.settings
    if settings and settings.thesaurus_id:
        # These modules import NumPy, which a plain listing should not wait for.
        from ucphrase_index._catalog.thesauri import read_thesaurus
        from ucphrase_index._vocabulary.links import add_matches

        thesaurus = read_thesaurus(collection.store, collection.index, settings)
        assert thesaurus
        add_matches(rows, thesaurus, lexicon)
    return exports.skos_lines(
        collection.index, rows, acronyms, base, lexicon.language, collection.area_labels
    )


def synonyms(collection: Collection, entries: Iterable[Any], plurals: bool) -> Iterator[str]:
    acronyms = exports.unambiguous_acronyms(_entries(collection), collection.splitter.lexicon)
    rules = (collection.settings and collection.settings.rules) or {}
    return synonym_lines(entries, acronyms, rules.get("merge", {}), collection.lexicons, plurals)


def _entries(
    collection: Collection, options: VocabularyOptions | None = None
) -> Iterator[dict[str, Any]]:
    options = options or VocabularyOptions()
    by_quality = options.order == "quality"
    rows = collection.store.tables.rows(collection.vocabulary, options.min_docs, by_quality)
    return _with_written_dates(collection, rows)


def _with_written_dates(collection: Collection, entries: Iterator[Any]) -> Iterator[dict[str, Any]]:
    written = DatePrecision(collection).written
    return (entry | {"first_seen": written(entry["first_seen"])} for entry in entries)


def _of_type(collection: Collection, entries: Iterator[Any], kind: str | None) -> Iterator[Any]:
    """Returns the entries whose commonest type is `kind`, or all entries if `kind` is None."""
    if not kind:
        return entries
    name = collection.types[collection.slug_of(kind)]
    return (entry for entry in entries if entry.get("type") == name)
