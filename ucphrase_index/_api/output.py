"""Where an export goes: to a path, or to a file that the caller has opened."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from ucphrase_index._base.options.declaring import Location


def open_output(out: Location | BinaryIO) -> AbstractContextManager[BinaryIO]:
    """A file that was passed in stays open."""
    return open(out, "wb") if isinstance(out, str | os.PathLike) else nullcontext(out)
