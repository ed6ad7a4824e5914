"""`tag`."""

import sys
import time
from typing import Annotated

import typer

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.results import Summary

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
    field: options.Fields = None,
    text: Annotated[str | None, typer.Option(help="Tag this string instead of files.")] = None,
    recipe: options.RecipeOptions,
    target: options.Target = None,
    encoding: options.Encoding = None,
    machine: options.HardwareOptions,
    workers: options.Workers = None,
) -> None:
    """Tag files without a store: one JSON line for each record, with `ucphrase` added."""
    from ucphrase_index._engine.tag import tag_records
    from ucphrase_index._engine.workers import Workers
    from ucphrase_index._formats.records import Record, read_records

    if (text is None) == (not files):
        raise UsageError(
            'Give files to tag, or - for standard input, or --text "...", but not both.'
        )
    started, summary = time.monotonic(), Summary()
    fields = field if field and text is None else ["text"]
    hardware = machine.hardware(workers if text is None else 1)
    with (
        controlled(None, not sys.stdout.isatty()) as control,
        Workers(*recipe.load(fields), hardware) as pool,
    ):
        records = read_records(files or (), fields, encoding, control.progress)
        if text is not None:
            records = iter([Record({"text": text}, "--text", 1)])
        else:
            control.progress.begin("Tagging", None)
        sys.stdout.buffer.writelines(
            tag_records(records, fields, target or "ucphrase", pool, control, summary)
        )
        sys.stdout.flush()
    if text is None:
        say(
            f"Tagged {summary.written:,} records in {time.monotonic() - started:.1f} s; "
            f"{summary.empty:,} have no phrases."
        )
    warn_of(summary)
    finish(summary)
