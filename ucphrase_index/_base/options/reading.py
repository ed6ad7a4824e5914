"""The options of the commands that read files, or read what `enrich` made."""

from dataclasses import dataclass

from ucphrase_index._base.options.declaring import ListOption, Option, PairsOption, PathOption
from ucphrase_index._base.options.enriching import DEFAULT_TARGET, QueryOption, RecipeOptions

MAX_RESULTS, MAX_TRENDS = 10_000, 1000
FACETS = ("topics", "areas", "keyphrases", "subjects")


@dataclass(kw_only=True)
class EncodingOption:
    encoding: Option[str | None] = Option(
        None, "The files' encoding, such as utf-8 or cp1251. Default: detected."
    )


@dataclass(kw_only=True)
class LoadOptions(EncodingOption):
    """How `load` reads records."""

    id_field: Option[str] = Option("id", "The field that holds each record's id.")
    date_field: Option[str | None] = Option(
        None, "The field whose dates are respelt as 2024-03-31. Default: the one called date."
    )
    date_order: Option[str | None] = Option(
        None,
        "Whether 01/02/2024 has the day first (dmy) or the month first (mdy).",
        choices=("dmy", "mdy"),
    )


@dataclass(kw_only=True)
class OpenOptions(EncodingOption):
    """What `open_files` is told, in place of choosing it from the records."""

    fields: ListOption = ListOption(
        None, "A field that holds text. You can give several. Default: chosen from the records."
    )
    date_field: Option[str | None] = Option(
        None, 'The field with the dates, or "" for none. Default: chosen from the records.'
    )
    date_order: Option[str | None] = LoadOptions.date_order
    thesaurus: PathOption[str | None] = RecipeOptions.thesaurus
    language: Option[str | None] = RecipeOptions.language


@dataclass(kw_only=True)
class TagOptions(EncodingOption):
    """What `tag_files` reads, and where in a record it writes."""

    text: Option[str | None] = Option(None, "Tag this string instead of files.")
    target: Option[str] = Option(DEFAULT_TARGET, "The field to write each enrichment to.")


@dataclass
class _SearchWords:
    query: Option[str] = Option(
        "",
        'Words to find, in the tagged fields. "Quotes" keep a phrase together, prefix* '
        "matches a start, and field:word looks in another field.",
        metavar="[QUERY]",
        positional=True,
    )


@dataclass(kw_only=True)
class FacetOption:
    facet: Option[str | None] = Option(
        None,
        "The facet: topics, areas, keyphrases, or the subjects of a thesaurus. Default: topics, if "
        "the index has any.",
        choices=FACETS,
    )


@dataclass(kw_only=True)
class SearchOptions(FacetOption, _SearchWords):
    """What `search` finds and counts."""

    match: Option[str] = Option(
        "all",
        "Whether a document needs all of the words, or any. With any, the query is plain words, "
        "and is ranked as the query command ranks it.",
        choices=("all", "any"),
    )
    order: Option[str] = Option(
        "best",
        "Under a query or a filter, list the facet's values that best divide the first hits "
        "(best), or the commonest (count).",
        choices=("best", "count"),
    )
    phrases: ListOption = ListOption(
        (), "Find only the documents that have this value of the facet."
    )
    areas: ListOption = ListOption(
        (), "Find only the documents in this area, by its key or its label.", flag="--area"
    )
    mentions: ListOption = ListOption(
        (), "Find only the documents that use this phrase, in the facet or not."
    )
    types: PairsOption = PairsOption(
        (),
        "Find only the documents with a phrase of this type. With TYPE=PHRASE, it must be that "
        "phrase.",
        flag="--type",
        metavar="TYPE[=PHRASE]",
    )
    language: Option[str | None] = Option(
        None, "Find only the documents in this language, by its code."
    )
    size: Option[int] = Option(10, "How many documents to show.", most=MAX_RESULTS)
    facets: Option[int] = Option(
        10,
        "How many values of the facet to count, and how many phrases of each type.",
        most=MAX_RESULTS,
    )


@dataclass(kw_only=True)
class TypeOption:
    type: Option[str | None] = Option(
        None, "List only the phrases of this type. The index must be enriched with a type model."
    )


@dataclass(kw_only=True)
class VocabularyOptions(TypeOption):
    min_docs: Option[int] = Option(1, "List only the phrases that this many documents use.")
    order: Option[str] = Option(
        "termhood",
        "What comes first: the collection's main subjects (termhood), or the phrases that the "
        "tagger is surest of (quality).",
        choices=("termhood", "quality"),
    )


@dataclass(kw_only=True)
class ListingOptions(VocabularyOptions):
    """Which entries of the vocabulary are listed, and with what."""

    relations: Option[bool] = Option(False, "Add broader and narrower phrases.")
    phrases: ListOption = ListOption(
        (), "List only this phrase, with its broader and narrower ones."
    )
    missing_from: PathOption[str | None] = PathOption(
        None, "List only the phrases that this thesaurus, a SKOS or CSV file, lacks."
    )


@dataclass(kw_only=True)
class DateOption:
    date_field: Option[str | None] = Option(
        None,
        "The field with each document's date. Default: the one that `enrich` was given, or else "
        "the one called date.",
    )


@dataclass(kw_only=True)
class MapOptions(DateOption, FacetOption):
    """Which topics the map has."""

    top: Option[int] = Option(100, "How many of the commonest topics to take.")


@dataclass(kw_only=True, unsafe_hash=True)  # The explorer keeps reports by their options.
class TrendOptions(DateOption, TypeOption, QueryOption):
    """Which documents and periods `trends` compares."""

    recent: Option[str | None] = Option(
        None,
        "The period to compare with all earlier dates, such as 2023 or 2023-01..2023-06. "
        "Default: the latest one.",
    )
    top: Option[int] = Option(20, "How many phrases to list.", most=MAX_TRENDS)
    fading: Option[bool] = Option(False, "List the fading phrases, not the emerging ones.")
    least_docs: Option[int] = Option(
        5,
        "Leave out a phrase unless this many documents use it, and one in 20,000 does.",
        least=2,
    )
    facet: Option[str | None] = Option(
        None,
        "Count the values of this facet, such as areas. Default: every phrase.",
        choices=FACETS,
    )
    unit: Option[str | None] = Option(
        None,
        "Count documents by year, month or day. Default: whichever suits the dates.",
        choices=("year", "month", "day"),
    )

    @property
    def direction(self) -> str:
        return "fading" if self.fading else "emerging"
