"""`open`: from a file to the explorer."""

import shlex
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from ucphrase_index._base.extras import require
from ucphrase_index._base.options.connecting import StoreOptions
from ucphrase_index._base.options.declaring import given
from ucphrase_index._base.options.reading import OpenOptions
from ucphrase_index._base.wording import plural

from .app import command
from .explore import PORT, Curate, serve_pages
from .output import say
from .running import controlled, finish, opened, warn_of


@command("open")
def open_files(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Exports, spreadsheets or folders.")
    ],
    *,
    asked: OpenOptions,
    db: Annotated[Path, typer.Option(help="The file to keep the collection in.")] = Path(
        "ucphrase.db"
    ),
    curate: Curate = False,
    open_explorer: Annotated[
        bool, typer.Option("--explore/--no-explore", help="End by starting the explorer.")
    ] = True,
    port: Annotated[
        int | None, typer.Option(help=f"The port to listen on. Default: {PORT}, or a free one.")
    ] = None,
) -> None:
    """Read your files, find their topics, and browse them. It needs no server and no setup."""
    from ucphrase_index._facade.opening import Opening

    if open_explorer:
        require("serve", "The explorer")
    store = StoreOptions(db=db.expanduser().absolute())
    with controlled(None) as control:
        opening = Opening(files, asked, control)
        say(opening.choice)
        name, loaded = opening.load(store)
        if loaded:
            finish(loaded)
        with opened(name, store, control) as index:
            summary = index.enrich(**given(opening.enriching))
    warn_of(summary)
    if summary.interrupted or not summary.failed < summary.documents:
        finish(summary)
    again = shlex.join(["ucphrase-index", "explore", name, "--db", str(db)])
    say(f"{plural(summary.documents, 'record is', 'records are')} ready. Next time, run: {again}")
    if open_explorer:
        port = _usual_or_free() if port is None else port
        serve_pages(name, port, None, store, "" if curate else None, _visit)
    finish(summary)


def _usual_or_free() -> int:
    try:
        socket.create_server(("127.0.0.1", PORT)).close()
    except OSError:
        return 0
    return PORT


def _visit(url: str) -> None:
    """Only for a person. Some browsers do not return until they are closed."""
    if sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
