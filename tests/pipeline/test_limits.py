"""The limits on a document hold wherever it is tagged."""

import pytest

from tests.support import corpus
from ucphrase_index import InputError
from ucphrase_index._base import parallel
from ucphrase_index._execution import processes, workers
from ucphrase_index._pipeline import enricher

TEXT = corpus(1)["0"]["abstract"]


@pytest.fixture
def all_are_huge(monkeypatch):
    for module in (parallel, workers):
        monkeypatch.setattr(module, "HUGE_CHARACTERS", 10)


def test_the_tagger_refuses_too_many_spans_after_the_results_before(tagger, monkeypatch):
    monkeypatch.setattr(enricher, "MAX_SPANS", 2)
    results = tagger.tag_many(["We like solar panels.", TEXT])
    assert next(results)["phrases"] == ["solar panel"]
    with pytest.raises(InputError, match="spans and the limit is 2; split it"):
        next(results)


def test_the_tagger_refuses_too_much_text_and_too_deep_a_record(tagger):
    deep = "solar panels"
    for _ in range(101):
        deep = [deep]
    for document, message in (("a" * 16_000_001, "16,000,000"), ({"text": deep}, "nested")):
        with pytest.raises(InputError, match=message):
            tagger.tag(document)


def test_a_huge_document_gets_the_same_result_in_another_process(tagger, request, monkeypatch):
    expected = tagger.tag(TEXT)
    request.getfixturevalue("all_are_huge")
    monkeypatch.setattr(enricher.Enricher, "analyse", None)  # Only this process's.
    assert tagger.tag(TEXT) == expected


def test_a_document_that_ends_its_worker_does_not_end_the_caller(tagger, all_are_huge, monkeypatch):
    monkeypatch.setattr(processes.sys, "executable", "false")
    with pytest.raises(InputError, match="ran out of memory"):
        tagger.tag(TEXT)
