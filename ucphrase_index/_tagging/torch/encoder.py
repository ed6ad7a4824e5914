"""The first layers of a pretrained encoder, run no further than their attention maps."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ucphrase_index._tagging.torch.checkpoint import Checkpoint
from ucphrase_index._tagging.torch.precision import DTYPES, Linear, fastest_precision, make_linear


@dataclass(frozen=True)
class _Rest:
    """The part of a transformer layer that comes after its attention maps."""

    mix: Linear
    mix_norm: Linear
    expand: Linear
    contract: Linear
    norm: Linear


class Encoder:
    """Gives the attention maps of `layers` layers, and the states that enter the last of them."""

    def __init__(
        self, checkpoint: Checkpoint, layers: int, device: torch.device, precision: str = "auto"
    ) -> None:
        checkpoint.check_layers(layers)
        self.checkpoint, self.device = checkpoint, device
        self.precision = fastest_precision(device) if precision == "auto" else precision
        self.dtype = DTYPES[self.precision]
        self.channels = layers * checkpoint.heads
        self._words = checkpoint["embeddings.word_embeddings.weight"].to(device)
        self._positions = checkpoint.positions().to(device)
        self._norm = self._layer_norm("embeddings.LayerNorm")
        self._projections: list[Linear] = []
        self._rests: list[_Rest] = []
        for layer in range(layers):
            prefix, is_last = f"encoder.layer.{layer}", layer == layers - 1
            parts = ("query", "key") if is_last else ("query", "key", "value")
            norm = f"encoder.layer.{layer - 1}.output" if layer else "embeddings"
            names = [f"{prefix}.attention.self.{part}" for part in parts]
            self._projections.append(self._linear(names, f"{norm}.LayerNorm"))
            if not is_last:
                self._rests.append(self._rest(prefix))

    @torch.no_grad()
    def __call__(self, ids: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Maps as `[sentence, layer * head, from, to]`, and states as `[sentence, token, :]`."""
        count, length = ids.shape
        states = self._norm((self._words[ids] + self._positions[:length]).to(self.dtype))
        blocked = torch.where(present, 0.0, -1e4).to(self.dtype)[:, None, None, :]
        heads = self.checkpoint.heads
        width = states.shape[-1] // heads
        activate = functional.relu if self.checkpoint.activation == "relu" else functional.gelu
        maps = []
        for layer, project in enumerate(self._projections):
            parts = project(states).view(count, length, -1, heads, width).permute(2, 0, 3, 1, 4)
            logits = (parts[0] @ parts[1].mT).mul_(width**-0.5).add_(blocked)
            maps.append(logits.softmax(-1))
            if layer < len(self._rests):
                rest = self._rests[layer]
                mixed = (maps[-1] @ parts[2]).transpose(1, 2).reshape(count, length, -1)
                states = rest.mix_norm(rest.mix(mixed).add_(states))
                states = rest.norm(rest.contract(activate(rest.expand(states))).add_(states))
        return torch.cat(maps, 1), states

    def _rest(self, prefix: str) -> _Rest:
        mix_norm = f"{prefix}.attention.output.LayerNorm"
        return _Rest(
            self._linear([f"{prefix}.attention.output.dense"]),
            self._layer_norm(mix_norm),
            self._linear([f"{prefix}.intermediate.dense"], mix_norm),
            self._linear([f"{prefix}.output.dense"]),
            self._layer_norm(f"{prefix}.output.LayerNorm"),
        )

    def _linear(self, names: list[str], after_norm: str | None = None) -> Linear:
        weight = torch.cat([self.checkpoint[f"{name}.weight"] for name in names])
        bias = torch.cat([self.checkpoint[f"{name}.bias"] for name in names])
        if self.precision != "int8" or after_norm is None:
            return make_linear(weight, bias, self.precision, self.device)
        # A layer norm's gain and shift make a few inputs far larger than the rest, which wastes
        # int8's range. Move them out of the inputs and into the weights.
        gain = self.checkpoint[f"{after_norm}.weight"].abs().clamp(min=1e-3).sqrt()
        shift = self.checkpoint[f"{after_norm}.bias"].clone()
        linear = make_linear(weight * gain, bias + weight @ shift, self.precision, self.device)
        return lambda inputs: linear((inputs - shift).div_(gain))

    def _layer_norm(self, name: str) -> Linear:
        weight, bias = (
            self.checkpoint[f"{name}.{part}"].to(self.device, self.dtype, copy=True)
            for part in ("weight", "bias")
        )
        epsilon = self.checkpoint.epsilon
        return lambda inputs: functional.layer_norm(inputs, weight.shape, weight, bias, epsilon)
