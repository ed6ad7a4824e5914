"""`load`."""

from typing import Annotated

import typer

from . import options
from .app import command
from .output import Format
from .running import controlled, finish, show_summary


@command("load")
def load(
    index: Annotated[str, typer.Argument(metavar="INDEX", help="The index, created if it is new.")],
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files or folders; - is standard input.")
    ],
    *,
    id_field: Annotated[str, typer.Option(help="The field that holds each record's id.")] = "id",
    date_field: Annotated[
        str | None, typer.Option(help="A field to respell as ISO dates. Default: date.")
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(help="dmy or mdy, for dates such as 01/02/2024.")
    ] = None,
    encoding: options.Encoding = None,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    where: options.StoreOptions,
) -> None:
    """Index JSONL, JSON, CSV or TSV files, plain or gzipped, or a folder of text files."""
    from ucphrase_index._indexing.load import load

    with where.open() as store, controlled(failures) as control:
        summary = load(store, index, files, control, id_field, date_field, date_order, encoding)
    show_summary(summary, form, ("documents", "written", "failed", "seconds"))
    finish(summary)
