"""The type model: a folder that holds all its weights, and so needs no download."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy

from ucphrase_index._base.errors import ModelError
from ucphrase_index._models.folder import FolderFormat

WEIGHTS = "types.safetensors"
STUDENT = "student.safetensors"
SPAN_BIAS = "eagerness"  # The span bias's key in a manifest.
TYPE_SMOOTHING = "type_smoothing"
DILATIONS = "dilations"
TOKENIZER = "tokenizer.json.gz"
LAYOUT = FolderFormat(
    "type model",
    "train_types()",
    "types.json",
    (WEIGHTS, STUDENT, TOKENIZER),
    format=3,  # Format 1 had no student, and format 2 no dilations or type smoothing.
    settings=lambda manifest: [manifest["types"], manifest["network"]],
)


@dataclass(frozen=True)
class TypeModel:
    manifest: Mapping[str, Any]
    files: Mapping[str, bytes]

    @classmethod
    def load(cls, location: str) -> "TypeModel":
        folder = Path(location)
        if not any((folder / name).exists() for name in (LAYOUT.manifest, WEIGHTS)):
            raise ModelError(
                f"There is no type model at {location}. Give `types` a folder that "
                "`train_types()` wrote."
            )
        return cls(*LAYOUT.read(folder, location))

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / LAYOUT.manifest).exists()

    @property
    def id(self) -> str:
        return str(self.manifest["id"])

    @property
    def student(self) -> dict[str, Any]:
        return dict(safetensors.numpy.load(self.files[STUDENT]))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.manifest["types"])
