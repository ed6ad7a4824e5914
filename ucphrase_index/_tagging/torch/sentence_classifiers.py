"""The classifiers that the paper compares with its CNN. Each reads whole sentences."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._base.parallel import batches
from ucphrase_index._models.phrase_model import ATTENTION, Model
from ucphrase_index._tagging.passages import Passages, Pieces, Windows, windows_with
from ucphrase_index._tagging.subwords import Subwords
from ucphrase_index._tagging.torch.attention import checkpoint_of
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.devices import find_device
from ucphrase_index._tagging.torch.encoder import Encoder
from ucphrase_index._tagging.torch.labelling import BioCrf, TieOrBreak, attention_rows
from ucphrase_index._tagging.torch.maps import MapReader
from ucphrase_index._tagging.torch.transformer import Transformer

_WINDOWS_AT_ONCE = 24
_HIDDEN = 128


class Sentence(NamedTuple):
    """One window's features, which training does not change, and the spans in the window."""

    features: Any
    spans: Ints  # The spans' positions among all the spans to score.
    first: Ints  # Counted from the window's first word.
    after: Ints


class EmbeddingClassifier(nn.Module):
    """A perceptron on the states of a span's first and last words, and their mean over it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(3 * width, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )

    def forward(
        self, states: Sequence[Tensor], row: Tensor, first: Tensor, after: Tensor
    ) -> Tensor:
        padded = nn.utils.rnn.pad_sequence(list(states), batch_first=True).float()
        sums, opening = padded.cumsum(1), padded[row, first]
        mean = (sums[row, after - 1] - sums[row, first] + opening) / (after - first)[:, None]
        logits: Tensor = self.layers(torch.cat([opening, padded[row, after - 1], mean], 1))[:, 0]
        return logits


class SentenceClassifier:
    """Scores spans as the attention tagger's CNN does, by the classifier called `name`."""

    def __init__(
        self, name: str, checkpoint: Checkpoint, layers: int, device: torch.device, precision: str
    ) -> None:
        checkpoint.check_layers(layers)
        self._device = device
        self._reader: MapReader | None = None
        self.is_fine_tuned = name == "fine-tuned"
        self.trained = nn.ModuleDict()  # All that a model's folder holds.
        if name in ("tie-or-break", "bio-crf"):
            self._reader = MapReader(Encoder(checkpoint, layers, device, precision))
            scheme = TieOrBreak if name == "tie-or-break" else BioCrf
            self.trained["classifier"] = scheme(self._reader.encoder.channels)
        else:
            self._subwords = Subwords(checkpoint.tokenizer_json)
            self._transformer = Transformer.pretrained(checkpoint, layers).to(device).eval()
            self.trained["classifier"] = EmbeddingClassifier(self._transformer.shape.width)
            if self.is_fine_tuned:
                self.trained["layers"] = self._transformer.layers
            else:
                self._transformer.fix(precision)
        self.trained.to(device).eval()

    @classmethod
    def load(cls, model: Model, options: DeviceOptions) -> "SentenceClassifier":
        settings, device = model.manifest["attention"], find_device(options.devices[0])
        name, checkpoint = settings["classifier"], checkpoint_of(model, options)
        classifier = cls(name, checkpoint, settings["layers"], device, options.precision)
        classifier.trained.load_state_dict(safetensors.torch.load(model.files[ATTENTION]))
        return classifier

    @torch.no_grad()
    def __call__(self, words: Words, first: Ints, after: Ints) -> Floats:
        logits = np.zeros(len(first), np.float32)
        for batch in batches(self.sentences(words, first, after), _WINDOWS_AT_ONCE):
            spans = np.concatenate([sentence.spans for sentence in batch])
            logits[spans] = self.logits(batch).cpu().numpy()
        return logits

    def sentences(self, words: Words, first: Ints, after: Ints) -> Iterator[Sentence]:
        """Yields the sentences that hold a span, in any order. `first` must be sorted."""
        windows, spans = windows_with(words, first, after)
        held = np.split(np.arange(len(first)), np.cumsum(spans.counts))
        for number, features in self._features(words, windows):
            numbers = held[number]
            yield Sentence(
                features,
                numbers,
                spans.first[numbers],
                spans.first[numbers] + spans.lengths[numbers],
            )

    def logits(self, batch: Sequence[Sentence]) -> Tensor:
        features = [sentence.features for sentence in batch]
        if self.is_fine_tuned:
            features = self._states(features)
        columns = [
            np.stack([np.full(len(s.first), n), s.first, s.after]) for n, s in enumerate(batch)
        ]
        spans = torch.as_tensor(np.concatenate(columns, 1), device=self._device)
        logits: Tensor = self.trained["classifier"](features, *spans)
        return logits

    def _features(self, words: Words, windows: Windows) -> Iterator[tuple[int, Any]]:
        """Yields each window's position and its features."""
        if self._reader:
            for chosen, rows in self._reader.each_batch(
                self._reader.passages(words, windows),
                lambda encoded: (encoded.chosen, attention_rows(encoded)),
            ):
                yield from zip(chosen, (row.half() for row in rows), strict=True)
            return
        pieces = Pieces(words, self._subwords)
        for batch in batches(range(len(windows.start)), _WINDOWS_AT_ONCE):
            features: list[Any] = [pieces.passages(windows.select(slice(n, n + 1))) for n in batch]
            if not self.is_fine_tuned:
                with torch.no_grad():
                    features = [states.half() for states in self._states(features)]
            yield from zip(batch, features, strict=True)

    def _states(self, each: Sequence[Passages]) -> list[Tensor]:
        passages = Passages.joined(each)
        return [
            states[1:-1] for states in self._transformer(passages).split(passages.lengths.tolist())
        ]
