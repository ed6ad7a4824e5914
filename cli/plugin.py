"""`plugin`."""

from pathlib import Path
from typing import Annotated

import typer

import ucphrase_index
from ucphrase_index.frontend import (
    StoreOptions,
    given,
)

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
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="The folder to put the zip in.")
    ] = Path(),
    store: StoreOptions,
) -> None:
    """Build the ingest plugin for your server, and print the zip's path. Needs Maven and a JDK."""
    built = ucphrase_index.build_plugin(product, version, out=out, **given(store))
    print(built)
    installer = f"bin/{built.name.split('-')[1]}-plugin"  # The zip is ucphrase-PRODUCT-VERSION.zip.
    say(f"On every node, run this and restart it: {installer} install {built.as_uri()}")
