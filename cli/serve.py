"""`serve`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError

from . import options
from .app import INTERRUPTED, command
from .output import say

_STORE_TIMEOUT = 5


@command("serve")
def serve(
    *,
    host: options.Host = "127.0.0.1",
    port: options.Port = 8642,
    token: Annotated[
        str | None,
        typer.Option(envvar="UCPHRASE_TOKEN", help="The bearer token. Needed beyond loopback."),
    ] = None,
    tls_cert: Annotated[Path | None, typer.Option(help="Serve HTTPS with this PEM chain.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key.")] = None,
    max_queue: Annotated[int, typer.Option(help="Documents that may wait; past it, 429.")] = 2000,
    max_bytes: Annotated[int, typer.Option(help="The largest request; past it, 413.")] = 20_000_000,
    field: options.Fields = None,
    recipe: options.RecipeOptions,
    machine: options.HardwareOptions,
    workers: options.Workers = None,
    where: options.StoreOptions,
) -> None:
    """Run the tagging service that the ingest processor calls.

    A request that names an index follows its stored settings. Others follow the options here.
    """
    from ucphrase_index._web.listener import Listener, is_loopback, require_extra

    token = (token or "").strip() or None
    if not token and not is_loopback(host):
        raise UsageError(f"Serving on {host} needs a token. Set UCPHRASE_TOKEN to a long secret.")
    require_extra()
    from ucphrase_index._web.service.app import Limits, make_app
    from ucphrase_index._web.service.metrics import Metrics
    from ucphrase_index._web.service.profiles import Profiles

    listener, limits = Listener(host, port, tls_cert, tls_key), Limits(token, max_queue, max_bytes)
    default, metrics = recipe.load(field or ["text"]), Metrics()
    # A request cannot wait for a struggling cluster, and the last settings read will do.
    where = replace(where, timeout=min(where.timeout, _STORE_TIMEOUT), retries=0)
    address, hardware = where.location()[0], machine.hardware(workers)
    is_cluster = bool(address.url or address.cloud_id)
    with (
        where.open() as store,
        closing(
            Profiles(store, is_cluster, default, hardware, metrics.batches.observe, say)
        ) as profiles,
    ):
        if listener.serve(
            make_app(profiles, metrics, limits), lambda url: say(f"Serving on {url}")
        ):
            raise typer.Exit(INTERRUPTED)
