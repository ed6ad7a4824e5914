"""Which phrases a large index's vocabulary leaves out."""

from tests.support import corpus
from ucphrase_index._catalog import settings


def test_a_large_index_lists_a_phrase_of_one_document_only_on_request(embedded, monkeypatch):
    def listed():
        return {entry["phrase"]: entry["doc_count"] for entry in embedded.index.vocab(top=None)}

    embedded.add(corpus(60) | {"rare": {"abstract": "We study lunar greenhouses."}})
    embedded.enrich()
    everything = listed()
    assert everything["lunar greenhouse"] == 1
    monkeypatch.setattr(settings, "MAX_SMALL_INDEX", 50)
    embedded.enrich()
    assert listed() == {phrase: count for phrase, count in everything.items() if count > 1}
    assert embedded.index.explain("lunar greenhouses")["doc_count"] == 1
    embedded.enrich(min_docs=1)
    assert listed() == everything
