"""`areas` and `explain`."""

from typing import Annotated

import typer

from ucphrase_index.frontend import StoreOptions

from . import options
from .app import command
from .output import Format, say, show_record, show_rows
from .running import opened


@command("areas")
def areas(
    index: options.IndexName, *, form: options.Formatted = Format.TABLE, store: StoreOptions
) -> None:
    """List the collection's broad areas, with their sizes and main topics."""
    with opened(index, store) as handle:
        found = handle.areas()
    show_rows(found, ("label", "count", "topics", "key"), form)
    if not found:
        say("There are no areas: too few documents share their words.")


@command("explain", examples=['papers "confidence interval"', "papers"])
def explain(
    index: options.IndexName,
    term: Annotated[
        str | None, typer.Argument(metavar="[TERM]", help="A word or a phrase, in any spelling.")
    ] = None,
    *,
    top: Annotated[
        int, typer.Option(metavar="N", help="With no TERM, how many terms to list.")
    ] = 30,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Say whether a term is a topic, why, and which curation rule would change that.

    With no TERM, list the terms that are common in titles and were turned down.
    """
    with opened(index, store) as handle:
        if term is not None:
            return show_record(handle.explain(term), form)
        found = handle.turned_down(top=top)
    show_rows(found, ("phrase", "titles", "doc_count", "reason"), form, "Turned down")
    return say("To make one a topic, list it under `keep:` in a file for `enrich(curation=FILE)`.")
