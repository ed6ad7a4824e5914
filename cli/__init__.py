"""The `ucphrase-index` command: parse, call the library, print. Its modules are private."""

import importlib
import os
import sys

__all__ = ["main"]
_COMMANDS = (
    *("demo", "load", "train", "enrich", "tag", "browse", "vocab", "trends"),
    *("explore", "dashboards", "evaluate", "serve", "pipeline"),
)


def main() -> None:
    # Training and several workers keep every core busy, and idle BLAS threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .app import app

    for name in _COMMANDS:  # Each registers its own.
        importlib.import_module(f"{__name__}.{name}")

    from .enrich import with_ray_address

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    app(with_ray_address(sys.argv[1:]), prog_name="ucphrase-index")
