"""Training text, split once and kept in batches of a size that the encoder reads at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ucphrase_index._analysis.words import Splitter, Words
from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.parallel import text_batches


@dataclass(frozen=True)
class TextBatch:
    words: Words
    document_of: Ints  # For each word, the number of its document in the corpus.


def to_text_batches(documents: Iterable[Sequence[str]], splitter: Splitter) -> list[TextBatch]:
    split = []
    for batch in text_batches(enumerate(documents), lambda item: sum(map(len, item[1])), 100):
        words = splitter.split([text for _, texts in batch for text in texts])
        owners = [number for number, texts in batch for _ in texts]
        if len(words):
            split.append(TextBatch(words, np.repeat(owners, np.diff(words.bounds))))
    return split
