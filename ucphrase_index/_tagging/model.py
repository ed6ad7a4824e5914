"""The model folder: a manifest with a format version, and the files that it lists."""

import gzip
import json
import os
import secrets
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import safetensors.numpy
import xxhash

from ucphrase_index import _json
from ucphrase_index._errors import ModelError, reason
from ucphrase_index._ranking.statistics import Statistics
from ucphrase_index._text.lexicon import Lexicon

FORMAT = 1
SHIPPED_PREFIX = "shipped:"
SHIPPED = SHIPPED_PREFIX + "en-1"

MANIFEST = "model.json"
LEXICON = "lexicon.json.gz"
BACKGROUND = "background.bin"
ATTENTION = "attention.safetensors"
FAST = "fast.safetensors"
TOKENIZER = "tokenizer.json.gz"
_CARD = "README.md"
_FILES = (LEXICON, BACKGROUND, ATTENTION, FAST, TOKENIZER)


@dataclass(frozen=True)
class Model:
    """A model's files, in memory and checked."""

    manifest: Mapping[str, Any]
    files: Mapping[str, bytes]

    @classmethod
    def build(
        cls, files: Mapping[str, bytes], attention: Mapping[str, Any], training: Mapping[str, Any]
    ) -> "Model":
        checksums = {name: xxhash.xxh3_64_hexdigest(files[name]) for name in sorted(files)}
        manifest = {"format": FORMAT, "id": _identity(checksums, attention), "files": checksums}
        return cls({**manifest, "attention": attention, "training": training}, files)

    @classmethod
    def load(cls, location: str) -> "Model":
        folder = _folder(location)
        if not folder.is_dir():
            raise ModelError(
                f"There is no model at {location}. Give --model a folder that `train` wrote, "
                f"or `{SHIPPED}`."
            )
        part = MANIFEST
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise ModelError(
                    f"The model at {location} has format {manifest['format']} and this release "
                    f"reads up to {FORMAT}. Upgrade ucphrase-index."
                )
            if manifest["id"] != _identity(manifest["files"], manifest["attention"]):
                raise ValueError("it was edited")
            files = {}
            for part in filter(manifest["files"].__contains__, _FILES):
                files[part] = (folder / part).read_bytes()
                if xxhash.xxh3_64_hexdigest(files[part]) != manifest["files"][part]:
                    raise ValueError("its checksum is wrong")
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"The model at {location} is damaged: cannot use {part} ({reason(error)}). "
                "Copy the folder again, or run `train` again."
            ) from error
        return cls(manifest, files)

    def save(self, folder: Path) -> None:
        """Write beside `folder`, then rename: a reader never finds half a model."""
        folder = folder.resolve()
        check_destination(folder)
        fresh, old = (folder.with_name(f".{folder.name}.{secrets.token_hex(4)}") for _ in "12")
        manifest = (json.dumps(self.manifest, indent=2) + "\n").encode()
        try:
            fresh.mkdir(parents=True)
            for name, content in {**self.files, MANIFEST: manifest}.items():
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

    @property
    def id(self) -> str:
        return str(self.manifest["id"])

    @property
    def taggers(self) -> list[str]:
        """Fastest first."""
        return [
            name for name, file in (("fast", FAST), ("attention", ATTENTION)) if file in self.files
        ]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_json(_json.loads(gzip.decompress(self.files[LEXICON])))

    @cached_property
    def background(self) -> Statistics:
        return Statistics.from_bytes(self.files[BACKGROUND])

    def arrays(self, file: str) -> dict[str, Any]:
        return dict(safetensors.numpy.load(self.files[file]))


def packed(content: bytes) -> bytes:
    return gzip.compress(content, mtime=0)


def locate(model: str | os.PathLike[str]) -> str:
    """A model's location in a form that means the same from any folder."""
    name = os.fspath(model)
    if name == "shipped" and not Path(name).exists():
        return SHIPPED
    return name if name.startswith(SHIPPED_PREFIX) else str(Path(name).expanduser().absolute())


def check_destination(folder: Path) -> None:
    """Refuse to replace anything but a model or an empty folder."""
    if folder.exists():
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
        if names and (MANIFEST not in names or names - {MANIFEST, _CARD, *_FILES}):
            raise ModelError(
                f"{folder} holds something other than a model. Give --out a new or empty folder."
            )
    parent = next(path for path in folder.absolute().parents if path.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise ModelError(f"Cannot write under {parent}. Give --out a folder that you can write to.")


def _folder(location: str) -> Path:
    if location.startswith(SHIPPED_PREFIX):
        shipped = package_files("ucphrase_index.models")
        return Path(str(shipped), location.removeprefix(SHIPPED_PREFIX))
    return Path(location)


def _identity(checksums: Mapping[str, str], attention: Mapping[str, Any]) -> str:
    # The encoder counts by its fingerprint, so its folder may be corrected after a move.
    settings = {key: value for key, value in attention.items() if key != "encoder"}
    return xxhash.xxh3_64_hexdigest(json.dumps([checksums, settings], sort_keys=True).encode())
