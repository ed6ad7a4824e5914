"""The `ucphrase-index` command: parse, call the library, print. Its modules are private."""

import os
import sys

__all__ = ["main"]


def main() -> None:
    # Training and several workers keep every core busy, and idle BLAS threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from . import browse, demo, enrich, evaluate, load, tag, train  # noqa: F401 - they register
    from .app import app

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    app(enrich.with_ray_address(sys.argv[1:]), prog_name="ucphrase-index")
