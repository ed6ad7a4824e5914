"""Starts the explorer for a collection."""

import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from ucphrase_index._base.errors import InputError, StoreError, UsageError
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.integrating import ExploreOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._stores.base import Store, slug
from ucphrase_index._web.explorer.app import make_app
from ucphrase_index._web.explorer.applying import Applier
from ucphrase_index._web.explorer.curating import Curator
from ucphrase_index._web.listener import Listener


def launch(
    collection: Collection,
    options: ExploreOptions,
    store_options: StoreOptions,
    open_store: Callable[[], Store],
    on_start: Callable[[str], object],
    note: Callable[[str], None],
) -> bool:
    """Serve until a signal, and return whether that was Ctrl-C.

    Rules are applied through a store of their own, which `open_store` gives.
    """
    listener, curator = Listener("127.0.0.1", options.port), None
    try:
        collection.require_enriched()
    except StoreError as error:
        note(str(error))
    with ExitStack() as stack:
        if options.curate:
            path = _curation_file(collection, options.curation)
            applier = stack.enter_context(closing(Applier(open_store, collection.index, path)))
            curator = Curator(path, applier)
            note(f"The page Curate saves its rules to {path}.")
        app = make_app(
            collection.store, collection.index, options.date_field, store_options, curator
        )
        # Others may rely on a cluster, so there the page waits for a click.
        if curator and collection.settings and not store_options.is_cluster:
            with suppress(InputError):  # The page reports a file that cannot be read.
                if curator.is_pending(collection):
                    curator.applier.start()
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
