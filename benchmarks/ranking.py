"""Ranking, facets for a query and filters by keys, on judged collections and a real analyser."""

import re
import time
from collections import Counter
from statistics import fmean, median

import urllib3

from tests.servers.releases import local_server
from ucphrase_index import Index
from ucphrase_index._evaluation.judgements import ndcg

COLLECTIONS = ("cranfield", "med", "cisi", "cacm", "nfcorpus", "home-depot")
_FIELDS = ["title", "text"]
_QUERIES = 100
_HITS, _VALUES = 100, 8
_RM3_HITS, _RM3_WORDS, _RM3_WEIGHT = 10, 10, 0.5


def ranking(bench):
    server = bench.resources.enter_context(local_server("opensearch-full", heap="1g"))
    mapping = {field: {"type": "text", "analyzer": "english"} for field in _FIELDS}
    for name in COLLECTIONS:
        server("PUT", f"/{name}", {"mappings": {"properties": mapping}})
        with Index(name, url=server.url) as index:
            index.load(bench.data / f"search/{name}/docs.jsonl.gz")
            index.enrich(fields=_FIELDS)
        server("POST", f"/{name}/_forcemerge?max_num_segments=1")
        server("POST", f"/{name}/_refresh")
    yield from rows(server.url, lambda name: bench.records(f"search/{name}/queries"))


def rows(url, queries_of):
    table = []
    for name in COLLECTIONS:
        with Index(name, url=url) as index:
            trial = Trial(url, index)
            found = [trial.measure(query) for query in queries_of(name)[:_QUERIES]]
        row = {key: fmean(own[key] for own in found) for key in found[0] if key.startswith("nDCG")}
        row |= {
            key: fmean(own[key] for own in found) for key in found[0] if key.startswith("click")
        }
        row["time, over plain"] = median(own["seconds"] for own in found) / median(
            own["plain seconds"] for own in found
        )
        row["kept by keys, %"] = (
            100 * sum(o["kept"] for o in found) / max(1, sum(o["with words"] for o in found))
        )
        table.append(row)
        yield {"collection": name} | {key: round(value, 1) for key, value in row.items()}
    yield {"collection": "mean"} | {key: round(fmean(r[key] for r in table), 1) for key in table[0]}


def plain(text, **options):
    return {"multi_match": {"query": text, "fields": _FIELDS, "tie_breaker": 0.3, **options}}


class Trial:
    def __init__(self, url, index):
        self.url, self.index, self.http = url, index, urllib3.PoolManager()

    def post(self, path, body):
        reply = self.http.request("POST", f"{self.url}/{self.index.name}/{path}", json=body)
        assert reply.status == 200, reply.data
        return reply.json()

    def hits(self, query, size=10, source=False):
        return self.post("_search", {"query": query, "size": size, "_source": source})["hits"][
            "hits"
        ]

    def ids(self, query, size=10):
        return [hit["_id"] for hit in self.hits(query, size)]

    def measure(self, query):
        text, grades = query["text"], query["relevant"]
        ours = self.index.query(text)["query"]
        found = {
            f"nDCG {name}": ndcg(self.ids(own), grades)
            for name, own in (("plain", plain(text)), ("RM3", self.rm3(text)), ("query", ours))
        }
        first = self.ids(ours, _HITS)
        for name, filters in self.facets(text, ours, first).items():
            narrowed = (self.within(first, own) for own in filters)
            found[f"click {name}"] = max(ndcg(ids, grades) for ids in (first, *narrowed))
        return found | self.times(text) | self.kept_by_keys(text)

    def within(self, ids, condition):
        kept = set(self.ids({"bool": {"filter": [{"ids": {"values": ids}}, condition]}}, _HITS))
        return [id_ for id_ in ids if id_ in kept]

    def facets(self, text, ours, first):
        """The filters that each way of choosing eight values offers."""
        filters = {}
        for name, order in (("commonest", "count"), ("chosen", "best")):
            result = self.index.search(text, match="any", size=0, facets=_VALUES, order=order)
            filters[name] = [{"term": {f"ucphrase.{f}": key}} for key, f in result.fields.items()]
        field = "title" if self.index.name == "home-depot" else "text"
        words = {"words": {"significant_text": {"field": field, "size": _VALUES}}}
        body = {"size": 0, "query": {"ids": {"values": first}}, "aggs": words}
        buckets = self.post("_search", body)["aggregations"]["words"]["buckets"]
        return filters | {"significant_text": [{"term": {field: own["key"]}} for own in buckets]}

    def rm3(self, text):
        """The query and the likeliest stems of its first hits, with half the weight each."""
        model = Counter()
        for hit in self.hits(plain(text), _RM3_HITS, _FIELDS):
            stems = self.stems(" ".join(filter(None, hit["_source"].values())))
            model.update({s: hit["_score"] * n / len(stems) for s, n in Counter(stems).items()})
        best = dict(model.most_common(_RM3_WORDS))
        scale = _RM3_WEIGHT * len(self.stems(text)) / (sum(best.values()) or 1)
        added = [plain(s, boost=scale * weight, analyzer="keyword") for s, weight in best.items()]
        return {"bool": {"should": [plain(text, boost=1 - _RM3_WEIGHT), *added]}}

    def stems(self, text):
        return [
            t["token"]
            for t in self.post("_analyze", {"analyzer": "english", "text": text})["tokens"]
        ]

    def times(self, text):
        """Each search fetches ten whole documents, as an application's would."""
        started = time.perf_counter()
        self.hits(plain(text), source=True)
        middle = time.perf_counter()
        self.hits(self.index.query(text)["query"], source=True)
        return {"plain seconds": middle - started, "seconds": time.perf_counter() - middle}

    def kept_by_keys(self, text):
        """The documents with every word of the query, and how many pass the manual's filter."""
        words = set(re.findall(r"\w+", text.lower()))
        ids = [
            hit["_id"]
            for hit in self.hits(plain(text, type="cross_fields", operator="and"), 500, _FIELDS)
            if words
            <= set(re.findall(r"\w+", " ".join(filter(None, hit["_source"].values())).lower()))
        ]
        keys = [key for found in self.index.keys(text[:1000]) for key in found["filter_by"]]
        filters = [{"ids": {"values": ids}}, *({"term": {"ucphrase.phrases": key}} for key in keys)]
        return {"with words": len(ids), "kept": len(self.ids({"bool": {"filter": filters}}, 500))}
