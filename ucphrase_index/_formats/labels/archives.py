"""Reads the files of a labelled data set from a single file, a folder or an archive."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ucphrase_index._base.errors import InputError, reason
from ucphrase_index._formats.decoding import decoded, unzipped
from ucphrase_index._formats.source import suffix_of

_ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")
# The files are held in memory, so together they may be no larger than this.
_MAX_BYTES = 1_000_000_000


class LabelFile(NamedTuple):
    name: str  # The file's path. Inside an archive, it looks like "data.zip/train/a.ann".
    content: bytes

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def stem(self) -> str:
        return self.name.removesuffix(".gz")[: -len(self.suffix) or None]

    def text(self, encoding: str | None, note: Callable[[str], None]) -> str:
        with (
            unzipped(self.name, io.BytesIO(self.content)) as content,
            decoded(self.name, content, encoding, note) as text,
        ):
            return text.read()


def read_label_files(path: Path) -> list[LabelFile]:
    """Read every visible file under `path` into memory. Archives are not unpacked to disk."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    files = [path]
    if path.is_dir():
        inside = (file for file in sorted(path.rglob("*")) if file.is_file())
        files = [file for file in inside if _is_visible(file.relative_to(path).as_posix())]
    found: list[LabelFile] = []
    remaining_bytes = _MAX_BYTES
    for file in files:
        try:
            for name, size, read in _members(file):
                if (remaining_bytes := remaining_bytes - size) < 0:
                    raise InputError(
                        f"{path} holds more than {_MAX_BYTES // 10**9} GB. Name only the labels."
                    )
                found.append(LabelFile(name, read()))
        except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
            raise InputError(
                f"Cannot unpack {file} ({reason(error).rstrip(':')}). Copy it again, or unpack it."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot read {file}: {reason(error)}. Check the path.") from None
    return sorted(found)


def _members(file: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    """Yield the name, the size and a read function of `file`, or of each file that it archives.

    Call each read function before taking the next item, which closes the previous file.
    """
    if not file.name.lower().endswith(_ARCHIVE_SUFFIXES):
        yield str(file), file.stat().st_size, file.read_bytes
    elif file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as zipped:
            for item in zipped.infolist():
                if not item.is_dir() and _is_visible(item.filename):
                    with zipped.open(item) as opened:
                        yield f"{file}/{item.filename}", item.file_size, opened.read
    else:
        with tarfile.open(file) as archive:
            for member in archive:
                is_wanted = member.isfile() and _is_visible(member.name)
                if is_wanted and (stream := archive.extractfile(member)):
                    yield f"{file}/{PurePosixPath(member.name)}", member.size, stream.read


def _is_visible(name: str) -> bool:
    parts = (part for part in PurePosixPath(name).parts if part != "..")
    return not any(part.startswith((".", "__MACOSX")) for part in parts)
