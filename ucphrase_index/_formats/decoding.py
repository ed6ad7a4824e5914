"""Opens a file or standard input as text, whatever its compression and encoding."""

import codecs
import gzip
import io
import re
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, TextIO

from ucphrase_index._base.errors import InputError, UsageError, reason

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY = {
    b"PK\x03\x04": "a spreadsheet, a Word file or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
}
_fallbacks = threading.local()


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    _fallbacks.used = True
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("ucphrase-windows-1252", _as_windows_1252)


@contextmanager
def open_text(
    name: str, encoding: str | None = None, note: Callable[[str], None] | None = None
) -> Iterator[TextIO]:
    try:
        with (
            nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as binary,
            as_text(name, binary, encoding, note) as text,
        ):
            yield text
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"Cannot read {name}: {reason(error)}. Check the path.") from None


@contextmanager
def as_text(
    name: str, binary: Any, encoding: str | None, note: Callable[[str], None] | None
) -> Iterator[TextIO]:
    """Line ends are left as they are. Bytes that are not UTF-8 are read as Windows-1252."""
    try:
        with ExitStack() as stack:
            if not hasattr(binary, "peek"):
                binary = io.BufferedReader(binary)
            if binary.peek(2).startswith(b"\x1f\x8b"):
                binary = stack.enter_context(gzip.GzipFile(fileobj=binary))
            codec = _named(encoding) if encoding else _detect(name, binary.peek(512)[:512])
            lenient = codec == "utf-8-sig" and not encoding
            text = io.TextIOWrapper(
                binary, codec, "ucphrase-windows-1252" if lenient else "strict", ""
            )
            stack.callback(text.detach)
            _fallbacks.used = False
            yield text
            if _fallbacks.used and note:
                note(
                    f"{name} is not UTF-8 and was read as Windows-1252. "
                    "If that is wrong, give --encoding."
                )
    except UnicodeError as error:
        raise InputError(
            f"Cannot decode {name}: {error}. Name its encoding with --encoding."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{name} is a damaged or cut-off gzip file ({error}). Copy it again."
        ) from None


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode's separators in their line."""
    return re.split(r"\r\n?|\n", text)


def _named(encoding: str) -> str:
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except LookupError:
        raise UsageError(
            f"--encoding {encoding} is unknown. Use a name such as utf-8 or cp1251."
        ) from None
    return "utf-8-sig" if name == "utf-8" else name


def _detect(name: str, start: bytes) -> str:
    for mark, codec in _MARKS:
        if start.startswith(mark):
            return codec
    for magic, what in _BINARY.items():
        if start.startswith(magic):
            raise InputError(f"{name} is {what}. Save it as CSV, JSONL or plain text.")
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 6 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if sum(byte < 9 or 13 < byte < 26 for byte in start) > len(start) / 25:
        raise InputError(f"{name} is not a text file. Give JSONL, JSON, CSV, TSV or plain text.")
    return "utf-8-sig"
