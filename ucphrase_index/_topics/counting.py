"""The first pass: each batch's counts, and their sum, which is a snapshot."""

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.spelling import Spellings, token_hash
from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.curation import Curation
from ucphrase_index._phrases.statistics import StatisticsCounter
from ucphrase_index._ranking.network import General
from ucphrase_index._ranking.ranker import candidate_hashes
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.learning import learn_terms
from ucphrase_index._topics.pruning import KeysInUse, pruned_terms
from ucphrase_index._topics.sample import Sample, SampleFile, sample_of
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Term, Terms


class BatchCounts(NamedTuple):
    documents: int = 0
    empty: int = 0  # The number of documents that have no text.
    hashes: Ints = np.zeros(0, np.uint64)  # Of each document's candidates.
    sample: Sample | None = None


def counts_of(analysis: Analysis, spellings: Spellings, share: float = 1.0) -> BatchCounts:
    """Counts one batch, and samples a `share` of its documents by a hash of their text."""
    drawn = (token_hash(document.text) < share * 2**64 for document in analysis.tokens or ())
    is_sampled = np.fromiter(drawn, bool)
    sample = sample_of(analysis, is_sampled, spellings) if is_sampled.any() else None
    empty = sum(not texts for texts in analysis.documents)
    return BatchCounts(len(analysis), empty, candidate_hashes(analysis), sample)


class LanguageCounts:
    """Sums the counts of one language's batches, in any order and in bounded memory."""

    def __init__(
        self, lexicon: Lexicon, curation: Curation | None, general: General | None, headings: Ints
    ) -> None:
        """`headings` has a hash of the words of each label of the user's thesaurus."""
        self._spellings, self._curation = Spellings(lexicon), curation or Curation()
        self._general, self._headings = general, headings
        self._statistics, self._samples = StatisticsCounter(), SampleFile()

    @property
    def documents(self) -> int:
        return self._statistics.documents

    def add(self, counts: BatchCounts) -> None:
        self._statistics.add(counts.documents, counts.hashes)
        if counts.sample:
            self._samples.add(counts.sample)

    def terms(self, documents: int | None = None) -> list[Term]:
        """Learns the terms. `documents` is passed to `learn_terms`.

        This method, `snapshot` and `pruned` each use up the sample, so call only one, once.
        """
        spellings, curation = self._spellings, self._curation
        known = KnownAcronyms(spellings, curation, self._headings)
        with closing(self._samples):
            return learn_terms(self._samples, spellings, curation, self._general, known, documents)

    def pruned(self, old: Snapshot, in_use: KeysInUse) -> Snapshot:
        """Returns `old` without the terms and statistics that the counted documents lack."""
        assert old.statistics
        with closing(self._samples):
            terms = pruned_terms(old.terms, self._samples, self._spellings, self._curation, in_use)
        statistics = old.statistics.within(self._statistics.finish())
        return replace(old, statistics=statistics, terms=terms)

    def snapshot(self) -> Snapshot:
        terms = Terms().with_terms(self.terms(), self._spellings)
        return Snapshot(self._statistics.finish(), terms)
