"""A lock that processes take before they read a file in order to change it."""

from pathlib import Path

from filelock import BaseFileLock, FileLock


def lock_for(path: str | Path) -> BaseFileLock:
    """Returns a lock on a hidden file beside the resolved `path`, so symlinks share the lock."""
    real = Path(path).resolve()
    return FileLock(real.with_name(f".{real.name}.lock"))
