"""Where an export goes: to a path, or to a file that the caller has opened."""

import io
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from ucphrase_index._base.errors import UsageError, reason
from ucphrase_index._base.options.declaring import Location


def open_output(out: Location | BinaryIO) -> AbstractContextManager[BinaryIO]:
    """A file that was passed in stays open."""
    if isinstance(out, io.TextIOBase):
        raise UsageError("The output takes bytes. Give a path, or a file opened with mode 'wb'.")
    try:
        return open(out, "wb") if isinstance(out, str | os.PathLike) else nullcontext(out)
    except OSError as error:
        raise UsageError(f"Cannot write {out}: {reason(error)}. Check the path.") from None


def format_by_suffix(out: Location | BinaryIO, formats: Mapping[str, str], default: str) -> str:
    """The format that a path's suffix stands for in `formats`, or else `default`."""
    suffix = os.path.splitext(out)[1].lower() if isinstance(out, str | os.PathLike) else ""
    return formats.get(suffix, default)
