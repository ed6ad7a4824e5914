"""A trained model on disk: a manifest with a format version, and the files that it lists."""

import json
import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from ucphrase_index._base.errors import ModelError, reason

_CARD = "README.md"


@dataclass(frozen=True)
class FolderFormat:
    """Reads and writes one kind of model folder."""

    noun: str
    command: str  # The call that writes such a folder, for error messages.
    manifest: str
    files: tuple[str, ...]  # The files that may be overwritten even if the manifest is damaged.
    format: int  # The newest format version that this release reads.
    settings: Callable[[Mapping[str, Any]], Any]  # The part of a manifest that shapes results.

    def sealed(
        self, version: int, files: Mapping[str, bytes], entries: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Returns a manifest with `entries`, the files' checksums, and an id derived from both."""
        checksums = {name: xxhash.xxh3_64_hexdigest(files[name]) for name in sorted(files)}
        body = {"files": checksums, **entries}
        return {"format": version, "id": self._identity(body), **body}

    def read(self, folder: Path, location: str) -> tuple[dict[str, Any], dict[str, bytes]]:
        part = self.manifest
        try:
            manifest = json.loads((folder / part).read_bytes())
            if manifest["format"] > self.format:
                raise ModelError(
                    f"The {self.noun} at {location} has format {manifest['format']} and this "
                    f"release reads up to {self.format}. Upgrade ucphrase-index."
                )
            if manifest["id"] != self._identity(manifest):
                raise ValueError("it was edited")
            files = {}
            for part in manifest["files"]:
                if Path(part).name != part:
                    raise ValueError("it lies outside the folder")
                files[part] = (folder / part).read_bytes()
                if xxhash.xxh3_64_hexdigest(files[part]) != manifest["files"][part]:
                    raise ValueError("its checksum is wrong")
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"The {self.noun} at {location} is damaged: cannot use {part} ({reason(error)}). "
                f"Copy the folder again, or run `{self.command}` again."
            ) from error
        return manifest, files

    def write(self, folder: Path, manifest: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        """Write beside `folder`, then rename: a reader never finds half a model."""
        folder = folder.resolve()
        self.check_destination(folder)
        fresh, old = (folder.with_name(f".{folder.name}.{secrets.token_hex(4)}") for _ in "12")
        listing = (json.dumps(manifest, indent=2) + "\n").encode()
        try:
            fresh.mkdir(parents=True)
            for name, content in {**files, self.manifest: listing}.items():
                with (fresh / name).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            if (folder / _CARD).exists():
                shutil.copy(folder / _CARD, fresh)
            if folder.exists():
                folder.rename(old)
            fresh.rename(folder)
        except OSError as error:
            raise ModelError(f"Cannot write the model to {folder}: {reason(error)}.") from error
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            for leftover in (fresh, old):
                shutil.rmtree(leftover, ignore_errors=True)

    def check_destination(self, folder: Path) -> None:
        """Refuse to replace anything but a model of this kind or an empty folder."""
        if folder.exists():
            names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
            expected = {self.manifest, _CARD, *self.files}
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                manifest = json.loads((folder / self.manifest).read_bytes())
                expected.update(
                    manifest["files"] if manifest["id"] == self._identity(manifest) else ()
                )
            is_model = self.manifest in names and names <= expected
            if names and not is_model:
                raise ModelError(
                    f"{folder} holds something other than a {self.noun}. "
                    "Give `out` a new or empty folder."
                )
        parent = next(path for path in folder.absolute().parents if path.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise ModelError(
                f"Cannot write under {parent}. Give `out` a folder that you can write to."
            )

    def _identity(self, manifest: Mapping[str, Any]) -> str:
        parts = [manifest["files"], self.settings(manifest)]
        return xxhash.xxh3_64_hexdigest(json.dumps(parts, sort_keys=True).encode())
