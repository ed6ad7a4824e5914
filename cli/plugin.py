"""`plugin`."""

from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError

from . import options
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
    where: options.StoreOptions,
) -> None:
    """Build the ingest plugin for your server, and print the zip's path. Needs Maven and a JDK."""
    from ucphrase_index._ingest.building import build_plugin, server_release
    from ucphrase_index._stores.cluster.store import ClusterStore

    if not product:
        with where.open() as store:
            if not isinstance(store, ClusterStore):
                raise UsageError(
                    "Give the cluster's --url, or name the server, as in: "
                    "ucphrase-index plugin elasticsearch 8.19.21"
                )
            product, version = server_release(store.connection)
    built = build_plugin(product.lower(), version or "", out)
    print(built)
    installer = f"bin/{product.lower()}-plugin"
    say(f"On every node, run this and restart it: {installer} install {built.as_uri()}")
