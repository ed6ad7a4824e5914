"""Each year's emerging phrases, a backtest beside `significant_text`, and the readers' speed."""

import statistics
import time

from benchmarks.bench import FIELDS
from tests.servers.service import serving
from ucphrase_index import Index

YEARS, TOP = range(2018, 2026), 20
_SHINGLES = {
    "type": "shingle",
    "min_shingle_size": 2,
    "max_shingle_size": 3,
    "output_unigrams": False,
}

PAGES = {
    "front page": "/",
    "a topic": "/?phrase=machine+translation",
    "translation": "/?q=translation",
    "model": "/?q=model",
    "a year, newest first": "/?start=2023&end=2023&sort=newest",
    "suggestions": "/suggest?q=lang",
    "a phrase": "/phrase?phrase=machine+translation",
    "emerging": "/emerging",
    "map": "/map",
    "vocabulary": "/vocabulary",
}


def emerging(bench):
    node, name = bench.node, _all(bench)
    analysis = {
        "filter": {"pairs": _SHINGLES},
        "analyzer": {"default": {"tokenizer": "standard", "filter": ["lowercase", "pairs"]}},
    }
    node(
        "PUT",
        "/shingles",
        {
            "settings": {"analysis": analysis},
            "mappings": {"properties": {"text": {"type": "text", "index_options": "docs"}}},
        },
    )
    texts = (
        {"id": r["id"], "date": r["date"], "text": f"{r['title']}. {r['abstract']}"}
        for r in bench.abstracts
    )
    bench.product("load", "shingles", bench.file(texts), "--url", node.url)
    with Index(name, url=node.url) as index:
        for year in YEARS:
            ours, theirs = index.trends(recent=str(year), top=TOP), _significant(node, year)
            yield {
                "year": year,
                "ours held": _held(
                    node, name, "ucphrase.phrases", [t["phrase"] for t in ours], year
                ),
                "significant_text held": _held(node, "shingles", "text", theirs, year),
                "shuffled": len(index.trends(recent=str(year), date_field="shuffled")),
                "ours": ", ".join(t["label"] + "*" * t["boilerplate"] for t in ours),
                "significant_text": ", ".join(theirs),
            }


def browsing(bench):
    name, results = _all(bench), []
    db = ["--db", bench.scratch / "browsing.db"]
    bench.product("load", name, bench.file(bench.abstracts), *db)
    bench.product("enrich", name, *FIELDS, "--date-field", "date", *db)
    for store, flags in (("Elasticsearch", ["--url", bench.node.url]), ("embedded", db)):
        run = bench.product("trends", name, "--recent", 2023, "--format", "json", *flags)
        results.append((run.json(), bench.report("search", name, *flags)["facets"]))
        row = {
            "store": store,
            "trends seconds": round(run.seconds, 1),
            "same": results[0] == results[-1],
        }
        with serving("explore", name, "--port", 0, *flags) as explorer:
            row["ready after seconds"] = round(_seconds(explorer, "/emerging"), 1)
            _seconds(explorer, "/map")
            for label, path in (
                PAGES | {"document": f"/document?id={bench.abstracts[0]['id']}"}
            ).items():
                row[f"{label} ms"] = round(
                    1000 * statistics.median(_seconds(explorer, path) for _ in range(5))
                )
            periods = [_seconds(explorer, f"/emerging?start={year}") for year in YEARS[2:-1]]
            row["a new period ms"] = round(1000 * statistics.median(periods))
            row["against the front page"] = round(row["a new period ms"] / row["front page ms"], 1)
        yield row


def _all(bench):
    bench.enriched(len(bench.abstracts), "--date-field", "date")
    return f"acl-{len(bench.abstracts)}"


def _seconds(explorer, path):
    started = time.perf_counter()
    assert explorer.request(path)[0] == 200
    return time.perf_counter() - started


def _years(first, last):
    return {"range": {"date": {"gte": f"{first}-01-01", "lte": f"{last}-12-31"}}}


def _significant(node, year):
    """With the sampler that its manual asks for, and against the same earlier dates."""
    text = {
        "field": "text",
        "size": TOP,
        "min_doc_count": 5,
        "shard_min_doc_count": 5,
        "background_filter": _years(1900, year),
    }
    query = {
        "function_score": {
            "query": _years(year, year),
            "random_score": {"seed": 1, "field": "_seq_no"},
        }
    }
    aggs = {
        "sample": {"sampler": {"shard_size": 2000}, "aggs": {"top": {"significant_text": text}}}
    }
    found = node("POST", "/shingles/_search", {"size": 0, "query": query, "aggs": aggs})
    return [bucket["key"] for bucket in found["aggregations"]["sample"]["top"]["buckets"]]


def _held(node, index, field, terms, year):
    """How many have a larger share two years on than they had before `year`."""
    if year + 2 not in YEARS:
        return None
    each = {"each": {"filters": {"filters": {term: {"term": {field: term}} for term in terms}}}}
    aggs = {
        name: {"filter": span, "aggs": each}
        for name, span in (("old", _years(1900, year - 1)), ("later", _years(year + 2, year + 2)))
    }
    found = node("POST", f"/{index}/_search", {"size": 0, "aggs": aggs})["aggregations"]
    old, later = (
        {t: b["doc_count"] / side["doc_count"] for t, b in side["each"]["buckets"].items()}
        for side in (found["old"], found["later"])
    )
    return f"{sum(later[term] > old[term] for term in terms)} of {len(terms)}"
