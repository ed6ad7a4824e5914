"""`vocab`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import VocabularyOptions

from . import options
from .app import command
from .output import Format, show_rows
from .running import opened

VOCABULARY_COLUMNS = ("rank", "phrase", "label", "quality", "doc_count", "count", "first_seen")
TOPIC_COLUMNS = ("rank", "phrase", "label", "termhood", "topic_count", "doc_count", "first_seen")
_OF_TOPICS = ("termhood", "topic_count")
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
        int | None,
        typer.Option(help="How many phrases to list. Default: 50 in a table, otherwise all."),
    ] = None,
    asked: VocabularyOptions,
    relations: Annotated[
        bool, typer.Option("--relations", help="Add broader and narrower phrases.")
    ] = False,
    phrase: Annotated[
        list[str] | None,
        typer.Option(help="List only this phrase, with its broader and narrower ones."),
    ] = None,
    missing_from: Annotated[
        str | None,
        typer.Option(
            metavar="THESAURUS", help="List only the phrases that this SKOS or CSV file lacks."
        ),
    ] = None,
    base_uri: Annotated[
        str | None, typer.Option(help="What SKOS concepts' URIs begin with.")
    ] = None,
    form: Annotated[
        VocabularyFormat,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Print it as table, json or csv, as SKOS in Turtle (skos), or as a synonyms file.",
        ),
    ] = VocabularyFormat.TABLE,
    store: StoreOptions,
) -> None:
    """List or export the vocabulary, the collection's main subjects first."""
    from ucphrase_index._facade import vocabulary

    is_table = form is VocabularyFormat.TABLE
    top = _TABLE_ROWS if top is None and is_table else top
    columns = VOCABULARY_COLUMNS + (() if is_table else ("variants", "acronyms"))
    if missing_from and (relations or phrase):
        raise UsageError("--missing-from does not go with --relations or --phrase. Leave one out.")
    with opened(index, store) as handle:
        entries, has_types, has_topics = vocabulary.entries(handle, top, asked)
        columns += ("type",) if has_types else ()
        if has_topics:  # In a CSV file they come last, so that no other column moves.
            columns = TOPIC_COLUMNS + ("type",) * has_types if is_table else (*columns, *_OF_TOPICS)
        if missing_from:
            entries = vocabulary.missing_from(handle, top, asked, missing_from)
            columns += ("rising",)
        elif relations or phrase:
            entries = vocabulary.related(handle, top, asked, phrase or ())
            columns = (*(("phrase", "doc_count") if is_table else columns), "broader", "narrower")
        if form is VocabularyFormat.SKOS:
            lines = vocabulary.skos_lines(handle, entries, base_uri)
        elif form is VocabularyFormat.SYNONYMS:
            lines = vocabulary.synonym_lines(handle, entries)
        else:
            return show_rows(entries, columns, Format(form))
        sys.stdout.buffer.writelines(line.encode(errors="replace") for line in lines)
    return None
