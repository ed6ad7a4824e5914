"""Ranks documents for a user's words, with the help of the index's own phrases.

The documents found are those of a plain query for any of the words. Three things reorder them:
stop words count for little, the query's terms count more where a document has them as phrases or
topics, and so do the keyphrases and topics of the first hits, which is relevance feedback.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from math import log, sqrt
from typing import Any

from ucphrase_index._analysis.searching import searched_words
from ucphrase_index._base.errors import UsageError
from ucphrase_index._catalog.collection import Collection
from ucphrase_index._catalog.queries import any_word_clauses, searched_fields
from ucphrase_index._search.query_keys import counted_keys
from ucphrase_index._stores.base import Boost, Ranking, Search, Selection
from ucphrase_index._stores.cluster.queries import ranked_query

MAX_CHARACTERS = 10_000
# The numbers below were chosen on the six collections of the benchmark `ranking`.
_PHRASE_BOOST = 0.14  # For a query's term of several words, in a document's `phrases`.
_WORD_BOOST = 0.09
_TOPIC_BOOST = 0.08
_FEEDBACK_BOOST = 0.23
_FEEDBACK_HITS = 10
_FEEDBACK_KEYS = 20
_TOPIC_WEIGHT = 0.3  # In feedback, a hit's topic counts as a keyphrase with this score.
_MAX_QUERY_KEYS = 30
_RARE_DOCUMENTS = 2  # A key that is no term is taken to be in this many documents,
_USUAL_SIZE = 10_000  # and an index with no scheme to have this many.
# A server refuses a query of over 1,024 clauses. Past this many words times fields, the content
# words are not searched a second time.
_MAX_CLAUSES = 400


def query_body(collection: Collection, text: str, restriction: str | None) -> dict[str, Any]:
    """A body for `_search`. `restriction` is the caller's filter, which feedback obeys too."""
    selection = ranked(collection, text, replace(collection.selection, query=restriction))
    assert selection.ranking
    return {"query": ranked_query(selection.ranking, restriction)}


def ranked(collection: Collection, text: str, selection: Selection) -> Selection:
    """Narrows `selection` to the documents with any word of `text`, and ranks them."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"A query may have {MAX_CHARACTERS:,} characters. Use fewer.")
    fields = searched_fields(collection)
    stop_words = collection.splitter_for(text).lexicon.stop_words
    # "US" and "IT" are no stop words, and a query of only stop words keeps them all.
    content = [
        typed
        for typed in text.split()
        if (typed.isupper() and len(typed) > 1 and not text.isupper())
        or not stop_words.issuperset([typed.lower().strip(".,;:?!\"'()")])
    ]
    content_text = " ".join(content) or text
    if len(searched_words(text)) * len(fields) > _MAX_CLAUSES:
        content_text = text
    keys = counted_keys(collection, text)[:_MAX_QUERY_KEYS]
    weights = {key: _PHRASE_BOOST if " " in key else _WORD_BOOST for key in keys}
    boosts = (
        *_boosts(collection, "phrases", weights),
        *_boosts(collection, "topics", dict.fromkeys(keys, _TOPIC_BOOST)),
    )
    clauses_of = cache(partial(any_word_clauses, collection))
    first = Ranking(text, content_text, fields, clauses_of, boosts)
    # The words' score grows with their number, and feedback must keep up with it.
    factor = _FEEDBACK_BOOST * sqrt(len(set(searched_words(content_text))))
    feedback = _feedback(collection, replace(selection, ranking=first))
    boosts += tuple(_boosts(collection, "phrases", {k: factor * share for k, share in feedback}))
    return replace(selection, ranking=first._replace(boosts=boosts))


def _boosts(collection: Collection, field: str, weights: Mapping[str, float]) -> Iterator[Boost]:
    """Multiplies each key's weight by its IDF. Servers differ in whether they score a keyword."""
    keys, documents = list(weights), dict[str, int]()
    total = (
        max(lookup.learnt.baseline.documents for lookup in collection.key_lookups) or _USUAL_SIZE
    )
    for _, spellings, terms, *_ in collection.key_lookups:
        for key, number in zip(keys, terms.numbers(keys, spellings).tolist(), strict=True):
            if number >= 0:
                documents.setdefault(key, terms.columns["share"][number] * total)
    for key, weight in weights.items():
        idf = log(1 + total / max(_RARE_DOCUMENTS, documents.get(key, 0)))
        yield Boost(
            f"{collection.target}.{field}",
            key,
            round(weight * idf * collection.store.bm25_factor, 4),
        )


def first_enrichments(
    collection: Collection, selection: Selection, size: int, names: Sequence[str]
) -> list[tuple[dict[str, Any], float]]:
    """The `names` of each of the first hits' enrichments, and the hit's score."""
    target, has_order = collection.target, selection.ranking or selection.clauses
    search = Search(target, size, facets=0, paths=tuple(f"{target}.{name}" for name in names))
    if not has_order:  # An arbitrary order, the same in every store.
        search = replace(search, by_keyword=collection.indexed_path("text_hash"))
    found = collection.store.search(selection, search)
    return [
        (hit.source.get(target) or {}, score)
        for hit, score in zip(found.hits, found.scores, strict=True)
    ]


def _feedback(collection: Collection, selection: Selection) -> Iterator[tuple[str, float]]:
    """Yields the keys that mark the first hits, each with its mean weight in them."""
    names = "keyphrases", "keyphrase_scores", "topics"
    hits, weights, total = (
        first_enrichments(collection, selection, _FEEDBACK_HITS, names),
        Counter[str](),
        0.0,
    )
    for place, (enrichment, score) in enumerate(hits):
        trust = (score / hits[0][1] if hits[0][1] else 1) ** 2 / sqrt(1 + place)
        keys = dict(zip(*(enrichment.get(name, ()) for name in names[:2]), strict=False))
        for topic in enrichment.get("topics", ()):
            keys[topic] = keys.get(topic, 0) + _TOPIC_WEIGHT
        weights.update({key: trust * sqrt(weight) for key, weight in keys.items()})
        total += trust
    for key, weight in weights.most_common(_FEEDBACK_KEYS):
        yield key, weight / total
