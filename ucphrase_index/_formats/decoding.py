"""Opens a file or standard input, whatever its compression, and reads its bytes as text."""

import codecs
import gzip
import io
import re
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, BinaryIO, TextIO

from ucphrase_index._base.errors import InputError, UsageError, reason
from ucphrase_index._base.progress import Progress

_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 koi8-r cp932 cp949 gb18030 big5""".split()
_SAMPLE_BYTES = 200_000
_SURE = 0.25  # Below this confidence, a short Western file may be taken for another script.
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")

Note = Callable[[str], None]

_stray_bytes = threading.local()


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    _stray_bytes.found = True
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


# Exports that were joined together mix UTF-8 with Windows-1252, and no one codec reads those.
codecs.register_error("ucphrase-windows-1252", _as_windows_1252)


@contextmanager
def open_binary(name: str) -> Iterator[BinaryIO]:
    """The file, or standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as stream:
            yield stream
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"Cannot read {name}: {reason(error)}. Check the path.") from None


@contextmanager
def unzipped(name: str, stream: BinaryIO) -> Iterator[io.BufferedReader]:
    """The content of `stream`, gzipped or not, with a buffer that `peek` can look into."""
    with ExitStack() as stack:
        content = _buffered(stream, stack)
        try:
            if content.peek().startswith(b"\x1f\x8b"):
                content = _buffered(stack.enter_context(gzip.GzipFile(fileobj=content)), stack)
            yield content
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{name} is a damaged or cut-off gzip file ({error}). Copy it again."
            ) from None


@contextmanager
def decoded(
    name: str, stream: io.BufferedReader, encoding: str | None, note: Note
) -> Iterator[TextIO]:
    """`stream` as text, with its line ends as they are. Any encoding but Unicode gets a note."""
    codec, guess = (codec_named(encoding), None) if encoding else _detected(name, stream.peek())
    errors = "strict" if codec else "ucphrase-windows-1252"
    text = io.TextIOWrapper(stream, codec or "utf-8-sig", errors, newline="")
    _stray_bytes.found = False
    try:
        yield text
    except UnicodeError as error:
        raise InputError(f"Cannot decode {name}: {error}. Give its `encoding`.") from None
    finally:
        text.detach()
    fix = "If that is wrong, save it as UTF-8 or give `encoding`."
    if codec and guess:
        note(f"{name} is not UTF-8 and was read as {codec}. {fix}")
    elif _stray_bytes.found:
        doubt = f", though it may be {guess}" if guess else ""
        note(f"{name} is not UTF-8 throughout. The rest was read as Windows-1252{doubt}. {fix}")


@contextmanager
def open_text(name: str) -> Iterator[TextIO]:
    """A file that is text whatever its name, such as a list of terms or a config file."""
    with (
        open_binary(name) as stream,
        unzipped(name, stream) as content,
        decoded(name, content, None, Progress().note) as text,
    ):
        yield text


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode's separators in their line."""
    return re.split(r"\r\n?|\n", text)


def codec_named(encoding: str) -> str:
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except LookupError:
        raise UsageError(
            f"The encoding '{encoding}' is unknown. Give `encoding` a name such as utf-8 or cp1251."
        ) from None
    return "utf-8-sig" if name == "utf-8" else name


def _buffered(stream: Any, stack: ExitStack) -> io.BufferedReader:
    reader = io.BufferedReader(stream, _SAMPLE_BYTES)
    stack.callback(reader.detach)
    return reader


def _detected(name: str, sample: bytes) -> tuple[str | None, str | None]:
    """The codec, or None for UTF-8 and Windows-1252; and the guess, if it is not one of those."""
    import chardet

    # Rows in UTF-8 would make the other rows of a joined export look like another language.
    rest = b"".join(line for line in sample.splitlines(keepends=True) if not is_wide_utf_8(line))
    found = chardet.detect(rest, include_encodings=_ENCODINGS, compat_names=False)
    guess, kind = found["encoding"], found["mime_type"]
    if guess is None:
        # To chardet one control character in a hundred is binary, but logs and exports have them.
        is_unknown = kind == "application/octet-stream"
        if is_unknown and len(_CONTROL.findall(sample)) <= len(sample) / 25:
            return None, None
        what = "" if is_unknown else f" ({kind})"
        raise InputError(f"{name} is not a text file{what}. Save it as CSV, JSONL or plain text.")
    if guess in ("ascii", "cp1252", "utf-8", "utf-8-sig"):
        return None, None
    if guess.startswith("utf"):
        return guess, None
    return guess if found["confidence"] >= _SURE else None, guess


def is_wide_utf_8(line: bytes) -> bool:
    """Whether `line` is valid UTF-8 with more than ASCII in it."""
    return not line.isascii() and line.decode(errors="ignore").encode() == line
