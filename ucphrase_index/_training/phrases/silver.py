"""Silver labels: the phrases that a document repeats or a list holds, and counter-examples."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

import numpy as np
import xxhash

from ucphrase_index._analysis.words import Words
from ucphrase_index._base.arrays import Bools, Ints
from ucphrase_index._phrases.spans import MAX_WORDS, candidates, decode

_HOLD_OUT_GROUPS = 100


@dataclass(frozen=True)
class SilverLabels:
    first: Ints
    after: Ints
    is_core: Bools
    document: Ints
    group: Ints  # Spans in the same group are held out together.


def core_phrases(words: Words, document_of: Ints) -> SilverLabels:
    """Every candidate span, and whether it is a core phrase of its document.

    A core phrase occurs twice or more, by key, and is part of no longer span that does. A repeat
    of `MAX_WORDS` words is taken for copied text: neither that span nor any part is a core phrase.
    """
    lexicon, folded = words.table.lexicon, words.folded()
    first, after = candidates(words, linked=lexicon.head_first)
    documents = document_of[first]
    spans = list(zip(documents.tolist(), first.tolist(), after.tolist(), strict=True))
    keys = [(document, lexicon.key(" ".join(folded[i:j]))) for document, i, j in spans]
    counts = Counter(keys)
    parts = {
        (document, lexicon.key(" ".join(folded[start:end])))
        for (document, i, j), key in zip(spans, keys, strict=True)
        if counts[key] > 1
        for start in range(i, j - 1)
        for end in range(start + 2, j + 1)
        if end - start < j - i
    }
    repeated = np.array([counts[key] > 1 and key not in parts for key in keys], bool)
    return SilverLabels(first, after, repeated & (after - first < MAX_WORDS), documents, documents)


def listed_phrases(words: Words, document_of: Ints, listed: Container[str]) -> SilverLabels:
    """Distant supervision: the spans whose keys are `listed`, the longer where two overlap."""
    lexicon, folded = words.table.lexicon, words.folded()
    first, after = candidates(words, linked=lexicon.head_first)
    spans = zip(first.tolist(), after.tolist(), strict=True)
    keys = [lexicon.key(" ".join(folded[i:j])) for i, j in spans]
    known = np.array([key in listed for key in keys], float)
    # Every document repeats the same few listed phrases, so phrases are held out, not documents.
    # A threshold that was set on phrases seen in training would pass hardly any new phrase.
    groups = [
        xxhash.xxh32_intdigest(key.encode(errors="replace")) % _HOLD_OUT_GROUPS for key in keys
    ]
    is_match = decode(first, after, known * (after - first) ** 2)
    return SilverLabels(first, after, is_match, document_of[first], np.array(groups, np.int64))


def with_negatives(labels: SilverLabels, random: np.random.Generator) -> SilverLabels:
    """The core phrases, and as many other candidates drawn at random."""
    core, others = np.flatnonzero(labels.is_core), np.flatnonzero(~labels.is_core)
    keep = np.sort(np.concatenate([core, random.permutation(others)[: len(core)]]))
    return SilverLabels(*(column[keep] for column in vars(labels).values()))
