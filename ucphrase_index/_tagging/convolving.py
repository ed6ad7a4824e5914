"""Runs a student network on a CPU without PyTorch: a vector for each word, then convolutions."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._tagging.by_spelling import rows_by_spelling
from ucphrase_index._tagging.graph import Graph
from ucphrase_index._tagging.wordforms import WordForms

ROWS = 512  # Every matrix product has this many rows, so rounding never depends on the batch.
_WORDS_AT_ONCE = 64
_INT8_HEADROOM = 1.3  # Widens the range measured on random words, as real text needs more.


class Convolver:
    """Residual convolutions of width three, on blocks that fit the processor's cache."""

    def __init__(
        self, forms: WordForms, weights: Mapping[str, Floats], reaches: Sequence[int], int8: bool
    ) -> None:
        """`reaches` has each layer's dilation: the distance to the two neighbours that it reads."""
        self._forms, self._weights, self._reaches = forms, weights, reaches
        graph = Graph("forms")
        hidden = graph.node("Relu", graph.linear("forms", *self._layer("word_in")))
        self._embed = graph.compile(graph.linear(hidden, *self._layer("word_out")))
        self._width = len(weights["word_out.bias"])
        graph = Graph("states", "present")
        self._run = graph.compile(self._in_int8(graph) if int8 else self._in_floats(graph))

    def blocks(self, words: Words, rows: Ints, halo: int) -> Iterator[tuple[int, Floats]]:
        """Yields each block's first row and its outputs, with the words placed at `rows`.

        Rows with no word are empty. A block's outputs include `halo` rows of context on each side.
        """
        total = int(rows[-1]) + 1 if len(rows) else 0
        vectors = rows_by_spelling(words, self._vectors)
        numbers = np.zeros(total + ROWS + halo, np.intp)
        present = np.zeros((len(numbers), 1), np.float32)
        numbers[rows + halo], present[rows + halo] = words.read, 1
        for start in range(0, total, ROWS - 2 * halo):
            block = slice(start, start + ROWS)
            yield start, self._run([vectors.take(numbers[block], 0), present[block]])

    def _vectors(self, spellings: list[str]) -> Floats:
        return self._embedded(self._forms.codes(spellings))

    def _embedded(self, codes: Ints) -> Floats:
        suffix, shape, parts = self._weights["suffix.weight"], self._weights["shape.weight"], []
        for start in range(0, len(codes), _WORDS_AT_ONCE):
            chunk = np.arange(start, start + _WORDS_AT_ONCE).clip(max=len(codes) - 1)
            forms = self._forms.of_codes(codes[chunk])
            inputs = np.concatenate([forms.pieces, suffix[forms.suffix], shape[forms.shape]], 1)
            parts.append(self._embed([inputs]))
        return np.concatenate(parts)[: len(codes)]

    def _in_floats(self, graph: Graph) -> str:
        # ONNX Runtime's fastest convolution is the one for images, so a block is one row of pixels.
        width, states = self._width, graph.node("Mul", "states", "present")
        image = graph.node(
            "Transpose", graph.reshaped(states, 1, 1, ROWS, width), perm=(0, 3, 1, 2)
        )
        present = graph.reshaped("present", 1, 1, 1, ROWS)
        for number, reach in enumerate(self._reaches):
            weight, bias = self._layer(f"convolutions.{number}")
            kernel = graph.constant(weight.reshape(width, 1, 3, width).transpose(0, 3, 1, 2))
            shape = {"pads": (0, reach, 0, reach), "dilations": (1, reach)}
            change = graph.node("Conv", image, kernel, graph.constant(bias), **shape)
            image = graph.node("Mul", graph.node("Add", image, graph.node("Relu", change)), present)
        states = graph.reshaped(graph.node("Transpose", image, perm=(0, 2, 3, 1)), ROWS, width)
        return graph.linear(states, *self._layer("outputs"))

    def _in_int8(self, graph: Graph) -> str:
        """Builds the int8 graph.

        Ranges are calibrated on fixed random words, never on user text.
        """
        states = graph.node("Mul", "states", "present")
        trial = self._embedded(self._forms.random_codes(ROWS))
        for number, reach in enumerate(self._reaches):
            weight, bias = self._layer(f"convolutions.{number}")
            triples = (np.arange(ROWS)[:, None] + [-reach, 0, reach]).clip(0, ROWS - 1)
            whole, step = graph.quantised(states, _INT8_HEADROOM * np.abs(trial).max())
            inputs = graph.reshaped(graph.node("Gather", whole, graph.constant(triples)), ROWS, -1)
            change = graph.node("Relu", graph.int8_linear(inputs, step, weight, bias))
            states = graph.node("Mul", graph.node("Add", states, change), "present")
            trial = trial + np.maximum(trial[triples].reshape(ROWS, -1) @ weight.T + bias, 0)
        whole, step = graph.quantised(states, _INT8_HEADROOM * np.abs(trial).max())
        return graph.int8_linear(whole, step, *self._layer("outputs"))

    def _layer(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
