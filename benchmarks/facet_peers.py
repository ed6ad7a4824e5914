"""Other ways to give a collection a facet. Each returns every document's values, best first."""

import os
import re
import uuid

from benchmarks.peers import text_of
from ucphrase_index._analysis.folding import regular_singular

VALUES = 8  # For each document, as many as our own default.
NUMBER = "#"  # A topic model's value is its first word, this, and its number.
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_NEIGHBOURS = 25

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def yake(bench, records, longest):
    ranked = bench.peer("YAKE", bench.file(records)).lines()
    return [[p.lower() for p in own if len(p.split()) <= longest][:VALUES] for own in ranked]


def nmf_areas(records, components=24):
    """As with areas, a document gets up to three components that score 0.7 of its best."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = TfidfVectorizer(stop_words="english", min_df=3, max_df=0.5, sublinear_tf=True)
    matrix = words.fit_transform(map(text_of, records))
    weights = NMF(components, init="nndsvd", max_iter=400, random_state=0).fit_transform(matrix)
    return [
        [str(n) for n in row.argsort()[::-1][:3] if row[n] and row[n] >= 0.7 * row.max()]
        for row in weights
    ]


def keybert(bench, records):
    """Its candidates are the words and pairs in three documents, so that values recur."""
    from keybert import KeyBERT
    from sklearn.feature_extraction.text import CountVectorizer

    shared = CountVectorizer(ngram_range=(1, 2), stop_words="english", min_df=3)
    texts = list(map(text_of, records))
    ranked = KeyBERT(_ENCODER).extract_keywords(texts, vectorizer=shared, top_n=VALUES)
    return [[phrase for phrase, _ in own] for own in ranked]


def significant_terms(bench, records):
    """It describes a result set, so each document gets the terms of those most like it."""
    node, name = bench.node, f"significant-{uuid.uuid4().hex}"
    analyzer = {"tokenizer": "standard", "filter": ["lowercase", "stop"]}
    text = {"type": "text", "fielddata": True}
    index = {"analysis": {"analyzer": {"default": analyzer}}}
    node("PUT", f"/{name}", {"settings": index, "mappings": {"properties": {"text": text}}})
    singular = (re.sub(r"\w+", lambda m: regular_singular(m[0]), text_of(r)) for r in records)
    texts = ({"id": number, "text": own} for number, own in enumerate(singular))
    bench.product("load", name, bench.file(texts), "--url", node.url)
    top = {"top": {"significant_terms": {"field": "text", "size": VALUES}}}
    aggs = {"near": {"sampler": {"shard_size": _NEIGHBOURS}, "aggs": top}}
    found = []
    for number in range(len(records)):
        like = {"like": [{"_id": str(number)}], "include": True, "min_term_freq": 1}
        body = {"size": 0, "query": {"more_like_this": like}, "aggs": aggs}
        answer = node("POST", f"/{name}/_search", body)["aggregations"]["near"]
        found.append([bucket["key"] for bucket in answer["top"]["buckets"]])
    return found


def nmf(bench, records):
    """300 topics of TF-IDF. A document has its three strongest."""
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer

    tfidf = TfidfVectorizer(stop_words="english", min_df=3, sublinear_tf=True)
    model = NMF(300, init="nndsvd", max_iter=100, random_state=1)
    weights = model.fit_transform(tfidf.fit_transform(map(text_of, records)))
    weights *= model.components_.sum(axis=1)
    words = tfidf.get_feature_names_out()[model.components_.argmax(axis=1)]
    return [[f"{words[n]}{NUMBER}{n}" for n in (-own).argsort()[:3] if own[n]] for own in weights]


def bertopic(bench, records):
    """A document has one topic, or none if it is an outlier."""
    from bertopic import BERTopic
    from sklearn.feature_extraction.text import CountVectorizer
    from umap import UMAP

    model = BERTopic(
        embedding_model=_ENCODER,
        min_topic_size=3,
        umap_model=UMAP(n_components=5, min_dist=0.0, metric="cosine", random_state=1),
        vectorizer_model=CountVectorizer(stop_words="english"),
    )
    topics, _ = model.fit_transform(list(map(text_of, records)))
    return [[f"{model.get_topic(n)[0][0]}{NUMBER}{n}"] if n >= 0 else [] for n in topics]


PEERS = {
    "YAKE, single words": lambda bench, records: yake(bench, records, 1),
    "YAKE, up to three words": lambda bench, records: yake(bench, records, 3),
    "KeyBERT": keybert,
    "significant_terms": significant_terms,
    "NMF": nmf,
    "BERTopic": bertopic,
}
