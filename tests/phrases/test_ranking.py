"""Counting that spills to disk gives what counting in memory would."""

from collections import Counter

import numpy as np

from ucphrase_index._phrases import statistics
from ucphrase_index._phrases.statistics import Statistics, StatisticsCounter, hashes_of
from ucphrase_index._vocabulary import tally as vocabulary


def counted(documents, **options):
    counter = StatisticsCounter()
    for keys in documents:
        counter.add(1, hashes_of(keys))
    return Statistics.from_bytes(counter.finish(**options).to_bytes())


def test_document_frequencies_are_exact_and_a_cap_keeps_the_commonest(monkeypatch):
    monkeypatch.setattr(statistics, "_BUFFERED", 100)
    documents = [[f"key {k}" for k in range(1, 80) if number % k == 0] for number in range(1, 101)]
    expected = Counter(key for keys in documents for key in keys)
    found = counted(documents).frequencies(hashes_of(list(expected)))
    assert found.tolist() == [count if count > 1 else 0 for count in expected.values()]
    assert np.sort(counted(documents, most=3).counts).tolist() == [33, 50, 100]


def test_the_vocabulary_sums_evidence_across_spills(monkeypatch):
    monkeypatch.setattr(vocabulary, "_HELD", 1)
    tally = vocabulary.Tally()
    tally.add(["mrna vaccine", "sea ice"], "1;4.00;MRNA Vaccine|1;9.00", "2021-01-01")
    tally.add(["mrna vaccine", "moss"], "3;2.00;mRNA vaccines;MV|1;0", "2020-01-01")
    tally.add(["mrna vaccine"], "1;5.00;MRNA Vaccine", None)
    ice, vaccine, moss = tally.entries()
    assert (ice["rank"], moss["rank"]) == (1, 3)
    assert vaccine == {
        "phrase": "mrna vaccine",
        "label": "mRNA vaccines",
        "variants": ["mRNA vaccines", "MRNA Vaccine"],
        "acronyms": ["MV"],
        "rank": 2,
        "quality": 3.0,
        "doc_count": 3,
        "count": 5,
        "first_seen": "2020-01-01",
    }
