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
    typer.Option(
        "--format", metavar="|".join(Format), case_sensitive=False, help="How to print the result."
    ),
]
Failures = Annotated[
    Path, typer.Option(metavar="PATH", help="The file to list the documents that fail in.")
]
Port = Annotated[int, typer.Option(metavar="N", help="The port to listen on. 0 takes a free one.")]
FAILURES = Path("ucphrase-failures.jsonl")
