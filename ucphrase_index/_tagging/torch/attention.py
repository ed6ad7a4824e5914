"""The attention tagger's network: a small CNN over each span's attention map."""

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ucphrase_index._base.arrays import Floats
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import ATTENTION, Model
from ucphrase_index._tagging.networks import Request
from ucphrase_index._tagging.passages import Passages, Spans
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.devices import find_device
from ucphrase_index._tagging.torch.encoder import Encoder
from ucphrase_index._tagging.torch.maps import SIDE, MapReader

_FILTERS = 32


class SpanClassifier(nn.Module):
    """Two convolutions, a maximum over the map, and logistic regression."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels + 2, _FILTERS, 2)
        self.second = nn.Conv2d(_FILTERS, _FILTERS, 2)
        self.output = nn.Linear(_FILTERS, 1)

    def forward(self, maps: Tensor, lengths: Tensor) -> Tensor:
        steps = torch.arange(SIDE, device=maps.device)
        inside = ((steps >= 1) & (steps <= lengths[:, None])).float()
        # Two more channels tell the span's rows and columns from those of its context.
        marks = torch.stack(torch.broadcast_tensors(inside[:, :, None], inside[:, None, :]), -1)
        image = torch.cat([maps.float(), marks], -1).permute(0, 3, 1, 2)
        features = self.second(self.first(image).relu()).relu()
        shown = steps[: SIDE - 2] < lengths[:, None]
        features = features * (shown[:, :, None] & shown[:, None, :])[:, None]
        logits: Tensor = self.output(features.amax((2, 3)))[:, 0]
        return logits


class AttentionNetwork:
    """Takes the arrays of some `Passages` and of their `Spans`, and gives each span's logit."""

    def __init__(self, reader: MapReader, classifier: SpanClassifier) -> None:
        self._reader, self._classifier = reader, classifier.to(reader.encoder.device).eval()
        self.tokenizer = reader.encoder.checkpoint.tokenizer_json

    @torch.no_grad()
    def __call__(self, request: Request) -> Floats:
        passages, spans = Passages._make(request[:-3]), Spans._make(request[-3:])
        return np.asarray(self._reader.span_maps(passages, spans, self._classifier).numpy())


def checkpoint_of(model: Model, options: DeviceOptions) -> Checkpoint:
    settings = model.manifest["attention"]
    checkpoint = Checkpoint(options.encoder or settings["encoder"])
    if checkpoint.fingerprint != settings["fingerprint"]:
        raise ModelError(
            f"The encoder {checkpoint.name} has other weights than this model was trained with. "
            f"Give `encoder` the same copy of {settings['encoder']}, or run `train` again."
        )
    return checkpoint


def load_network(model: Model, options: DeviceOptions) -> AttentionNetwork:
    device, layers = find_device(options.devices[0]), model.manifest["attention"]["layers"]
    encoder = Encoder(checkpoint_of(model, options), layers, device, options.precision)
    classifier = SpanClassifier(encoder.channels)
    classifier.load_state_dict(safetensors.torch.load(model.files[ATTENTION]))
    return AttentionNetwork(MapReader(encoder), classifier)
