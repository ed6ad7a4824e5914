"""Starts the explorer for a collection."""

import os
import shlex
import threading
from collections.abc import Callable

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.integrating import ExploreOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import slug
from ucphrase_index._web.explorer.app import make_app
from ucphrase_index._web.explorer.curating import Curator
from ucphrase_index._web.listener import Listener


def launch(
    collection: Collection,
    options: ExploreOptions,
    store_options: StoreOptions,
    on_start: Callable[[str], object],
    note: Callable[[str], None],
) -> bool:
    """Serve until a signal, and return whether that was Ctrl-C."""
    listener, curator = Listener("127.0.0.1", options.port), None
    try:
        collection.require_enriched()
    except StoreError as error:
        note(str(error))
    if options.curate:
        path = _curation_file(collection, options.curation)
        curator = Curator(path, _enrich_command(collection.index, path, store_options))
        note(f"The page Curate saves its rules to {path}.")
    app = make_app(collection.store, collection.index, options.date_field, curator)
    threading.Thread(target=app.state.prepare, daemon=True).start()
    return listener.serve(app, on_start)


def _curation_file(collection: Collection, named: str | None) -> str:
    """Applying a file replaces the index's rules, so it must be the one that has them."""
    settings = collection.settings
    current = settings.curation if settings else None
    path = os.path.abspath(
        os.path.expanduser(named or current or f"{slug(collection.index)}-rules.yaml")
    )
    if settings and settings.rules and not os.path.isfile(path):
        raise UsageError(
            f"'{collection.index}' has the rules of {current}, and a new file would replace them. "
            "Give `curation` that file, or a copy of it."
        )
    return path


def _enrich_command(name: str, path: str, store: StoreOptions) -> str:
    """A cluster's address may hold a password, so it is not repeated."""
    words = ["ucphrase-index", "enrich", name, "--curation", path]
    if store.is_cluster:
        return f"{shlex.join(words)}  # with the connection options that you gave to explore"
    return shlex.join([*words, "--db", os.path.abspath(store.db)])
