"""The taggers that a model may hold. To add one, write its module and list it in `TAGGERS`."""

import importlib
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ucphrase_index._base.errors import UsageError
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.progress import Progress
from ucphrase_index._models.phrase_model import ATTENTION, FAST, Model
from ucphrase_index._phrases.spans import SpanTagger
from ucphrase_index._tagging.networks import TaggerNetwork


class TaggerKind(NamedTuple):
    file: str  # A model has this tagger if it has this file.
    needs_torch: bool


# Each name is also that of a module with a function `load(model, device, network)`.
TAGGERS = {  # The fastest comes first.
    "fast": TaggerKind(FAST, needs_torch=False),
    "attention": TaggerKind(ATTENTION, needs_torch=True),
}
TYPES = "typed"  # The name of a type model's full network.


def choose_tagger(model: Model, name: str | None, preferred: str | None = None) -> str:
    """Returns `name` if given, else `preferred` if the model has it, else the fastest tagger."""
    held = [name for name, kind in TAGGERS.items() if kind.file in model.files]
    if name is not None and name not in held:
        raise UsageError(f"This model has no '{name}' tagger. Set `tagger` to {' or '.join(held)}.")
    return name or (preferred if preferred in held else held[0])


def load_network(name: str, model: Model, device: DeviceOptions) -> TaggerNetwork:
    """Loads the PyTorch network of a tagger, or of `TYPES`, in this process."""
    from ucphrase_index._tagging.torch.devices import with_cpu_fallback

    def load_on(place: str) -> TaggerNetwork:
        module = importlib.import_module(f"{__package__}.torch.{name}")
        network: TaggerNetwork = module.load_network(model, replace(device, device=place))
        return network

    return with_cpu_fallback(load_on, device.devices[0], Progress().note)


def load_tagger(
    model: Model, name: str, device: DeviceOptions, networks: Mapping[str, TaggerNetwork]
) -> SpanTagger:
    module = importlib.import_module(f"{__package__}.{name}")
    tagger: SpanTagger = module.load(model, device, networks.get(name))
    return tagger
