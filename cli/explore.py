"""`explore`."""

from dataclasses import replace

import typer

from ucphrase_index._base.errors import StoreError

from . import options
from .app import INTERRUPTED, command
from .output import say

PORT = 8643


@command("explore")
def explore(
    index: options.IndexName,
    *,
    port: options.Port = PORT,
    date_field: options.DateField = None,
    where: options.StoreOptions,
) -> None:
    """Browse facets, phrases and trends in a read-only web page on this machine."""
    from ucphrase_index._catalog.collection import Collection
    from ucphrase_index._web.listener import Listener, require_extra

    require_extra()
    from ucphrase_index._web.explorer.app import make_app

    listener = Listener("127.0.0.1", port)
    with replace(where, retries=min(where.retries, 1)).open() as store:
        collection = Collection.open(store, index, date_field)
        try:
            collection.require_enriched()
        except StoreError as error:
            say(str(error))
        app = make_app(store, index, date_field)
        if listener.serve(app, lambda url: say(f"Open {url} in a browser. Ctrl-C stops it.")):
            raise typer.Exit(INTERRUPTED)
