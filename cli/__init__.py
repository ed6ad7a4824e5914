"""The `ucphrase-index` command: parse, call the library, print. Only `main` is public."""

import gc
import importlib
import logging
import os
import sys
from typing import Any

__all__ = ["main"]
_MODULES = (
    *("demo", "open", "load", "train", "train_types", "enrich", "tag", "browse", "scheme"),
    *("vocab", "trends", "map", "explore", "dashboards", "evaluate", "serve", "plugin", "pipeline"),
)


def main() -> None:
    # Training and several workers keep every core busy, and idle BLAS threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Imports and records make many small objects, and few cycles.
    app = _application()
    from .enrich import with_ray_address
    from .output import NoteHandler

    logging.getLogger("ucphrase_index").addHandler(NoteHandler(logging.WARNING))

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    app(with_ray_address(sys.argv[1:]), prog_name="ucphrase-index")


def _application() -> Any:
    from .app import app

    modules = [importlib.import_module(f"{__name__}.{name}").__name__ for name in _MODULES]
    app.registered_commands.sort(key=lambda command: modules.index(command.callback.__module__))
    return app
