"""`serve`."""

from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions

from . import options
from .app import INTERRUPTED, command
from .output import say


@command("serve")
def serve(
    *,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: options.Port = 8642,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="UCPHRASE_TOKEN",
            help="The secret that callers must send. It is required unless --host is loopback.",
        ),
    ] = None,
    tls_cert: Annotated[
        Path | None, typer.Option(help="Serve HTTPS with the certificate chain in this PEM file.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(help="The private key of that certificate.")
    ] = None,
    max_queue: Annotated[
        int, typer.Option(help="How many documents may wait. More are refused with status 429.")
    ] = 2000,
    max_bytes: Annotated[
        int,
        typer.Option(
            help="The size of the largest request. A larger one is refused with status 413."
        ),
    ] = 20_000_000,
    recipe: RecipeOptions,
    hardware: Hardware,
    store: StoreOptions,
) -> None:
    """Run the tagging service that the ingest processor calls.

    A request that names an index follows its stored settings. Others follow the options here.
    """
    from ucphrase_index._facade.serving import Listener, serve

    if serve(
        Listener(host, port, tls_cert, tls_key),
        lambda url: say(f"Serving on {url}"),
        token=token,
        max_queue=max_queue,
        max_bytes=max_bytes,
        options=recipe,
        hardware=hardware,
        store_options=store,
        note=say,
    ):
        raise typer.Exit(INTERRUPTED)
