"""Makes a tagger from a model. Only the attention tagger, types and GPUs bring in PyTorch."""

import gzip
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.errors import ModelError, UsageError
from ucphrase_index._models.phrase_model import ATTENTION, FAST, TOKENIZER, Model
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._phrases.spans import SpanTagger
from ucphrase_index._taggers.fast import FastTagger
from ucphrase_index._taggers.subwords import Subwords
from ucphrase_index._taggers.wordforms import WordForms

if TYPE_CHECKING:
    from ucphrase_index._taggers.torch.type_tagger import TypeTagger

PRECISIONS = ("auto", "fp32", "bf16", "fp16", "int8")


@dataclass(frozen=True)
class Hardware:
    """Where and how a tagger runs. None of it is part of a recipe."""

    device: str = "auto"  # Or several, joined by commas.
    precision: str = "auto"
    workers: int | None = None
    encoder: str | None = None  # Where the model's encoder is on this machine.

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?(, ?cuda:\d+)*", self.device):
            raise UsageError(
                "--device must be auto, cpu, cuda, or GPUs as in cuda:0,cuda:1; "
                f"not '{self.device}'."
            )
        if self.precision not in PRECISIONS:
            raise UsageError(f"--precision must be one of {', '.join(PRECISIONS)}.")
        if self.precision == "int8" and self.on_gpu:
            raise UsageError("--precision int8 runs on CPUs only. Leave it out on a GPU.")
        if self.workers is not None and self.workers < 1:
            raise UsageError("--workers must be 1 or more.")

    @property
    def devices(self) -> list[str]:
        return [name.strip() for name in self.device.split(",")]

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("cuda")


def choose_tagger(model: Model, name: str | None) -> str:
    if name is not None and name not in model.taggers:
        raise UsageError(
            f"This model has no '{name}' tagger. Use --tagger {' or '.join(model.taggers)}."
        )
    return name or model.taggers[0]


def load_tagger(model: Model, name: str, hardware: Hardware) -> SpanTagger:
    return _fast_tagger(model, hardware) if name == "fast" else _attention_tagger(model, hardware)


def load_type_tagger(model: TypeModel, hardware: Hardware) -> "TypeTagger":
    from ucphrase_index._taggers.torch.type_tagger import TypeTagger

    return TypeTagger.load(model, hardware.devices[0], hardware.precision)


def fast_parts(model: Model) -> tuple[WordForms, dict[str, Floats]]:
    """The frozen embeddings and the trained weights."""
    arrays = model.arrays(FAST)
    subwords = Subwords(gzip.decompress(model.files[TOKENIZER]).decode())
    frozen = (arrays.pop(f"embedding.{part}") for part in ("rows", "table", "scales"))
    return WordForms(subwords, *frozen), {k: v.astype("float32") for k, v in arrays.items()}


def _fast_tagger(model: Model, hardware: Hardware) -> SpanTagger:
    forms, weights = fast_parts(model)
    if not hardware.on_gpu:
        return FastTagger(forms, weights)
    from ucphrase_index._taggers.torch.precision import find_device
    from ucphrase_index._taggers.torch.student import Student, TorchNetwork

    network = TorchNetwork(Student.from_weights(weights), find_device(hardware.devices[0]))
    return FastTagger(forms, weights, network)


def _attention_tagger(model: Model, hardware: Hardware) -> SpanTagger:
    import safetensors.torch

    from ucphrase_index._taggers.torch.attention import AttentionTagger, SpanClassifier, by_maps
    from ucphrase_index._taggers.torch.checkpoint import Checkpoint
    from ucphrase_index._taggers.torch.encoder import Encoder
    from ucphrase_index._taggers.torch.maps import MapReader
    from ucphrase_index._taggers.torch.precision import find_device

    settings, device = model.manifest["attention"], find_device(hardware.devices[0])
    checkpoint = Checkpoint(hardware.encoder or settings["encoder"])
    if checkpoint.fingerprint != settings["fingerprint"]:
        raise ModelError(
            f"The encoder {checkpoint.name} has other weights than this model was trained with. "
            f"Give --encoder the same copy of {settings['encoder']}, or run `train` again."
        )
    weights = safetensors.torch.load(model.files[ATTENTION])
    if name := settings.get("classifier"):
        from ucphrase_index._taggers.torch.sentence_classifiers import Alternative

        network = Alternative(name, checkpoint, settings["layers"], device, hardware.precision)
        network.trained.load_state_dict(weights)
        return AttentionTagger(network, settings["threshold"])
    encoder = Encoder(checkpoint, settings["layers"], device, hardware.precision)
    classifier = SpanClassifier(encoder.channels)
    classifier.load_state_dict(weights)
    return AttentionTagger(by_maps(MapReader(encoder), classifier), settings["threshold"])
