"""`load`."""

from typing import Annotated

import typer

from ucphrase_index.frontend import (
    LoadOptions,
    StoreOptions,
    given,
)

from . import options
from .app import command
from .output import Format
from .running import controlled, finish, opened, show_summary


@command("load", examples=["papers papers.jsonl"])
def load(
    index: Annotated[str, typer.Argument(metavar="INDEX", help="The index, created if it is new.")],
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files or folders; - is standard input.")
    ],
    *,
    asked: LoadOptions,
    failures: options.Failures = options.FAILURES,
    form: options.Formatted = Format.TABLE,
    store: StoreOptions,
) -> None:
    """Index files or folders: JSON, tables, Excel, MARC, RIS, BibTeX, PDFs, plain text and more."""
    with controlled(failures) as control, opened(index, store, control) as handle:
        summary = handle.load(*files, **given(asked))
    show_summary(summary, form, ("documents", "written", "failed", "seconds"))
    finish(summary)
