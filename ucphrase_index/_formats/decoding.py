"""Opens a file or standard input, gzipped or not, and decodes its bytes as text."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, BinaryIO, TextIO

from ucphrase_index._base.errors import InputError, UsageError, reason
from ucphrase_index._base.progress import Progress

_COMMON_ENCODINGS = """
    ascii cp1252 utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be""".split()
# Windows code pages for Central European, Cyrillic, Greek, Japanese, Chinese and Korean text.
_OTHER_ENCODINGS = "cp1250 cp1251 cp1253 cp932 gb18030 cp949".split()
# A few words are too little to tell code pages apart: chardet takes "à côté" for Russian.
_MIN_BYTES_FOR_OTHER_ENCODINGS = 200
# The encoding of a file is detected from this many bytes at its start.
_FILE_BUFFER_BYTES = 16_000_000
# A pipe gets a smaller buffer, because no record is read until the buffer is full.
_PIPE_BUFFER_BYTES = 200_000

Note = Callable[[str], None]  # Shows a warning to the user.


@contextmanager
def open_binary(name: str) -> Iterator[BinaryIO]:
    """Open the file `name` as bytes. The name `-` stands for standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as stream:
            yield stream
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"Cannot read {name}: {reason(error)}. Check the path.") from None


@contextmanager
def unzipped(name: str, stream: BinaryIO) -> Iterator[io.BufferedReader]:
    """Decompress `stream` if it is gzipped, and buffer it so that `peek` shows how it starts."""
    size = _FILE_BUFFER_BYTES if stream.seekable() else _PIPE_BUFFER_BYTES
    with ExitStack() as stack:

        def buffered(raw: Any) -> io.BufferedReader:
            reader = io.BufferedReader(raw, size)
            stack.callback(reader.detach)  # Leave the caller's stream open.
            return reader

        content = buffered(stream)
        try:
            if content.peek().startswith(b"\x1f\x8b"):
                content = buffered(stack.enter_context(gzip.GzipFile(fileobj=content)))
            yield content
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{name} is a damaged or cut-off gzip file ({error}). Copy it again."
            ) from None


@contextmanager
def decoded(
    name: str, stream: io.BufferedReader, encoding: str | None, note: Note
) -> Iterator[TextIO]:
    """Read `stream` as text, in `encoding` or else a detected one. Line endings are kept."""
    codec = codec_named(encoding or _detect_encoding(name, stream.peek(), note))
    text = io.TextIOWrapper(stream, codec, newline="")
    try:
        yield text
    except UnicodeError:
        raise InputError(
            f"{name} is not {codec.removesuffix('-sig')} text throughout. Save it as CSV, JSONL or "
            "plain text in UTF-8, or give its `encoding`, such as cp1252 or shift_jis."
        ) from None
    finally:
        text.detach()


@contextmanager
def open_text(name: str) -> Iterator[TextIO]:
    """Open a file as text whatever its suffix, such as a list of terms or a config file."""
    with (
        open_binary(name) as stream,
        unzipped(name, stream) as content,
        decoded(name, content, None, Progress().note) as text,
    ):
        yield text


def lines_of(text: str) -> list[str]:
    """Split `text` at CR and LF only. `str.splitlines` also splits at form feeds and U+2028."""
    return re.split(r"\r\n?|\n", text)


def codec_named(encoding: str) -> str:
    """Return Python's codec for `encoding`. The one for UTF-8 skips a byte-order mark."""
    try:
        "".encode(encoding)  # This refuses codecs that are not for text, such as "hex".
        name = codecs.lookup(encoding).name
    except LookupError:
        raise UsageError(
            f"The encoding '{encoding}' is unknown. Give `encoding` a name such as utf-8 or cp1251."
        ) from None
    return "utf-8-sig" if name == "utf-8" else name


def likely_code_page(text: bytes) -> str:
    """Return chardet's guess at the code page of `text`, to suggest in a message."""
    import chardet

    pages = ["cp1252", *_OTHER_ENCODINGS]
    found = chardet.detect(
        text, include_encodings=pages, no_match_encoding=pages[0], compat_names=False
    )
    return found["encoding"] or pages[0]


def _detect_encoding(name: str, start: bytes, note: Note) -> str:
    """Return the encoding that chardet finds in a file's first bytes. UTF-8 is the default."""
    import chardet

    others = _OTHER_ENCODINGS if len(start) >= _MIN_BYTES_FOR_OTHER_ENCODINGS else []
    found = chardet.detect(
        start,
        max_bytes=_FILE_BUFFER_BYTES,
        include_encodings=_COMMON_ENCODINGS + others,
        compat_names=False,
    )
    encoding, mime_type = found["encoding"], found["mime_type"]
    # chardet also calls a log with a few control characters an "octet-stream".
    if encoding is None and mime_type != "application/octet-stream":
        raise InputError(
            f"{name} is not a text file ({mime_type}). Save it as CSV, JSONL or plain text."
        )
    if encoding in others:  # A file that mixes UTF-8 and Windows-1252 looks like these too.
        raise InputError(
            f"{name} is not UTF-8, and looks like {encoding}. Save it as UTF-8, or give its "
            "`encoding`."
        )
    if encoding == "cp1252":
        note(
            f"{name} is not UTF-8 and was read as Windows-1252. If its letters come out wrong, "
            "save it as UTF-8 or give its `encoding`."
        )
    return "utf-8" if encoding is None or encoding == "ascii" else encoding
