"""`tag`."""

import sys
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.enriching import DEFAULT_TARGET, Hardware, RecipeOptions
from ucphrase_index._base.options.reading import EncodingOption
from ucphrase_index._base.wording import plural

from . import options
from .app import command
from .output import say
from .running import controlled, finish, warn_of


@command("tag")
def tag(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Files or folders; - is standard input."),
    ] = None,
    *,
    text: Annotated[str | None, typer.Option(help="Tag this string instead of files.")] = None,
    recipe: RecipeOptions,
    target: options.Target = None,
    reading: EncodingOption,
    hardware: Hardware,
) -> None:
    """Tag files without a store: one JSON line for each record, with `ucphrase` added."""
    from ucphrase_index._facade.tagging import tag

    if (text is None) == (not files):
        raise UsageError(
            'Give files to tag, or - for standard input, or --text "...", but not both.'
        )
    source, target = (files or []) if text is None else text, target or DEFAULT_TARGET
    with controlled(None, not sys.stdout.isatty()) as control:
        summary = tag(
            source, sys.stdout.buffer, target, reading.encoding, recipe, hardware, control
        )
        sys.stdout.flush()
    if text is None:
        say(
            f"Tagged {plural(summary.written, 'record')} in {summary.seconds:.1f} s; "
            f"{plural(summary.empty, 'has', 'have')} no phrases."
        )
    warn_of(summary)
    finish(summary)
