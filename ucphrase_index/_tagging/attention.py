"""The paper's tagger, which scores spans by an encoder's attention. Its network is in `torch`."""

from collections.abc import Callable

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Floats, Ints
from ucphrase_index._base.options.enriching import DeviceOptions
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._phrases.spans import Scores, candidates
from ucphrase_index._tagging.networks import TaggerNetwork
from ucphrase_index._tagging.passages import Pieces, windows_with
from ucphrase_index._tagging.subwords import Subwords

_NOUN_LOGIT = 2.0

# Gives each span a logit, from the words, the spans' first words and their ends.
SpanScorer = Callable[[Words, Ints, Ints], Floats]


class AttentionTagger:
    def __init__(self, scorer: SpanScorer, threshold: float) -> None:
        self._scorer, self._threshold = scorer, threshold

    def logits(self, words: Words, first: Ints, after: Ints) -> Floats:
        """Returns a logit for each span, which is positive if the span passes the threshold."""
        if not len(first):
            return np.zeros(0, np.float32)
        return self._scorer(words, first, after) - np.float32(self._threshold)

    def score(self, words: Words) -> Scores:
        head_first = words.table.lexicon.head_first
        first, after = candidates(words, linked=head_first)
        phrase = self.logits(words, first, after)
        whole = phrase * (after - first) ** 2  # Longer spans win unless their logit is far lower.
        # Attention says nothing of single words, so take names and the heads of phrases.
        is_noun = words.has(kind.CAPITAL | kind.ACRONYM)
        is_noun[(first if head_first else after - 1)[phrase > 0]] = True
        return Scores(first, after, phrase, whole, np.where(is_noun, _NOUN_LOGIT, -_NOUN_LOGIT))


def scorer_of(network: TaggerNetwork) -> SpanScorer:
    subwords = Subwords(network.tokenizer)

    def score(words: Words, first: Ints, after: Ints) -> Floats:
        windows, spans = windows_with(words, first, after)
        return network((*Pieces(words, subwords).passages(windows), *spans))

    return score


def load(model: Model, device: DeviceOptions, network: TaggerNetwork | None) -> AttentionTagger:
    """`network` is None for the paper's alternative classifiers, which run in this process."""
    threshold = model.manifest["attention"]["threshold"]
    if network:
        return AttentionTagger(scorer_of(network), threshold)
    from ucphrase_index._tagging.torch.sentence_classifiers import SentenceClassifier

    return AttentionTagger(SentenceClassifier.load(model, device), threshold)
