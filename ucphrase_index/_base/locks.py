"""A lock that processes take before they read a file in order to change it."""

from pathlib import Path

from filelock import BaseFileLock, FileLock


def lock_for(path: str | Path) -> BaseFileLock:
    """It is a hidden file beside the real one, so that links to that file share it."""
    real = Path(path).resolve()
    return FileLock(real.with_name(f".{real.name}.lock"))
