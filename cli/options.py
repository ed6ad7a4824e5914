"""Options that several commands share, and that the Python API does not have."""

from pathlib import Path
from typing import Annotated

import typer

from .output import Format

IndexName = Annotated[
    str, typer.Argument(metavar="INDEX", help="An index, alias, data stream or pattern.")
]
Formatted = Annotated[
    Format,
    typer.Option("--format", case_sensitive=False, help="Print the result as table, json or csv."),
]
Target = Annotated[
    str | None, typer.Option(help="The field that holds the enrichment. Default: ucphrase.")
]
Failures = Annotated[Path, typer.Option(help="The file to list the documents that fail in.")]
Port = Annotated[int, typer.Option(help="The port to listen on. 0 takes a free one.")]
FAILURES = Path("ucphrase-failures.jsonl")
