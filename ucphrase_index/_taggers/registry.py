"""The taggers that a model may hold. To add one, write its module and list it in `TAGGERS`."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.extras import require
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import ATTENTION, FAST, Model
from ucphrase_index._models.type_model import TypeModel
from ucphrase_index._phrases.spans import SpanTagger

if TYPE_CHECKING:
    from ucphrase_index._taggers.torch.type_tagger import TypeTagger


class TaggerKind(NamedTuple):
    file: str  # A model has this tagger if it has this file.
    module: str  # It has a function `load(model, device)`, and is imported on first use.
    needs_torch: bool


TAGGERS = {  # The fastest comes first.
    "fast": TaggerKind(FAST, "fast", needs_torch=False),
    "attention": TaggerKind(ATTENTION, "torch.attention", needs_torch=True),
}


def choose_tagger(model: Model, name: str | None, preferred: str | None = None) -> str:
    """`name`, which the model must have; or else `preferred` if it has that; or its fastest."""
    held = [name for name, kind in TAGGERS.items() if kind.file in model.files]
    if name is not None and name not in held:
        raise UsageError(f"This model has no '{name}' tagger. Set `tagger` to {' or '.join(held)}.")
    return name or (preferred if preferred in held else held[0])


def check_installed(model: Model, name: str, device: DeviceOptions) -> None:
    """Raise, without importing anything heavy, if running these would need a missing PyTorch."""
    if TAGGERS[name].needs_torch:
        require("torch", f"The {name} tagger")
    if model.types:
        require("torch", "A type model")
    if device.on_gpu:
        require("torch", "A GPU")


def load_tagger(model: Model, name: str, device: DeviceOptions) -> SpanTagger:
    check_installed(model, name, device)
    module = importlib.import_module(f"{__package__}.{TAGGERS[name].module}")
    tagger: SpanTagger = module.load(model, device)
    return tagger


def load_type_tagger(model: TypeModel, device: DeviceOptions) -> "TypeTagger":
    from ucphrase_index._taggers.torch.type_tagger import TypeTagger

    return TypeTagger.load(model, device.devices[0], device.precision)
