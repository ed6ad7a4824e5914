"""`plugin`."""

from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.options.connecting import StoreOptions

from .app import command
from .output import say


@command("plugin")
def plugin(
    product: Annotated[
        str | None,
        typer.Argument(
            metavar="[PRODUCT]", help="elasticsearch or opensearch. Default: as the cluster is."
        ),
    ] = None,
    version: Annotated[
        str | None, typer.Argument(metavar="[VERSION]", help="The server's exact version.")
    ] = None,
    *,
    out: Annotated[Path, typer.Option(help="The folder to put the zip in.")] = Path(),
    store: StoreOptions,
) -> None:
    """Build the ingest plugin for your server, and print the zip's path. Needs Maven and a JDK."""
    from ucphrase_index._facade.ingest import build_plugin, release_of

    if not product:
        product, version = release_of(store)
    built = build_plugin(product.lower(), version or "", out)
    print(built)
    installer = f"bin/{product.lower()}-plugin"
    say(f"On every node, run this and restart it: {installer} install {built.as_uri()}")
