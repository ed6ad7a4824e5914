"""Builds small graphs for ONNX Runtime from a model's weights, each time a model is opened.

A model folder holds safetensors, not an ONNX file. The few protobuf messages that a graph needs are
encoded here, because importing the `onnx` package would add most of a second to the start of every
process that tags.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ucphrase_index._base.arrays import Floats

_IR_VERSION = 8  # The version of ONNX's file format.
_OPSET = 17  # The version of ONNX's standard operators.
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}  # `TensorProto.DataType`.
_LIST_OF_INTEGERS = 7  # `AttributeProto.INTS`.
_RUNTIME_DOMAIN = "com.microsoft"  # The domain of ONNX Runtime's own operators.
_ZERO_POINT = np.array(128, np.uint8)  # The 8-bit value that stands for 0.0.
# Weights are quantised to 7 bits, because some processors' sums overflow with 8. Every processor
# then computes the same integers.
_MAX_QUANTISED_WEIGHT = 63


class Graph:
    """An ONNX graph under construction.

    A method that adds a value returns the value's name, which later calls take as an
    input. The numbers given to `_field` are the field numbers in ONNX's `onnx.proto`.
    """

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
        """Add an operator, such as "Relu", and return the name of its output."""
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
        """Add a linear layer: `inputs @ weight.T + bias`."""
        return self.node("Gemm", inputs, self.constant(weight.T), self.constant(bias))

    def quantised(self, value: str, largest: float) -> tuple[str, str]:
        """Quantise `value` from -`largest` to `largest` into 8 bits. Return it and its scale."""
        scale = self.constant(np.array(largest / 127, np.float32))
        return self.node("QuantizeLinear", value, scale, self.constant(_ZERO_POINT)), scale

    def int8_linear(self, inputs: str, scale: str, weight: Floats, bias: Floats) -> str:
        """Add a linear layer in integers. `inputs` and `scale` are what `quantised` returned."""
        scales = (np.abs(weight).max(1).clip(min=1e-8) / _MAX_QUANTISED_WEIGHT).astype(np.float32)
        integers, zero = (
            self.constant((weight.T / scales).round().astype(np.int8)),
            self.constant(_ZERO_POINT),
        )
        arguments = inputs, integers, scale, self.constant(scales), zero, "", self.constant(bias)
        return self.node(f"{_RUNTIME_DOMAIN}.MatMulIntegerToFloat", *arguments)

    def compile(self, output: str) -> Callable[[Sequence[Floats]], Floats]:
        """Return a function that computes `output` from the inputs, on the caller's thread."""
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        graph = b"".join(self._parts) + _field(12, _float_value(output))
        model = _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))
        model += _field(8, _field(1, _RUNTIME_DOMAIN) + _field(2, 1))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda arrays: np.asarray(
            session.run(None, dict(zip(self._inputs, arrays, strict=True)))[0]
        )


def _float_value(name: str) -> bytes:
    """Encode a `ValueInfoProto` for a float32 tensor of any shape."""
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES["float32"])))


def _attribute(name: str, values: Sequence[int]) -> bytes:
    """Encode an `AttributeProto` that holds a list of integers."""
    return _field(1, name) + b"".join(_field(8, v) for v in values) + _field(20, _LIST_OF_INTEGERS)


def _field(number: int, value: int | str | bytes) -> bytes:
    """Encode one protobuf field: an integer as a varint, and other values after their length."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
