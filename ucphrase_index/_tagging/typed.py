"""Finds typed spans, by a type model's full network or by its fast student."""

from collections.abc import Callable

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats
from ucphrase_index._models.type_model import (
    DILATIONS,
    SPAN_BIAS,
    TOKENIZER,
    TYPE_SMOOTHING,
    TypeModel,
)
from ucphrase_index._phrases.typed_decoding import (
    OUTSIDE,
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
_FORMAT_2_DILATIONS = (1, 2, 4, 1, 1)


class TypeTagger:
    def __init__(self, scorer: WordScorer, span_bias: float = 0.0, smoothing: float = 0.0) -> None:
        """`smoothing` is the share of a word's type that comes from all its uses in the string."""
        self.scorer, self.span_bias, self._smoothing = scorer, span_bias, smoothing

    def find(self, words: Words) -> list[TypedMention]:
        return decode(words, self.log_probabilities(words), self.span_bias) if len(words) else []

    def log_probabilities(self, words: Words) -> LogProbabilities:
        positions, types = map(_log_softmax, np.split(self.scorer(words), [POSITIONS], 1))
        if self._smoothing:
            in_span = 1 - np.exp(positions[:, OUTSIDE])
            types = _smoothed(words, types, in_span, self._smoothing)
        return LogProbabilities(positions, types)


def scorer_of(network: TaggerNetwork, subwords: Subwords, context: int) -> WordScorer:
    def score(words: Words) -> Floats:
        pieces = Pieces(words, subwords)
        windows = long_windows(words, pieces, context)
        return network(pieces.passages(windows))[windows.answered()[1]]

    return score


def load(model: TypeModel, network: TaggerNetwork | None) -> TypeTagger:
    """With no `network`, the student runs."""
    settings, subwords = model.manifest["network"], unpacked_subwords(model.files[TOKENIZER])
    smoothing = settings.get(TYPE_SMOOTHING, 0.0)
    if network:
        scorer = scorer_of(network, subwords, settings["context"])
        return TypeTagger(scorer, settings[SPAN_BIAS], smoothing)
    student = settings["student"]
    scorer = StudentScorer(subwords, model.student, student.get(DILATIONS, _FORMAT_2_DILATIONS))
    return TypeTagger(scorer, student[SPAN_BIAS], smoothing)


def _smoothed(words: Words, log_types: Floats, in_span: Floats, share: float) -> Floats:
    """Mixes each content word's type probabilities with their mean over its uses in the string.

    A use counts as far as it is `in_span`. Capitals and plurals count as the same word.
    """
    table, content = words.table, np.flatnonzero(words.has(kind.CONTENT))
    strings = np.searchsorted(words.bounds, content, "right")
    keys = strings * len(table.family) + table.family[table.lowered[words.read[content]]]
    groups = np.unique(keys, return_inverse=True)[1]
    types, weights = np.exp(log_types[content]), in_span[content] + 1e-4
    sums = np.stack([np.bincount(groups, column * weights) for column in types.T], 1)
    means = (sums / sums.sum(1, keepdims=True))[groups]
    smoothed = log_types.copy()
    smoothed[content] = np.log(((1 - share) * types + share * means).clip(min=1e-30))
    return smoothed


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(1, keepdims=True)))
