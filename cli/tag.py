"""`tag`."""

import sys
from typing import Annotated

import typer

import ucphrase_index
from ucphrase_index.frontend import (
    Hardware,
    RecipeOptions,
    TagOptions,
    given,
    plural,
)

from .app import command
from .output import say
from .running import controlled, finish, warn_of


@command(
    "tag",
    examples=[
        '--text "Tidal energy is cheaper than it was."',
        "papers.jsonl --field abstract > tagged.jsonl",
    ],
    common=["--text", "--field", "--language"],
)
def tag(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Files or folders; - is standard input."),
    ] = None,
    *,
    asked: TagOptions,
    recipe: RecipeOptions,
    hardware: Hardware,
) -> None:
    """Tag files without a store: one JSON line for each record, with `ucphrase` added."""
    with controlled(None, not sys.stdout.isatty()) as control:
        summary = ucphrase_index.tag_files(
            *files or (), out=sys.stdout.buffer, **given(asked, recipe, hardware), control=control
        )
        sys.stdout.flush()
    if files:
        say(
            f"Tagged {plural(summary.written, 'record')} in {summary.seconds:.1f} s; "
            f"{plural(summary.empty, 'has', 'have')} no phrases."
        )
    warn_of(summary)
    finish(summary)
