"""`explore`."""

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.reading import DateOption

from . import options
from .app import INTERRUPTED, command
from .output import say

PORT = 8643


@command("explore")
def explore(
    index: options.IndexName,
    *,
    port: options.Port = PORT,
    dates: DateOption,
    store: StoreOptions,
) -> None:
    """Browse facets, phrases and trends in a read-only web page on this machine."""
    from ucphrase_index._facade.serving import explore

    def announce(url: str) -> None:
        say(f"Open {url} in a browser. Ctrl-C stops it.")

    if explore(index, port, announce, dates.date_field, store, say):
        raise typer.Exit(INTERRUPTED)
