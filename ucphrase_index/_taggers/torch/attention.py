"""The paper's tagger: a small CNN over each span's attention map."""

from collections.abc import Callable
from functools import partial

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.errors import ModelError
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import ATTENTION, Model
from ucphrase_index._phrases.spans import Scores, candidates
from ucphrase_index._taggers.torch.checkpoint import Checkpoint
from ucphrase_index._taggers.torch.encoder import Encoder
from ucphrase_index._taggers.torch.maps import SIDE, MapReader
from ucphrase_index._taggers.torch.precision import find_device
from ucphrase_index._taggers.torch.sentence_classifiers import SentenceClassifier
from ucphrase_index._text import wordtable as kind
from ucphrase_index._text.words import Words

_FILTERS = 32
_NOUN_LOGIT = 2.0

# Gives each span a logit, from the words, the spans' first words and their ends.
SpanScorer = Callable[[Words, Ints, Ints], Tensor]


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


def by_maps(reader: MapReader, classifier: SpanClassifier) -> SpanScorer:
    return partial(reader.span_maps, use=classifier.to(reader.encoder.device).eval())


class AttentionTagger:
    def __init__(self, scorer: SpanScorer, threshold: float) -> None:
        self._scorer, self._threshold = scorer, threshold

    def logits(self, words: Words, first: Ints, after: Ints) -> Floats:
        """Above zero for the spans that pass the calibrated threshold."""
        if not len(first):
            return np.zeros(0, np.float32)
        with torch.no_grad():
            return (self._scorer(words, first, after).cpu() - self._threshold).numpy()

    def score(self, words: Words) -> Scores:
        head_first = words.table.lexicon.head_first
        first, after = candidates(words, linked=head_first)
        phrase = self.logits(words, first, after)
        whole = phrase * (after - first) ** 2  # Longer spans win unless they are far less sure.
        # Attention says nothing of single words, so take names and the heads of phrases.
        is_noun = words.has(kind.CAPITAL | kind.ACRONYM)
        is_noun[(first if head_first else after - 1)[phrase > 0]] = True
        return Scores(first, after, phrase, whole, np.where(is_noun, _NOUN_LOGIT, -_NOUN_LOGIT))


def load(model: Model, options: DeviceOptions) -> AttentionTagger:
    settings, device = model.manifest["attention"], find_device(options.devices[0])
    checkpoint = Checkpoint(options.encoder or settings["encoder"])
    if checkpoint.fingerprint != settings["fingerprint"]:
        raise ModelError(
            f"The encoder {checkpoint.name} has other weights than this model was trained with. "
            f"Give `encoder` the same copy of {settings['encoder']}, or run `train` again."
        )
    weights, layers = safetensors.torch.load(model.files[ATTENTION]), settings["layers"]
    if name := settings.get("classifier"):
        network = SentenceClassifier(name, checkpoint, layers, device, options.precision)
        network.trained.load_state_dict(weights)
        return AttentionTagger(network, settings["threshold"])
    encoder = Encoder(checkpoint, layers, device, options.precision)
    classifier = SpanClassifier(encoder.channels)
    classifier.load_state_dict(weights)
    return AttentionTagger(by_maps(MapReader(encoder), classifier), settings["threshold"])
