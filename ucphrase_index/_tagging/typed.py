"""Finds typed spans, by a type model's full network or by its fast student."""

from collections.abc import Callable

import numpy as np

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats
from ucphrase_index._models.type_model import SPAN_BIAS, TOKENIZER, TypeModel
from ucphrase_index._phrases.typed_decoding import (
    POSITIONS,
    LogProbabilities,
    TypedMention,
    decode,
)
from ucphrase_index._tagging.networks import TaggerNetwork
from ucphrase_index._tagging.passages import Pieces, long_windows
from ucphrase_index._tagging.subwords import Subwords, unpacked_subwords
from ucphrase_index._tagging.type_student import StudentScorer

# Gives a row for each word: the logits of its position in a span, and then those of its type.
WordScorer = Callable[[Words], Floats]


class TypeTagger:
    def __init__(self, scorer: WordScorer, span_bias: float = 0.0) -> None:
        self.scorer, self.span_bias = scorer, span_bias

    def find(self, words: Words) -> list[TypedMention]:
        return decode(words, self.log_probabilities(words), self.span_bias) if len(words) else []

    def log_probabilities(self, words: Words) -> LogProbabilities:
        return LogProbabilities(*map(_log_softmax, np.split(self.scorer(words), [POSITIONS], 1)))


def scorer_of(network: TaggerNetwork, subwords: Subwords, context: int) -> WordScorer:
    def score(words: Words) -> Floats:
        pieces = Pieces(words, subwords)
        windows = long_windows(words, pieces, context)
        return network(pieces.passages(windows))[windows.answered()[1]]

    return score


def load(model: TypeModel, network: TaggerNetwork | None) -> TypeTagger:
    """With no `network`, the student runs."""
    settings, subwords = model.manifest["network"], unpacked_subwords(model.files[TOKENIZER])
    if network:
        return TypeTagger(scorer_of(network, subwords, settings["context"]), settings[SPAN_BIAS])
    return TypeTagger(StudentScorer(subwords, model.student), settings["student"][SPAN_BIAS])


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(1, keepdims=True)))
