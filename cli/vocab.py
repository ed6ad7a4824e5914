"""`vocab`."""

import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated
from urllib.parse import quote

import typer

from ucphrase_index._base.errors import UsageError

from . import options
from .app import command
from .output import Format, say, show_rows

VOCABULARY_COLUMNS = ("rank", "phrase", "label", "quality", "doc_count", "count", "first_seen")
_TABLE_ROWS = 50


class VocabularyFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    SKOS = "skos"
    SYNONYMS = "synonyms"


@command("vocab")
def vocab(
    index: options.IndexName,
    *,
    top: Annotated[
        int | None, typer.Option(help="How many. Default: 50 in a table, otherwise all.")
    ] = None,
    min_docs: Annotated[int, typer.Option(help="Only phrases in this many documents or more.")] = 1,
    type_: options.TypeName = None,
    relations: Annotated[
        bool, typer.Option("--relations", help="Add broader and narrower phrases.")
    ] = False,
    phrase: Annotated[
        list[str] | None, typer.Option(help="Only this phrase, with its relations.")
    ] = None,
    missing_from: Annotated[
        str | None,
        typer.Option(
            metavar="THESAURUS", help="Only the phrases that this SKOS or CSV file lacks."
        ),
    ] = None,
    base_uri: Annotated[
        str | None, typer.Option(help="What SKOS concepts' URIs begin with.")
    ] = None,
    form: Annotated[
        VocabularyFormat, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = VocabularyFormat.TABLE,
    where: options.StoreOptions,
) -> None:
    """List or export the vocabulary, best phrases first."""
    from ucphrase_index._catalog.collection import Collection
    from ucphrase_index._catalog.search import vocabulary
    from ucphrase_index._catalog.settings import read_settings

    is_table = form is VocabularyFormat.TABLE
    is_listing = form not in (VocabularyFormat.SKOS, VocabularyFormat.SYNONYMS)
    top = _TABLE_ROWS if top is None and is_table else top
    columns = VOCABULARY_COLUMNS + (() if is_table else ("variants", "acronyms"))
    if missing_from and (relations or phrase):
        raise UsageError("--missing-from does not go with --relations or --phrase. Leave one out.")
    with where.open() as store:
        entries = vocabulary(store, index, top, min_docs, type_)
        settings = read_settings(store, index)
        columns += ("type",) if settings and settings.types else ()
        if is_listing and not (missing_from or relations or phrase):
            return show_rows(entries, columns, Format(form))
        from ucphrase_index._vocabulary import listing as thesaurus

        collection = Collection.open(store, index)
        if missing_from:
            entries = iter(thesaurus.gaps(collection, missing_from, min_docs, top, say, type_))
            columns += ("rising",)
        elif relations or phrase:
            entries = islice(thesaurus.related(collection, min_docs, phrase or (), type_), top)
            columns = (*(("phrase", "doc_count") if is_table else columns), "broader", "narrower")
        if is_listing:
            return show_rows(entries, columns, Format(form))
        base = base_uri or f"urn:ucphrase:{quote(index, safe='')}:"
        lines = (
            thesaurus.skos(collection, entries, base)
            if form == "skos"
            else thesaurus.synonyms(collection, entries)
        )
        sys.stdout.buffer.writelines(line.encode(errors="replace") for line in lines)
    return None
