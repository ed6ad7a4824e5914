"""Runs a trained network over words, and packs it into a model or out of one."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.torch
import torch

from ucphrase_index._base.parallel import batches
from ucphrase_index._models.phrase_model import packed
from ucphrase_index._models.type_model import LAYOUT, TOKENIZER, WEIGHTS, TypeModel
from ucphrase_index._phrases.typed_decoding import POSITIONS, LogProbabilities, TypedMention, decode
from ucphrase_index._taggers.subwords import Subwords, unpacked_subwords
from ucphrase_index._taggers.torch.precision import find_device
from ucphrase_index._taggers.torch.sequences import sequences_of
from ucphrase_index._taggers.torch.transformer import Shape, Transformer
from ucphrase_index._taggers.torch.type_networks import (
    Encoder,
    LstmEncoder,
    Network,
    TransformerEncoder,
    answered_states,
)
from ucphrase_index._text.words import Words

_SPAN_BIAS = "eagerness"  # Its name in the manifest of format 1.
_TOKEN_BUDGETS = {"cpu": 1024, "cuda": 16384}


class TypeTagger:
    def __init__(
        self, network: Network, subwords: Subwords, context: int, span_bias: float = 0.0
    ) -> None:
        self.network, self.subwords = network, subwords
        self.context, self.span_bias = context, span_bias

    @classmethod
    def load(cls, model: TypeModel, device: str, precision: str) -> "TypeTagger":
        settings = model.manifest["network"]
        encoder: Encoder
        if shape := settings.get("transformer"):
            encoder = TransformerEncoder(Transformer(Shape(**shape)))
        else:
            encoder = LstmEncoder(settings["bilstm"]["vocabulary"])
        network = Network(encoder, len(model.names))
        network.load_state_dict(safetensors.torch.load(model.files[WEIGHTS]))
        network.to(find_device(device))
        if isinstance(encoder, TransformerEncoder):
            encoder.transformer.fix(precision)
        subwords = unpacked_subwords(model.files[TOKENIZER])
        return cls(network, subwords, settings["context"], settings[_SPAN_BIAS])

    def as_model(self, types: Sequence[str], training: Mapping[str, Any]) -> TypeModel:
        encoder = self.network.encoder
        settings: dict[str, Any] = {"context": self.context, _SPAN_BIAS: self.span_bias}
        if isinstance(encoder, TransformerEncoder):
            settings["transformer"] = asdict(encoder.transformer.shape)
        else:
            settings["bilstm"] = {"vocabulary": encoder.words.num_embeddings}
        weights = {name: t.cpu().half() for name, t in self.network.state_dict().items()}
        files = {
            WEIGHTS: safetensors.torch.save(weights),
            TOKENIZER: packed(self.subwords.json.encode()),
        }
        entries = {"types": list(types), "network": settings, "training": training}
        return TypeModel(LAYOUT.sealed(LAYOUT.format, files, entries), files)

    def find(self, words: Words) -> list[TypedMention]:
        return decode(words, self.log_probabilities(words), self.span_bias)

    @torch.no_grad()
    def log_probabilities(self, words: Words) -> LogProbabilities:
        head = self.network.eval().head
        positions = np.zeros((len(words), POSITIONS), np.float32)
        types = np.zeros((len(words), head.kind.out_features), np.float32)
        sequences = sequences_of(words, self.subwords, self.context)
        sequences.sort(key=lambda sequence: len(sequence.pieces))
        budget = _TOKEN_BUDGETS[head.kind.weight.device.type]
        for batch in batches(sequences, budget, budget, lambda sequence: sequence.size):
            states = answered_states(self.network.encoder, batch)
            rows = [word for sequence in batch for word in sequence.window.owned]
            positions[rows] = head.position(states).log_softmax(1).cpu().numpy()
            types[rows] = head.kind(states).log_softmax(1).cpu().numpy()
        return LogProbabilities(positions, types)
