"""The phrase model: its folder's files, and what they hold."""

import gzip
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import safetensors.numpy

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._base import jsonio
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.languages import NAMES
from ucphrase_index._models.folder import FolderFormat
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._phrases.statistics import Statistics
from ucphrase_index._ranking.network import Ranker
from ucphrase_index._subjects.model import SubjectModel
from ucphrase_index._subjects.thesaurus import Thesaurus

SHIPPED_PREFIX = "shipped:"
SHIPPED = SHIPPED_PREFIX + "en-2"
MULTILINGUAL = SHIPPED_PREFIX + "multi-1"  # With a slash and a code, it is one language's model.

MANIFEST = "model.json"
LEXICON = "lexicon.json.gz"
BACKGROUND = "background.bin"
ATTENTION = "attention.safetensors"
FAST = "fast.safetensors"
EMBEDDINGS = "embeddings.safetensors"  # From format 4. Before, they are in the file `FAST`.
TOKENIZER = "tokenizer.json.gz"
RANKER = "ranker.safetensors"
COLLECTION = "collection.bin"
SUBJECTS = "subjects.safetensors"
LAYOUT = FolderFormat(
    "model",
    "train()",
    MANIFEST,
    (LEXICON, BACKGROUND, ATTENTION, FAST, EMBEDDINGS, TOKENIZER, RANKER, COLLECTION, SUBJECTS),
    format=5,
    # The id covers the encoder's fingerprint but not its path, so the encoder can be moved.
    settings=lambda manifest: {k: v for k, v in manifest["attention"].items() if k != "encoder"},
)


@dataclass(frozen=True)
class Model:
    """A model's files, in memory and checked."""

    manifest: Mapping[str, Any]
    files: Mapping[str, bytes]
    types: TypeModel | None = None  # Loaded from a separate folder, and run beside this model.
    thesaurus: Thesaurus | None = None  # The user's thesaurus, also loaded separately.

    @classmethod
    def build(
        cls, files: Mapping[str, bytes], attention: Mapping[str, Any], training: Mapping[str, Any]
    ) -> "Model":
        entries = {"attention": attention, "training": training}
        return cls(LAYOUT.sealed(LAYOUT.format, files, entries), files)

    @classmethod
    def load(cls, location: str) -> "Model":
        if location.startswith(f"{MULTILINGUAL}/"):
            return _bundle(MULTILINGUAL).of_language(location.rpartition("/")[2])
        folder = _folder(location)
        if not folder.is_dir():
            raise ModelError(
                f"There is no model at {location}. Give `model` a folder that `train` wrote, "
                f"or `{SHIPPED}`."
            )
        if TypeModel.is_in(folder):
            raise ModelError(f"{location} holds a type model. Give it to `types`, not `model`.")
        if LEXICON not in (model := cls(*LAYOUT.read(folder, location))).files:
            raise ModelError(
                f"{location} holds several languages. Name one, as in `{MULTILINGUAL}/de`."
            )
        return model

    def of_language(self, code: str) -> "Model":
        """Returns one language's model from a multilingual bundle.

        A file that belongs to a single language has that language's code as a prefix, such as
        `de.`.
        """
        if f"{code}.{LEXICON}" not in self.files:
            raise ModelError(f"{MULTILINGUAL} has no language '{code}'.")
        names = {name.removeprefix(f"{code}."): name for name in self.files}
        language_files = {name: self.files[names[name]] for name in LAYOUT.files if name in names}
        return Model.build(language_files, self.manifest["attention"], {"language": code})

    @classmethod
    def named(cls, name: str | None) -> "Model":
        """The model that a user named, or else the shipped one."""
        return cls.load(locate(name) if name else SHIPPED)

    def save(self, folder: Path) -> None:
        LAYOUT.write(folder, self.manifest, self.files)

    @property
    def id(self) -> str:
        return str(self.manifest["id"])

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_json(jsonio.loads(gzip.decompress(self.files[LEXICON])))

    @cached_property
    def background(self) -> Statistics:
        return Statistics.from_bytes(self.files[BACKGROUND])

    @cached_property
    def collection(self) -> Statistics | None:
        """The phrase frequencies of the training collection, which a learnt ranker uses."""
        return Statistics.from_bytes(self.files[COLLECTION]) if COLLECTION in self.files else None

    @cached_property
    def ranker(self) -> Ranker | None:
        return Ranker.from_arrays(self.arrays(RANKER)) if RANKER in self.files else None

    @cached_property
    def subject_model(self) -> SubjectModel | None:
        return SubjectModel.from_arrays(self.arrays(SUBJECTS)) if SUBJECTS in self.files else None

    def arrays(self, file: str) -> dict[str, Any]:
        return dict(safetensors.numpy.load(self.files[file]))


def shipped_for(language: str) -> str | None:
    """The location of the language's shipped model, if there is one."""
    return (
        SHIPPED if language == "en" else f"{MULTILINGUAL}/{language}" if language in NAMES else None
    )


@lru_cache(1)
def _bundle(location: str) -> Model:
    return Model(*LAYOUT.read(_folder(location), location))


def packed(content: bytes) -> bytes:
    return gzip.compress(content, mtime=0)


def locate(model: str | os.PathLike[str]) -> str:
    """Returns a model's location in a form that does not depend on the working directory."""
    name = os.fspath(model)
    if name == "shipped" and not Path(name).exists():
        return SHIPPED
    return name if name.startswith(SHIPPED_PREFIX) else str(Path(name).expanduser().absolute())


def _folder(location: str) -> Path:
    if location.startswith(SHIPPED_PREFIX):
        shipped = package_files("ucphrase_index.models")
        return Path(str(shipped), location.removeprefix(SHIPPED_PREFIX))
    return Path(location)
