"""What the first pass keeps of each batch, so that terms can be learnt without tagging it again."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.spelling import Spellings
from ucphrase_index._base.arrays import Bools, Ints, grouped
from ucphrase_index._base.spill import Spill
from ucphrase_index._phrases import tokens
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.candidates import pairs_of
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter


class Sample(NamedTuple):
    documents: list[bytes]  # Each document's token rows, packed.
    keys: str  # The batch's candidates, a line each.
    spelling_hashes: Ints  # The hashes of the keys themselves.
    key_hashes: Ints  # The hashes of the keys' signatures.
    phrase_documents: Ints  # Documents with each phrase as a candidate or hint; 0 for a word.
    key_documents: Ints  # Documents with each key as a candidate.
    key_hints: Ints  # Documents with each key among their hints.
    words: str  # The batch's content words, a line each.
    word_hashes: Ints
    word_documents: Ints
    acronyms: list[tuple[str, str]]  # Each definition's long form, by its key, and its acronym.
    texts: Ints  # The hash of each document's text.
    acronym_texts: Ints  # The hash of the text of each definition.


def sample_of(
    analysis: Analysis, is_sampled: Bools, spellings: Spellings, text_hashes: Ints
) -> Sample:
    sampled, size = list(compress(analysis.tokens or (), is_sampled)), len(analysis.keys)

    def documents(pairs: Ints) -> Ints:
        """Counts the sampled documents that have each key."""
        pairs = np.sort(pairs[is_sampled[pairs >> 32]])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] & 0xFFFFFFFF, minlength=size)

    tagged, hinted = analysis.candidates.pairs, pairs_of(*analysis.hints)
    either = documents(np.append(tagged, hinted))
    keys = analysis.keys[held := np.flatnonzero(either)].tolist()
    rows, owner = tokens.joined([document.rows for document in sampled])
    content = np.flatnonzero(rows["flags"] & (tokens.STOP | tokens.SET_ASIDE) == 0)
    firsts, word = grouped(rows["hash"][content])
    pairs = np.sort(word * len(sampled) + owner[content])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    at = content[firsts]
    texts = [document.text for document in sampled]
    places = zip(
        *(a.tolist() for a in (owner[at], rows["start"][at], rows["length"][at])), strict=True
    )
    acronyms = [acronym for acronym in analysis.acronyms if is_sampled[acronym.document]]
    return Sample(
        [document.rows for document in sampled],
        "\n".join(keys),
        analysis.hashes()[held],
        analysis.signatures(spellings)[held],
        (either[held] * ~np.fromiter(map(str.isalnum, keys), bool, len(keys))).astype(np.int32),
        documents(tagged)[held].astype(np.int32),
        documents(hinted)[held].astype(np.int32),
        "\n".join([texts[number][start : start + length] for number, start, length in places]),
        rows["hash"][at],
        np.bincount(pairs // max(1, len(sampled))).astype(np.int32),
        [(analysis.keys[a.key], a.spelling) for a in acronyms],
        text_hashes[is_sampled],
        text_hashes[[a.document for a in acronyms]],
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

    def commonest(self, max_signatures: int) -> Statistics:
        """Returns approximate document frequencies of the commonest signatures. Call only once."""
        return self._counter.finish(max_signatures)
