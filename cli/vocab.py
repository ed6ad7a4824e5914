"""`vocab`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from ucphrase_index import (
    VocabularyEntry,
)
from ucphrase_index.frontend import (
    ListingOptions,
    StoreOptions,
    given,
)

from . import options
from .app import command
from .output import Format, show_rows
from .running import opened

_COLUMNS = ("rank", "phrase", "label", "quality", "doc_count", "count", "first_seen")
TOPIC_COLUMNS = ("rank", "phrase", "label", "termhood", "topic_count", "doc_count", "first_seen")
_TABLE_ROWS = 50


class VocabularyFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    SKOS = "skos"
    SYNONYMS = "synonyms"


@command("vocab", examples=["papers --top 20", "papers --format skos > vocabulary.ttl"])
def vocab(
    index: options.IndexName,
    *,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="How many phrases to list. Default: 50 in a table, otherwise all."
        ),
    ] = None,
    asked: ListingOptions,
    base_uri: Annotated[
        str | None, typer.Option(metavar="URL", help="What SKOS concepts' URIs begin with.")
    ] = None,
    plurals: Annotated[
        bool, typer.Option("--plurals", help="In a synonyms file, list plain plurals too.")
    ] = False,
    form: Annotated[
        VocabularyFormat,
        typer.Option(
            "--format",
            metavar="FORMAT",
            case_sensitive=False,
            help="Print it as table, json or csv, as SKOS in Turtle (skos), or as a synonyms file.",
        ),
    ] = VocabularyFormat.TABLE,
    store: StoreOptions,
) -> None:
    """List or export the vocabulary, the collection's main subjects first."""
    with opened(index, store) as handle:
        if form is VocabularyFormat.TABLE:
            entries = handle.vocab(top=_TABLE_ROWS if top is None else top, **given(asked))
            show_rows(entries, _table_columns(entries, asked), Format.TABLE)
        else:
            handle.export_vocab(
                sys.stdout.buffer, form, top=top, base_uri=base_uri, plurals=plurals, **given(asked)
            )


def _table_columns(entries: list[VocabularyEntry], asked: ListingOptions) -> tuple[str, ...]:
    if asked.relations or asked.phrases:
        return "phrase", "doc_count", "broader", "narrower"
    keys = {key for entry in entries for key in entry}
    optional = (name for name in ("broader", "type", "rising") if name in keys)
    return *(TOPIC_COLUMNS if "termhood" in keys else _COLUMNS), *optional
