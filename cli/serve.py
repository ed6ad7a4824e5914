"""`serve`."""

import typer

import ucphrase_index
from ucphrase_index.frontend import Hardware, RecipeOptions, ServeOptions, StoreOptions, given

from .app import INTERRUPTED, command
from .output import say
from .running import metered


@command(
    "serve",
    examples=["--url https://localhost:9200"],
    common=["--url", "--host", "--port", "--token", "--workers"],
)
def serve(
    *, asked: ServeOptions, recipe: RecipeOptions, hardware: Hardware, store: StoreOptions
) -> None:
    """Run the tagging service that the ingest processor calls.

    A request that names an index follows its stored settings. Others follow the options here.
    """
    with metered() as control:
        if ucphrase_index.serve(
            **given(asked, recipe, hardware, store),
            on_start=lambda url: say(f"Serving on {url}"),
            control=control,
        ):
            raise typer.Exit(INTERRUPTED)
