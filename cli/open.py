"""`open`: from a file to the explorer."""

import shlex
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

import ucphrase_index
from ucphrase_index.frontend import (
    ExploreOptions,
    Hardware,
    OpenOptions,
    StoreOptions,
    given,
    plural,
    require_extra,
)

from .app import INTERRUPTED, command
from .explore import announce
from .output import say
from .running import controlled, finish, opened, warn_of

_PORT: int = ExploreOptions.port.default


@command("open", examples=["export.csv", "reports/ --curate"])
def open_files(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Exports, spreadsheets or folders.")
    ],
    *,
    asked: OpenOptions,
    hardware: Hardware,
    db: Annotated[
        Path, typer.Option(metavar="PATH", help="The file to keep the collection in.")
    ] = Path("ucphrase.db"),
    curate: Annotated[bool, typer.Option("--curate", help=ExploreOptions.curate.help)] = False,
    open_explorer: Annotated[
        bool, typer.Option("--explore/--no-explore", help="End by starting the explorer.")
    ] = True,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"The port to listen on. Default: {_PORT}, or a free one."),
    ] = None,
) -> None:
    """Read your files, find their topics, and browse them. It needs no server and no setup."""
    if open_explorer:
        require_extra("serve", "The explorer")
    store = StoreOptions(db=db.expanduser().absolute())
    with controlled(None) as control:
        result = ucphrase_index.open_files(
            *files, **given(asked, hardware), db=store.db, control=control
        )
    if result.loaded:
        finish(result.loaded)
    name, summary = result.name, result.enriched
    assert summary
    warn_of(summary)
    if summary.interrupted or not summary.failed < summary.documents:
        finish(summary)
    again = shlex.join(["ucphrase-index", "explore", name, "--db", str(db), *["--curate"] * curate])
    say(f"{plural(summary.documents, 'record is', 'records are')} ready. Next time, run: {again}")
    if open_explorer:
        port = _usual_or_free() if port is None else port
        with opened(name, store) as index:
            if index.explore(port=port, curate=curate, on_start=_visit):
                raise typer.Exit(INTERRUPTED)
    finish(summary)


def _usual_or_free() -> int:
    try:
        socket.create_server(("127.0.0.1", _PORT)).close()
    except OSError:
        return 0
    return _PORT


def _visit(url: str) -> None:
    """Start a browser for a person at a terminal. Some do not return until they are closed."""
    announce(url)
    if sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
