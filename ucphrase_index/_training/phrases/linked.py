"""Learns which spans with a function word or a number are terms of a corpus."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ucphrase_index._analysis import wordtable as kind
from ucphrase_index._phrases.linked import is_pair, plausible
from ucphrase_index._phrases.spans import SpanTagger
from ucphrase_index._training.phrases.corpus import TextBatch
from ucphrase_index._training.phrases.language import collocations

_MIN_DOCUMENTS = 3  # Doubled for a key that `is_pair` accepts.
# A phrase must account for this share of its rarest word's uses.
_MIN_SHARE = 0.15
_MIN_PAIR_SHARE = 0.6


def bound_phrases(corpus: Sequence[TextBatch], tagger: SpanTagger) -> frozenset[str]:
    """Returns the plausible linked phrases whose words keep together in several documents."""
    documents: dict[str, set[int]] = defaultdict(set)
    uses: Counter[str] = Counter()
    words_of: dict[str, list[str]] = {}
    word_uses: Counter[str] = Counter()
    lexicon = corpus[0].words.table.lexicon
    for words, document_of in ((batch.words, batch.document_of) for batch in corpus):
        scores, folded = tagger.score(words), words.folded()
        singles = np.array([words.table.singles[n] for n in words.written.tolist()], object)
        content = words.has(kind.CONTENT)
        word_uses.update(singles[content])
        spans = plausible(words, scores)
        for i, j in zip(scores.first[spans].tolist(), scores.after[spans].tolist(), strict=True):
            if content[j - 1] and "of" not in folded[i:j]:
                uses[key := lexicon.key(" ".join(folded[i:j]))] += 1
                documents[key].add(int(document_of[i]))
                words_of.setdefault(key, list(singles[i:j][content[i:j]]))
    bound = {
        key
        for key, count in uses.items()
        if len(documents[key]) >= _MIN_DOCUMENTS * (1 + is_pair(key))
        and count
        >= (_MIN_PAIR_SHARE if is_pair(key) else _MIN_SHARE)
        * min(map(word_uses.__getitem__, words_of[key]))
    }
    return collocations([batch.words for batch in corpus], lexicon) | bound
