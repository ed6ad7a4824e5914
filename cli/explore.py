"""`explore`."""

from collections.abc import Callable
from typing import Annotated

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import DateOption

from . import options
from .app import INTERRUPTED, command
from .output import say

PORT = 8643

Curate = Annotated[
    bool,
    typer.Option("--curate", help="Add a page on which to block, merge and relabel phrases."),
]
CurationFile = Annotated[
    str | None,
    typer.Option(
        metavar="PATH",
        help="With --curate, the file to save rules to. Default: the index's own, or "
        "INDEX-rules.yaml.",
    ),
]


@command("explore")
def explore(
    index: options.IndexName,
    *,
    port: options.Port = PORT,
    curate: Curate = False,
    curation: CurationFile = None,
    dates: DateOption,
    store: StoreOptions,
) -> None:
    """Browse documents, topics, trends and a map in a web page on this machine."""
    serve_pages(index, port, dates.date_field, store, (curation or "") if curate else None)


def serve_pages(
    index: str,
    port: int,
    date_field: str | None,
    store: StoreOptions,
    curation: str | None,
    visit: Callable[[str], object] = str,
) -> None:
    from ucphrase_index._facade.serving import explore

    def announce(url: str) -> None:
        say(f"Open {url} in a browser. Ctrl-C stops it.")
        visit(url)

    if explore(index, port, announce, date_field, store, say, curation):
        raise typer.Exit(INTERRUPTED)
