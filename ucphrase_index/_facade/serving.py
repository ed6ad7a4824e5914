"""`serve` and `explore`. Each runs until a signal, and returns whether that was Ctrl-C."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from ucphrase_index._base.errors import StoreError, UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._facade.handle import OpenIndex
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
    from ucphrase_index._engine.recipe import recipe_for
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
) -> bool:
    require("serve", "The explorer")
    from ucphrase_index._web.explorer.app import make_app

    listener = Listener("127.0.0.1", port)
    with OpenIndex(name, replace(store_options, retries=min(store_options.retries, 1))) as index:
        collection = index.collection(date_field)
        try:
            collection.require_enriched()
        except StoreError as error:
            note(str(error))
        return listener.serve(make_app(index.store, name, date_field), announce)
