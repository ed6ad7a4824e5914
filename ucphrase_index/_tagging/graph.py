"""Builds small graphs for ONNX Runtime from a model's weights.

The few messages that this needs are encoded here, because importing the `onnx` package would
take longer than tagging a thousand abstracts.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ucphrase_index._base.arrays import Floats

_IR_VERSION, _OPSET = 8, 17
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_LIST_OF_INTEGERS = 7
_EXTENSIONS = "com.microsoft"  # The domain of ONNX Runtime's own operators.
_ZERO = np.array(128, np.uint8)
# With weights of seven bits no processor's sums overflow, so they all get the same integers.
_LARGEST_WEIGHT = 63


class Graph:
    """Values are known by name. Field numbers are those of ONNX's `onnx.proto`."""

    def __init__(self, *inputs: str) -> None:
        self._inputs = inputs
        self._parts = [_field(2, "graph"), *(_field(11, _float_value(name)) for name in inputs)]

    def constant(self, array: Any) -> str:
        name = f"constant{len(self._parts)}"
        shape = b"".join(_field(1, size) for size in array.shape)
        data = array.astype(array.dtype.newbyteorder("<")).tobytes()
        kind = _ELEMENT_TYPES[array.dtype.name]
        self._parts.append(_field(5, shape + _field(2, kind) + _field(8, name) + _field(9, data)))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Sequence[int]) -> str:
        name = f"value{len(self._parts)}"
        wired = b"".join(_field(1, value) for value in inputs)
        settings = b"".join(_field(5, _attribute(*item)) for item in attributes.items())
        domain, _, operator = operator.rpartition(".")
        kind = _field(4, operator) + _field(7, domain)
        self._parts.append(_field(1, wired + _field(2, name) + kind + settings))
        return name

    def reshaped(self, value: str, *shape: int) -> str:
        return self.node("Reshape", value, self.constant(np.array(shape, np.int64)))

    def linear(self, inputs: str, weight: Floats, bias: Floats) -> str:
        return self.node("Gemm", inputs, self.constant(weight.T), self.constant(bias))

    def quantised(self, value: str, largest: float) -> tuple[str, str]:
        """`value` in 8 bits that reach to `largest`, and the size of one step."""
        step = self.constant(np.array(largest / 127, np.float32))
        return self.node("QuantizeLinear", value, step, self.constant(_ZERO)), step

    def int8_linear(self, inputs: str, step: str, weight: Floats, bias: Floats) -> str:
        """As `linear`, for inputs that are `quantised`."""
        steps = (np.abs(weight).max(1).clip(min=1e-8) / _LARGEST_WEIGHT).astype(np.float32)
        whole, zero = (
            self.constant((weight.T / steps).round().astype(np.int8)),
            self.constant(_ZERO),
        )
        arguments = inputs, whole, step, self.constant(steps), zero, "", self.constant(bias)
        return self.node(f"{_EXTENSIONS}.MatMulIntegerToFloat", *arguments)

    def compile(self, output: str) -> Callable[[Sequence[Floats]], Floats]:
        """A function from the inputs, in order, to `output`. It runs on the caller's thread."""
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        graph = b"".join(self._parts) + _field(12, _float_value(output))
        model = _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))
        model += _field(8, _field(1, _EXTENSIONS) + _field(2, 1))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda arrays: np.asarray(
            session.run(None, dict(zip(self._inputs, arrays, strict=True)))[0]
        )


def _float_value(name: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES["float32"])))


def _attribute(name: str, values: Sequence[int]) -> bytes:
    return _field(1, name) + b"".join(_field(8, v) for v in values) + _field(20, _LIST_OF_INTEGERS)


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
