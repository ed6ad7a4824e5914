"""Counting that spills to disk gives what counting in memory would."""

from collections import Counter

import numpy as np

from ucphrase_index._phrases import statistics
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, hashes_of


def counted(documents, **options):
    counter = StatisticsCounter()
    for keys in documents:
        counter.add(1, hashes_of(keys))
    return Statistics.from_bytes(counter.finish(**options).to_bytes())


def test_document_frequencies_are_exact_and_a_cap_keeps_the_commonest(monkeypatch):
    monkeypatch.setattr(statistics, "_MAX_BUFFERED_HASHES", 100)
    documents = [[f"key {k}" for k in range(1, 80) if number % k == 0] for number in range(1, 101)]
    expected = Counter(key for keys in documents for key in keys)
    found = counted(documents).frequencies(hashes_of(list(expected)))
    assert found.tolist() == [count if count > 1 else 0 for count in expected.values()]
    assert np.sort(counted(documents, most=3).counts).tolist() == [33, 50, 100]
