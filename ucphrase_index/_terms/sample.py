"""What the first pass keeps of each batch, so that terms can be learnt without tagging it again."""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ucphrase_index._base.arrays import Ints
from ucphrase_index._base.spill import Spill
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, hashes_of
from ucphrase_index._text.spelling import Spellings


class Sample(NamedTuple):
    documents: list[bytes]  # The rows of each one's tokens.
    keys: str  # The batch's candidates, a line each.
    key_hashes: Ints  # Of their signatures.
    phrase_documents: Ints  # How many documents have each phrase in either way. A word has none.
    key_documents: Ints  # How many have each key as a candidate...
    key_hints: Ints  # ...and how many among their hints.
    words: str  # The batch's content words, a line each.
    word_hashes: Ints
    word_documents: Ints
    acronyms: list[tuple[str, str]]  # Each definition's long form, by its key, and its acronym.


def sample_of(analyses: Sequence[Analysis], spellings: Spellings) -> Sample:
    own = [analysis.tokens for analysis in analyses if analysis.tokens]
    candidates = Counter(key for analysis in analyses for key in analysis.frequencies)
    hints = Counter(key for analysis in analyses for key in set(analysis.hints))
    either = Counter(key for own in analyses for key in {*own.hints} - own.frequencies.keys())
    either.update(candidates)
    keys = list(either)
    rows, owner = tokens.joined([document.rows for document in own])
    content = np.flatnonzero(rows["flags"] & (tokens.STOP | tokens.SET_ASIDE) == 0)
    hashes, firsts, word = np.unique(rows["hash"][content], return_index=True, return_inverse=True)
    pairs = np.sort(word * len(own) + owner[content])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    at = content[firsts]
    places = zip(
        *(a.tolist() for a in (owner[at], rows["start"][at], rows["length"][at])), strict=True
    )
    return Sample(
        [document.rows for document in own],
        "\n".join(keys),
        hashes_of(spellings.signatures(keys)),
        np.fromiter(either.values(), np.int32, len(keys))
        * ~np.fromiter(map(str.isalnum, keys), bool, len(keys)),
        np.fromiter(map(candidates.get, keys, repeat(0)), np.int32, len(keys)),
        np.fromiter(map(hints.get, keys, repeat(0)), np.int32, len(keys)),
        "\n".join(own[number].text[start : start + length] for number, start, length in places),
        hashes,
        np.bincount(pairs // max(1, len(own))).astype(np.int32),
        [pair for analysis in analyses for pair in analysis.acronyms.items()],
    )


class SampleFile(Spill[Sample]):
    """Holds any number of samples on disk, and counts their signatures."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = 0
        self._counter = StatisticsCounter()

    def add(self, sample: Sample) -> None:
        self.append(sample)
        self.tokens += sum(map(len, sample.documents)) // tokens.ROW.itemsize
        # A word is counted by its tokens, wherever it stands.
        phrases = np.repeat(sample.key_hashes, sample.phrase_documents)
        self._counter.add(len(sample.documents), phrases)
        self._counter.add(0, np.repeat(sample.word_hashes, sample.word_documents))

    def commonest(self, most: int) -> Statistics:
        """About how many documents have each signature. Call it once."""
        return self._counter.finish(most)
