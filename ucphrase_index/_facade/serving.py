"""`serve` and `explore`. Each runs until a signal, and returns whether that was Ctrl-C."""

import os
import shlex
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._facade.handle import OpenIndex
from ucphrase_index._stores.base import slug
from ucphrase_index._stores.opening import open_store
from ucphrase_index._web.listener import Listener, is_loopback

__all__ = ["Listener", "explore", "serve"]

_STORE_TIMEOUT = 5

Announce = Callable[[str], None]  # It is given the address, once that is being listened on.


def serve(
    listener: Listener,
    announce: Announce,
    *,
    token: str | None,
    max_queue: int,
    max_bytes: int,
    options: RecipeOptions,
    hardware: Hardware,
    store_options: StoreOptions,
    note: Callable[[str], None],
) -> bool:
    token = (token or "").strip() or None
    if not token and not is_loopback(listener.host):
        raise UsageError(
            f"Serving on {listener.host} needs a token. Set UCPHRASE_TOKEN to a long secret."
        )
    require("serve", "The service")
    from ucphrase_index._pipeline.recipe import recipe_for
    from ucphrase_index._web.service.app import Limits, make_app
    from ucphrase_index._web.service.metrics import Metrics
    from ucphrase_index._web.service.profiles import Profiles

    limits, metrics = Limits(token, max_queue, max_bytes), Metrics()
    default = recipe_for(replace(options, fields=options.fields or "text"))
    # A request cannot wait for a struggling cluster, and the last settings read will do.
    hasty = replace(store_options, timeout=min(store_options.timeout, _STORE_TIMEOUT), retries=0)
    with closing(open_store(hasty)) as store:
        profiles = Profiles(
            store, hasty.is_cluster, default, hardware, metrics.batches.observe, note
        )
        with closing(profiles):
            return listener.serve(make_app(profiles, metrics, limits), announce)


def explore(
    name: str,
    port: int,
    announce: Announce,
    date_field: str | None,
    store_options: StoreOptions,
    note: Callable[[str], None],
    curation: str | None = None,
) -> bool:
    """With `curation`, its pages write rules to that file. An empty name means the index's own."""
    require("serve", "The explorer")
    from ucphrase_index._web.explorer.app import make_app
    from ucphrase_index._web.explorer.curating import Curator

    listener, curator = Listener("127.0.0.1", port), None
    with OpenIndex(name, replace(store_options, retries=min(store_options.retries, 1))) as index:
        collection = index.collection(date_field)
        try:
            collection.require_enriched()
        except StoreError as error:
            note(str(error))
        if curation is not None:
            path = _curation_file(collection, curation)
            curator = Curator(path, _enrich_command(name, path, store_options))
            note(f"The page Curate saves its rules to {path}.")
        app = make_app(index.store, name, date_field, curator)
        threading.Thread(target=app.state.prepare, daemon=True).start()
        return listener.serve(app, announce)


def _curation_file(collection: Collection, named: str) -> str:
    """Applying a file replaces the index's rules, so it must be the one that has them."""
    settings = collection.settings
    own = settings.curation if settings else None
    path = os.path.abspath(
        os.path.expanduser(named or own or f"{slug(collection.index)}-rules.yaml")
    )
    if settings and settings.rules and not os.path.isfile(path):
        raise UsageError(
            f"'{collection.index}' has the rules of {own}, and a new file would replace them. "
            "Give `curation` that file, or a copy of it."
        )
    return path


def _enrich_command(name: str, path: str, store: StoreOptions) -> str:
    """A cluster's address may hold a password, so it is not repeated."""
    words = ["ucphrase-index", "enrich", name, "--curation", path]
    if store.is_cluster:
        return f"{shlex.join(words)}  # with the connection options that you gave to explore"
    return shlex.join([*words, "--db", os.path.abspath(store.db)])
