"""`explore`."""

import typer

from ucphrase_index.frontend import ExploreOptions, StoreOptions, given

from . import options
from .app import INTERRUPTED, command
from .output import say
from .running import opened


@command("explore")
def explore(index: options.IndexName, *, asked: ExploreOptions, store: StoreOptions) -> None:
    """Browse documents, topics, trends and a map in a web page on this machine."""
    with opened(index, store) as handle:
        if handle.explore(**given(asked), on_start=announce):
            raise typer.Exit(INTERRUPTED)


def announce(url: str) -> None:
    say(f"Open {url} in a browser. Ctrl-C stops it.")
