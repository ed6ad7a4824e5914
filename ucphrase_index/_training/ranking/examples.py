"""Documents' candidates, each marked as one of its keywords or not."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ucphrase_index._analysis.fields import as_texts
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.arrays import Bools, Floats, Ints
from ucphrase_index._base.parallel import text_batches
from ucphrase_index._catalog.training_sample import Sampled
from ucphrase_index._evaluation.measures import stemmer_for, words_of
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._ranking.features import CandidateFeatures
from ucphrase_index._ranking.network import General, Keywords, Table, network_inputs

FOLDS = 5


class Examples(NamedTuple):
    """One batch. The arrays have an entry for each candidate."""

    features: CandidateFeatures
    is_keyword: Bools
    document: Ints  # The number of the candidate's document in the whole data set.


class Rows(NamedTuple):
    """A whole set as a network reads it, in the order of its documents."""

    inputs: Floats
    is_keyword: Bools
    document: Ints
    names: list[str]  # The names of the columns of `inputs`.


def examples_of(enricher: Enricher, documents: Sequence[Sampled]) -> list[Examples]:
    lexicon = enricher.model.lexicon
    stemmer, key_of = stemmer_for(lexicon.language), Splitter(lexicon).key

    def stem(phrase: str) -> str:
        return " ".join(stemmer.stemWords(words_of(phrase)))

    found, done = [], 0
    for batch in text_batches(documents, lambda document: sum(map(len, document.texts))):
        features, keys = enricher.candidates([as_texts(*document.texts) for document in batch])
        gold = [{stem(form) for k in d.keywords for form in (k, key_of(k))} for d in batch]
        marks = [
            stem(key) in gold[n] for key, n in zip(keys, features.document.tolist(), strict=True)
        ]
        if keys:
            found.append(Examples(features, np.array(marks, bool), features.document + done))
        done += len(batch)
    return found


def with_titles_as_keywords(
    enricher: Enricher, documents: Iterable[Sequence[str]]
) -> list[Sampled]:
    """Each document without its first string, whose phrases and nouns stand in for keywords."""
    found = []
    for batch in text_batches(documents, lambda texts: sum(map(len, texts))):
        features, keys = enricher.candidates([as_texts(texts[0]) for texts in batch])
        keywords: list[list[str]] = [[] for _ in batch]
        for row in np.flatnonzero(features.values["ever_alone"]).tolist():
            keywords[features.document[row]].append(keys[row])
        found += [
            Sampled(list(texts[1:]), kept) for texts, kept in zip(batch, keywords, strict=True)
        ]
    return found


def count_keywords(examples: Sequence[Examples], left_out: int | None = None) -> Keywords:
    """Counts how often each candidate and word is a keyword, outside the fold `left_out`."""
    candidates, words = [_EMPTY], [_EMPTY]
    for features, is_keyword, document in examples:
        kept = document % FOLDS != left_out
        candidates.append(_counted(features.hashes[kept], is_keyword[kept]))
        size = len(features.word_hashes)
        pairs, rows = np.unique(
            document[kept] * size + features.words[:, kept], return_inverse=True
        )
        marks = np.tile(is_keyword[kept], len(features.words))
        words.append(
            _counted(features.word_hashes[pairs % size], np.bincount(rows.ravel(), marks) > 0)
        )
    return Keywords(Table.plus(*candidates), Table.plus(*words))


def rows_of(examples: Sequence[Examples], general: General, folds: Sequence[Keywords]) -> Rows:
    """A document is looked up in its fold's counts, which must not hold its own keywords."""
    parts = []
    for features, _, document in examples:
        each = [network_inputs(features, general, keywords) for keywords in folds]
        inputs = np.array([list(by_name.values()) for by_name in each], np.float32)
        parts.append(inputs[document % len(folds), :, np.arange(len(document))])
    _, marks, documents = zip(*examples, strict=True)
    return Rows(np.concatenate(parts), np.concatenate(marks), np.concatenate(documents), [*each[0]])


def _counted(hashes: Ints, is_keyword: Bools) -> Table:
    return Table.summed(hashes, np.column_stack([is_keyword, np.ones(len(hashes))]))


_EMPTY = Table(np.zeros(0, np.uint32), np.zeros((0, 2), np.float32))
