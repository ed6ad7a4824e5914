"""The fast tagger: a small convolutional student, run without PyTorch.

`torch/student.py` holds the same network for PyTorch; a test keeps the two equal.
"""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from ucphrase_index._base.arrays import Floats, Ints, with_room
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import FAST, TOKENIZER, Model
from ucphrase_index._phrases.spans import MAX_WORDS, Scores, candidates
from ucphrase_index._taggers.graph import Graph
from ucphrase_index._taggers.subwords import unpacked_subwords
from ucphrase_index._taggers.wordforms import WordForms
from ucphrase_index._text.words import Words
from ucphrase_index._text.wordtable import WordTable

LAYERS = 4
SPAN_WIDTH = 32
HALO = LAYERS + MAX_WORDS  # How far from a span's first word its score can depend on a word.
_ROWS = 512  # Every product has this many rows, so rounding never depends on the batch.


class Network(Protocol):
    def __call__(self, inputs: Floats, present: Floats) -> Floats:
        """Word vectors to the outputs that spans are scored from, row for row."""

    rows: int


def places(words: Words) -> Ints:
    """Each word's row when the sentences lie end to end, with an empty row between them."""
    rows: Ints = np.arange(len(words)) + np.cumsum(words.opens)
    return rows


def has_names(weights: Mapping[str, Floats]) -> bool:
    """The outputs are a span's start and end, two ties, perhaps a name, and a noun."""
    return len(weights["outputs.bias"]) > 2 * SPAN_WIDTH + 3


class FastTagger:
    def __init__(
        self, forms: WordForms, weights: Mapping[str, Floats], network: Network | None = None
    ) -> None:
        self._forms, self._weights = forms, weights
        self._network = network or CpuNetwork(weights)
        graph = Graph("forms")
        hidden = graph.node("Relu", graph.linear("forms", *_layer(weights, "word_in")))
        self._embed = graph.compile(graph.linear(hidden, *_layer(weights, "word_out")))
        self._has_names = has_names(weights)
        self._table: WordTable | None = None
        self._vectors = np.zeros((1, len(weights["word_out.bias"])), np.float32)
        self._known = np.zeros(1, bool)

    def score(self, words: Words) -> Scores:
        first, after = candidates(words, linked=True)
        rows, size = places(words), self._network.rows
        step = size - 2 * HALO
        total = int(rows[-1]) + 1 if len(rows) else 0
        numbers = np.zeros(total + size + HALO, np.int32)  # 0 is the empty row.
        numbers[rows + HALO] = words.read + 1
        self._learn(words)
        logits, own_logits = (np.zeros((n, 2), np.float32) for n in (len(first), total + step))
        first_rows, lengths = rows[first], after - first
        edges = np.searchsorted(first_rows, range(0, total + step, step)).tolist()
        for start, own in zip(range(0, total, step), map(slice, edges, edges[1:]), strict=True):
            block = numbers[start : start + size]
            outputs = self._network(
                self._vectors.take(block, 0), (block != 0).astype(np.float32)[:, None]
            )
            own_logits[start : start + step] = outputs[HALO:-HALO, -2:]
            logits[own] = self._spans(outputs, first_rows[own] - start + HALO, lengths[own])
        name, noun = own_logits[rows].T
        phrase, whole = np.maximum(*logits.T), logits[:, 1]
        return Scores(first, after, phrase, whole, noun, name if self._has_names else None)

    def _spans(self, outputs: Floats, first: Ints, lengths: Ints) -> Floats:
        hidden = outputs[first, :SPAN_WIDTH] + self._weights["length.weight"].take(lengths, 0)
        hidden += outputs[first + lengths - 1, SPAN_WIDTH : 2 * SPAN_WIDTH]
        np.maximum(hidden, 0, out=hidden)
        logits: Floats = np.einsum("sw,ow->so", hidden, self._weights["span_out.weight"])
        # Every word after the first adds what it costs to tie it to the word before.
        ties = outputs[:, 2 * SPAN_WIDTH : 2 * SPAN_WIDTH + 2].copy()
        sums = np.zeros((MAX_WORDS + 1, len(ties) - MAX_WORDS, 2), np.float32)
        for reach in range(1, MAX_WORDS):
            np.add(sums[reach], ties[reach : reach - MAX_WORDS], out=sums[reach + 1])
        logits += sums[lengths, first] + self._weights["span_out.bias"]
        return logits

    def _learn(self, words: Words) -> None:
        """Compute the vectors of the spellings that are new."""
        if words.table is not self._table:
            self._table, self._known = words.table, np.zeros(1, bool)
            self._vectors = self._vectors[:1].copy()
        self._known = with_room(self._known, len(words.table))
        self._vectors = with_room(self._vectors, len(words.table) + 1)
        new = np.unique(words.read[~self._known[words.read]])
        self._known[new] = True
        weights, size = self._weights, _ROWS // 8
        for start in range(0, len(new), size):
            numbers = new[start : start + size]
            forms = self._forms.of([words.table.spellings[number] for number in numbers])
            inputs = np.zeros((size, weights["word_in.weight"].shape[1]), np.float32)
            suffix, shape = weights["suffix.weight"], weights["shape.weight"]
            inputs[: len(numbers)] = np.concatenate(
                [forms.pieces, suffix[forms.suffix], shape[forms.shape]], 1
            )
            self._vectors[numbers + 1] = self._embed([inputs])[: len(numbers)]


class CpuNetwork:
    """Residual convolutions of width three, on blocks that fit the processor's cache."""

    rows = _ROWS

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        graph, width = Graph("states", "present"), len(weights["word_out.bias"])
        # ONNX Runtime's fastest convolution is the one for images, so a block is one row of pixels.
        pixels = graph.reshaped("states", 1, 1, _ROWS, width)
        image = graph.node("Transpose", pixels, perm=(0, 3, 1, 2))
        present = graph.reshaped("present", 1, 1, 1, _ROWS)
        for number in range(LAYERS):
            weight, bias = _layer(weights, f"convolutions.{number}")
            kernel = graph.constant(weight.reshape(width, 1, 3, width).transpose(0, 3, 1, 2))
            change = graph.node("Conv", image, kernel, graph.constant(bias), pads=(0, 1, 0, 1))
            image = graph.node("Mul", graph.node("Add", image, graph.node("Relu", change)), present)
        states = graph.reshaped(graph.node("Transpose", image, perm=(0, 2, 3, 1)), _ROWS, width)
        self._run = graph.compile(graph.linear(states, *_layer(weights, "outputs")))

    def __call__(self, inputs: Floats, present: Floats) -> Floats:
        return self._run([inputs, present])


def _layer(weights: Mapping[str, Floats], name: str) -> tuple[Floats, Floats]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]


def fast_parts(model: Model) -> tuple[WordForms, dict[str, Floats]]:
    """The frozen embeddings and the trained weights."""
    arrays = model.arrays(FAST)
    subwords = unpacked_subwords(model.files[TOKENIZER])
    frozen = (arrays.pop(f"embedding.{part}") for part in ("rows", "table", "scales"))
    return WordForms(subwords, *frozen), {k: v.astype("float32") for k, v in arrays.items()}


def load(model: Model, device: DeviceOptions) -> FastTagger:
    forms, weights = fast_parts(model)
    if not device.on_gpu:
        return FastTagger(forms, weights)
    from ucphrase_index._taggers.torch.precision import find_device
    from ucphrase_index._taggers.torch.student import Student, TorchNetwork

    network = TorchNetwork(Student.from_weights(weights), find_device(device.devices[0]))
    return FastTagger(forms, weights, network)
