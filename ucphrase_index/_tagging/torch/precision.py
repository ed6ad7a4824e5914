"""Linear layers at the fastest precision that each device has."""

import time
import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

Linear = Callable[[Tensor], Tensor]
DTYPES = {
    "fp32": torch.float32,
    "int8": torch.float32,
    "bf16": torch.bfloat16,
    "fp16": torch.float16,
}


def make_linear(weight: Tensor, bias: Tensor, precision: str, device: torch.device) -> Linear:
    if precision == "int8":
        return _int8_linear(weight, bias.clone())
    weight, bias = (t.to(device, DTYPES[precision], copy=True) for t in (weight, bias))
    return lambda inputs: functional.linear(inputs, weight, bias)


@cache
def fastest_precision(device: torch.device) -> str:
    """Half precision on CUDA. On a CPU, whichever is fastest in a short trial."""
    if device.type == "cuda":
        return "fp16"
    seconds = {}
    for precision in ("fp32", "int8", "bf16"):
        try:
            linear = make_linear(torch.ones(1536, 768), torch.ones(1536), precision, device)
            inputs = torch.ones(256, 768, dtype=DTYPES[precision])
            seconds[precision] = min(_time(linear, inputs) for _ in range(4))
        except (RuntimeError, AttributeError):  # This build or processor lacks it.
            continue
    # Another precision must clearly beat int8, so that timing noise does not change results.
    return min(seconds, key=lambda name: seconds[name] * (1 if name == "int8" else 1.3))


def _time(linear: Linear, inputs: Tensor) -> float:
    start = time.perf_counter()
    linear(inputs)
    return time.perf_counter() - start


def _int8_linear(weight: Tensor, bias: Tensor) -> Linear:
    scales = weight.abs().amax(1).clamp(min=1e-8).double() / 127
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        zeros = torch.zeros(len(scales), dtype=torch.long)
        packed = torch.ops.quantized.linear_prepack(
            torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8), None
        )

    def linear(inputs: Tensor) -> Tensor:
        # The kernel takes one scale from the whole batch. Bringing every row into [-1, 1] and
        # adding a row that spans that range makes a token's result independent of its batch.
        rows = inputs.flatten(0, -2)
        scale = torch.maximum(rows.amax(1), -rows.amin(1)).clamp_(min=1e-8)[:, None]
        scaled = rows.new_empty(len(rows) + 1, rows.shape[1])
        torch.div(rows, scale, out=scaled[:-1])
        scaled[-1], scaled[-1, 0] = 1, -1
        outputs: Tensor = torch.ops.quantized.linear_dynamic(scaled, packed, True)[:-1]
        return torch.addcmul(bias, outputs, scale, out=outputs).view(*inputs.shape[:-1], -1)

    return linear
