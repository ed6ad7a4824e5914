"""What the first pass keeps of each batch, so that terms can be learnt without tagging it again."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, hashes_of
from ucphrase_index._text.spelling import Signatures


class Sample(NamedTuple):
    documents: list[bytes]  # The rows of each one's tokens.
    keys: str  # The batch's candidates, a line each.
    key_hashes: Ints  # Of their signatures.
    key_documents: Ints  # How many documents have each as a candidate...
    key_hints: Ints  # ...and how many among their hints.
    words: str  # The batch's content words, a line each.
    word_hashes: Ints
    word_documents: Ints
    acronyms: list[tuple[str, str]]  # Each definition's long form, by its key, and its acronym.


def sample_of(analyses: Sequence[Analysis], signatures: Signatures) -> Sample:
    own = [analysis.tokens for analysis in analyses if analysis.tokens]
    candidates = Counter(key for analysis in analyses for key in analysis.frequencies)
    hints = Counter(key for analysis in analyses for key in set(analysis.hints))
    keys = list(candidates | hints)
    rows, owner = tokens.joined([document.rows for document in own])
    content = np.flatnonzero(rows["flags"] & (tokens.STOP | tokens.SET_ASIDE) == 0)
    hashes, firsts, word = np.unique(rows["hash"][content], return_index=True, return_inverse=True)
    pairs = np.unique(word * len(own) + owner[content])
    at = content[firsts]
    places = zip(
        *(a.tolist() for a in (owner[at], rows["start"][at], rows["length"][at])), strict=True
    )
    return Sample(
        [document.rows for document in own],
        "\n".join(keys),
        hashes_of(list(map(signatures.of, keys))),
        np.array([candidates[key] for key in keys], np.int32),
        np.array([hints[key] for key in keys], np.int32),
        "\n".join(own[number].text[start : start + length] for number, start, length in places),
        hashes,
        np.bincount(pairs // max(1, len(own))).astype(np.int32),
        [pair for analysis in analyses for pair in analysis.acronyms.items()],
    )


class SampleFile:
    """Holds any number of samples on disk, and counts their signatures."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `close` does that
        self._batches = self.tokens = 0
        self._counter = StatisticsCounter()

    def add(self, sample: Sample) -> None:
        pickle.dump(sample, self._file, pickle.HIGHEST_PROTOCOL)
        self._batches += 1
        self.tokens += sum(map(len, sample.documents)) // tokens.ROW.itemsize
        keys = sample.keys.split("\n") if sample.keys else []
        is_phrase = np.array([not key.isalnum() for key in keys], bool)
        times = np.maximum(sample.key_documents, sample.key_hints) * is_phrase
        self._counter.add(len(sample.documents), np.repeat(sample.key_hashes, times))
        self._counter.add(0, np.repeat(sample.word_hashes, sample.word_documents))

    def commonest(self, most: int) -> Statistics:
        """About how many documents have each signature. Call it once."""
        return self._counter.finish(most)

    def __iter__(self) -> Iterator[Sample]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield pickle.load(self._file)

    def close(self) -> None:
        self._file.close()
