"""The first pass: each batch's counts, and their sum, which is a snapshot."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.fields import text_hash
from ucphrase_index._analysis.lexicon import Lexicon
from ucphrase_index._analysis.spelling import Spellings, token_hash
from ucphrase_index._base.arrays import Ints
from ucphrase_index._phrases.analysis import Analysis
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, hashes_of
from ucphrase_index._ranking.network import General
from ucphrase_index._ranking.ranker import candidate_hashes
from ucphrase_index._topics.acronyms import KnownAcronyms
from ucphrase_index._topics.area_learning import learn_areas, pruned_areas
from ucphrase_index._topics.hierarchy import with_broader_topics
from ucphrase_index._topics.learning import measure_candidates
from ucphrase_index._topics.pruning import KeysInUse, pruned_terms
from ucphrase_index._topics.revision import revised_terms
from ucphrase_index._topics.sample import Sample, SampleFile, sample_of
from ucphrase_index._topics.scheme_sample import SchemeSample
from ucphrase_index._topics.snapshot import Snapshot
from ucphrase_index._topics.table import Terms


class BatchCounts(NamedTuple):
    documents: int = 0
    empty: int = 0  # The number of documents that have no text.
    hashes: Ints = np.zeros(0, np.uint64)  # Of each document's candidates.
    texts: Ints = np.zeros(0, np.uint64)  # For each of `hashes`, the hash of its document's text.
    sample: Sample | None = None


def counts_of(analysis: Analysis, spellings: Spellings, share: float = 1.0) -> BatchCounts:
    """Counts one batch, and samples a `share` of its documents by a hash of their text."""
    drawn = (token_hash(document.text) < share * 2**64 for document in analysis.tokens or ())
    is_sampled = np.fromiter(drawn, bool)
    texts = hashes_of(list(map(text_hash, analysis.documents)))
    sample = sample_of(analysis, is_sampled, spellings, texts) if is_sampled.any() else None
    empty = sum(not document for document in analysis.documents)
    owners = texts[analysis.candidates.document]
    return BatchCounts(len(analysis), empty, candidate_hashes(analysis), owners, sample)


class Revision(NamedTuple):
    """The stored snapshot that learning starts from."""

    old: Snapshot
    in_use: KeysInUse
    rejudge_all: bool  # The recipe or most of the documents are new.


class LanguageCounts:
    """Sums the counts of one language's batches, in any order and in bounded memory.

    `snapshot`, `extended` and `pruned` each use up the sample, so call only one, once.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        background: Statistics,
        general: General | None,
        headings: Ints | None,
    ) -> None:
        """`headings` has a hash of the words of each label of the user's thesaurus."""
        self._spellings, self._background, self._general = Spellings(lexicon), background, general
        self._known = KnownAcronyms(self._spellings, headings)
        self._statistics, self._samples = StatisticsCounter(), SampleFile()

    @property
    def documents(self) -> int:
        return self._statistics.documents

    def add(self, counts: BatchCounts) -> None:
        self._statistics.add(counts.documents, counts.hashes)
        if counts.sample:
            self._samples.add(counts.sample)

    def snapshot(self, revision: Revision, max_areas: int, taken: Collection[str]) -> Snapshot:
        """Learns the scheme, or revises the old one. `taken` has other languages' area keys."""
        spellings, samples = self._spellings, self._samples
        with closing(samples):
            old = pruned_terms(revision.old.terms, samples, spellings, revision.in_use)
            terms, settled = old, set[str]() if revision.rejudge_all else set(old.weights)
            evidence = measure_candidates(samples, spellings, self._general, self._known)
            if evidence:
                revised = revised_terms(old, evidence, spellings, revision.rejudge_all)
                terms = Terms().with_terms(revised, spellings)
            sample = SchemeSample(samples, terms)
        terms = with_broader_topics(terms, sample, spellings, settled)
        old_areas = pruned_areas(revision.old.areas, terms)
        is_public = partial(self._is_public, evidence.names if evidence else set(), terms)
        areas = learn_areas(sample, terms, max_areas, is_public, old_areas, taken)
        return Snapshot(self._statistics.finish(), terms, areas=areas)

    def extended(self, old: Terms, keys: Sequence[str], documents: int) -> Terms:
        """Returns `old` with `keys` judged afresh. The sample has their uses in `documents`."""
        spellings, samples = self._spellings, self._samples
        with closing(samples):
            evidence = measure_candidates(samples, spellings, self._general, self._known, documents)
            asked = set(spellings.signatures(keys))
            added = [
                term
                for term in (revised_terms(old, evidence, spellings) if evidence else ())
                if term.keys[0] not in old.weights
                and not asked.isdisjoint(spellings.signatures(term.keys))
            ]
            if not added:
                return old
            terms = old.with_terms(added, spellings)
            sample = SchemeSample(samples, terms)
        return with_broader_topics(terms, sample, spellings, set(old.weights))

    def pruned(self, old: Snapshot, in_use: KeysInUse) -> Snapshot:
        """Returns `old` without the terms and statistics that the counted documents lack."""
        assert old.statistics
        with closing(self._samples):
            terms = pruned_terms(old.terms, self._samples, self._spellings, in_use)
        statistics = old.statistics.within(self._statistics.finish())
        return replace(
            old, statistics=statistics, terms=terms, areas=pruned_areas(old.areas, terms)
        )

    def _is_public(self, names: Collection[str], terms: Terms, key: str) -> bool:
        """Whether public text has the key, or it is no name and has only everyday words."""
        if (acronym := terms.acronyms.get(key)) and self._known.has(acronym, key):
            return True
        words = hashes_of(key.split())
        is_plain = (
            self._general and key not in names and self._general.words.columns(words)[0].all()
        )
        return bool(is_plain or self._background.frequencies(hashes_of([key]))[0])
