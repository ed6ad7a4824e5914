"""Runs a type model's full network, and packs it into a model or out of one."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ucphrase_index._base.arrays import Floats, Ints, runs
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._models.type_model import WEIGHTS
from ucphrase_index._tagging.networks import Request
from ucphrase_index._tagging.passages import Passages
from ucphrase_index._tagging.torch.batches import PaddedBatch, PassageBatcher
from ucphrase_index._tagging.torch.devices import find_device, upload
from ucphrase_index._tagging.torch.transformer import Shape, Transformer
from ucphrase_index._tagging.torch.type_networks import (
    Encoder,
    LstmEncoder,
    TransformerEncoder,
    TypeNetwork,
)

_TOKEN_BUDGETS = {"cpu": 1024, "cuda": 32768}
_LENGTH_STEP = 8


class PassageScorer:
    """A `TaggerNetwork` that gives the logits of every word of some passages."""

    tokenizer = ""

    def __init__(
        self, network: TypeNetwork, head: Callable[[Tensor], Tensor] | None = None
    ) -> None:
        """If given, `head` is used instead of `network.head`."""
        self._network, self._head = network, head or network.head
        self._batcher = PassageBatcher(
            network.head.kind.weight.device, _TOKEN_BUDGETS, _LENGTH_STEP
        )

    @torch.no_grad()
    def __call__(self, request: Request) -> Floats:
        passages, network = Passages._make(request), self._network.eval()

        def score(batch: PaddedBatch) -> tuple[Ints, Tensor]:
            if isinstance(network.encoder, LstmEncoder):  # An LSTM would read padding as words.
                order = batch.chosen[np.argsort(batch.passages.lengths, kind="stable")]
                logits = self._head(network.encoder(passages.select(order)))
                return passages.words_of(order), logits
            rows = runs(np.arange(len(batch.chosen)) * batch.ids.shape[1], batch.passages.lengths)
            logits = self._head(network.encoder.padded(batch))
            return passages.words_of(batch.chosen), logits[upload(rows, logits.device)]

        order, results = zip(*self._batcher.each(passages, score), strict=True)
        return np.asarray(torch.cat(results).cpu().numpy()[np.argsort(np.concatenate(order))])


def packed_network(network: TypeNetwork) -> tuple[dict[str, Any], bytes]:
    """Returns the network's shape, for the manifest, and its weights."""
    encoder, weights = network.encoder, network.state_dict()
    shape = (
        {"transformer": asdict(encoder.transformer.shape)}
        if isinstance(encoder, TransformerEncoder)
        else {"bilstm": {"vocabulary": encoder.words.num_embeddings}}
    )
    return shape, safetensors.torch.save({name: t.cpu().half() for name, t in weights.items()})


def load_network(model: Model, options: DeviceOptions) -> PassageScorer:
    assert model.types
    settings = model.types.manifest["network"]
    encoder: Encoder
    if shape := settings.get("transformer"):
        encoder = TransformerEncoder(Transformer(Shape(**shape)))
    else:
        encoder = LstmEncoder(settings["bilstm"]["vocabulary"])
    network = TypeNetwork(encoder, len(model.types.names))
    network.load_state_dict(safetensors.torch.load(model.types.files[WEIGHTS]))
    network.to(find_device(options.devices[0]))
    if isinstance(encoder, TransformerEncoder):
        encoder.transformer.fix(options.precision)
    return PassageScorer(network)
