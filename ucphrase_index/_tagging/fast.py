"""The fast tagger: a small convolutional student, run without PyTorch.

`torch/student.py` holds the same network for PyTorch; a test keeps the two equal.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import safetensors.numpy

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import EMBEDDINGS, FAST, TOKENIZER, Model
from ucphrase_index._phrases.spans import MAX_WORDS, Scores, candidates
from ucphrase_index._tagging.by_spelling import rows_by_spelling
from ucphrase_index._tagging.convolving import ROWS, Convolver
from ucphrase_index._tagging.networks import TaggerNetwork
from ucphrase_index._tagging.subwords import unpacked_subwords
from ucphrase_index._tagging.unigram import Unigram
from ucphrase_index._tagging.wordforms import CODES, WordForms, split_embeddings

LAYERS = 4
SPAN_WIDTH = 32
HALO = LAYERS + MAX_WORDS  # How far from a span's first word its score can depend on a word.
# A word's outputs begin with a vector as a span's start, a vector as a span's end, and two scores
# for tying the word to the word before. The name and noun logits come after these.
_OUTPUTS = 2 * SPAN_WIDTH + 2


def places(words: Words) -> Ints:
    """Each word's row when the sentences lie end to end, with an empty row between them."""
    rows: Ints = np.arange(len(words)) + np.cumsum(words.opens)
    return rows


def has_names(weights: Mapping[str, Floats]) -> bool:
    """Whether the network gives each word a name logit as well as a noun logit."""
    return len(weights["outputs.bias"]) > _OUTPUTS + 1


class FastTagger:
    def __init__(
        self,
        forms: WordForms,
        weights: Mapping[str, Floats],
        network: TaggerNetwork | None = None,
        int8: bool = False,
    ) -> None:
        """With no `network`, the tagger runs on the CPU in the calling thread."""
        self._forms, self._weights, self._has_names = forms, weights, has_names(weights)
        self._network = network or Convolver(forms, weights, [1] * LAYERS, int8)

    def score(self, words: Words) -> Scores:
        first, after = candidates(words, linked=True)
        rows = places(words)
        if not len(words):
            logits = word_logits = np.zeros((0, 2), np.float32)
        elif isinstance(self._network, Convolver):
            logits, word_logits = self._score_on_cpu(
                self._network, words, rows, rows[first], after - first
            )
        else:
            codes = np.full((rows[-1] + 1, CODES), -1, np.int32)
            codes[rows] = rows_by_spelling(words, self._forms.codes)[words.read]
            answer = self._network([codes]).reshape(len(codes), -1, 2)
            logits, word_logits = answer[rows[first], after - first - 2], answer[rows, -1]
        (name, noun), phrase, whole = word_logits.T, np.maximum(*logits.T), logits[:, 1]
        return Scores(first, after, phrase, whole, noun, name if self._has_names else None)

    def _score_on_cpu(
        self, convolver: Convolver, words: Words, rows: Ints, first: Ints, lengths: Ints
    ) -> tuple[Floats, Floats]:
        """Returns the logits of the spans that begin at the rows `first`, and of each word."""
        step, weights = ROWS - 2 * HALO, self._weights
        starts = range(0, int(rows[-1]) + step + 1, step)
        edges, last = np.searchsorted(first, starts).tolist(), first + lengths - 1
        logits = np.empty((len(first), 2), np.float32)
        tails = np.zeros(
            (starts[-1] + MAX_WORDS, len(weights["outputs.bias"]) - _OUTPUTS + 2), "f4"
        )
        blocks = convolver.blocks(words, rows, HALO)
        for (start, outputs), spans in zip(blocks, map(slice, edges, edges[1:]), strict=True):
            tails[start : start + step] = outputs[HALO:-HALO, _OUTPUTS - 2 :]
            hidden = weights["length.weight"].take(lengths[spans], 0)
            hidden += outputs[first[spans] + (HALO - start), :SPAN_WIDTH]
            hidden += outputs[last[spans] + (HALO - start), SPAN_WIDTH : 2 * SPAN_WIDTH]
            np.maximum(hidden, 0, out=hidden)
            np.einsum("sw,ow->so", hidden, weights["span_out.weight"], out=logits[spans])
        # Each word of a span after the first adds its score for being tied to the word before.
        ties = np.ascontiguousarray(tails[:, :2])
        sums = np.zeros((MAX_WORDS + 1, len(ties) - MAX_WORDS, 2), np.float32)
        for reach in range(1, MAX_WORDS):
            np.add(sums[reach], ties[reach : reach - MAX_WORDS], out=sums[reach + 1])
        tied = sums.reshape(-1, 2).take(lengths * sums.shape[1] + first, 0)
        return logits + (tied + weights["span_out.bias"]), tails.take(rows, 0)[:, -2:]


def fast_parts(model: Model) -> tuple[WordForms, dict[str, Floats]]:
    """The frozen embeddings and the trained weights."""
    subwords, shared = (
        _shared(model.files[TOKENIZER], model.files[EMBEDDINGS])
        if EMBEDDINGS in model.files
        else (unpacked_subwords(model.files[TOKENIZER]), {})
    )
    embeddings, weights = split_embeddings(model.arrays(FAST) | shared)
    return WordForms(subwords, *embeddings), weights


@lru_cache(1)
def _shared(tokenizer: bytes, embeddings: bytes) -> tuple[Unigram, dict[str, Floats]]:
    """Loads the subwords and embeddings that the multilingual models share, only once."""
    return Unigram(tokenizer), dict(safetensors.numpy.load(embeddings))


def load(model: Model, device: DeviceOptions, network: TaggerNetwork | None) -> FastTagger:
    """With the precision `auto`, the model's analyser decides whether the tagger runs in int8."""
    int8 = device.precision == "int8" or (
        device.precision == "auto" and model.lexicon.analyser.int8_by_default
    )
    return FastTagger(*fast_parts(model), network, int8)
