"""`enrich` on a real Elasticsearch that shares the cores: speed, and safety under faults."""

import subprocess
import time

from benchmarks.bench import FIELDS, PRODUCT, SMALL_TRAINING
from benchmarks.peers import FASTEST
from tests.servers.proxy import Proxy, Storm
from tests.servers.writer import Editor
from tests.support import assert_matches_its_text, wait_for, without_enrichment
from ucphrase_index import Index


def _check(server, index, records):
    sources = server.sources(index)
    assert without_enrichment(sources) == {record["id"]: record for record in records}
    for source in sources.values():
        assert_matches_its_text(source)
    return sum(len(source["ucphrase"]["spans"]) for source in sources.values())


def walkthrough(bench):
    """Load, train on, enrich and facet 10,000 abstracts, and check every document."""
    node, (model, facts) = bench.node, bench.trained("acl", *SMALL_TRAINING)
    yield {"step": "train", "result": facts}
    for options in ([*FIELDS, "--model", model], []):
        run = bench.product("enrich", "corpus", *options, "--url", node.url)
        yield {"step": "enrich", "result": f"{run.seconds:.0f} s, {run.peak_mb} MB"}
    spans = _check(node, "corpus", bench.abstracts[:10_000])
    yield {"step": "check", "result": f"{spans:,} spans slice back"}
    facets = {"size": 0, "aggs": {"top": {"terms": {"field": "ucphrase.topics"}}}}
    buckets = node("POST", "/corpus/_search", facets)["aggregations"]["top"]["buckets"]
    yield {"step": "facet", "result": ", ".join(f"{b['key']} {b['doc_count']}" for b in buckets)}


def server(bench):
    """The fastest peer runs after each, and writes to no server. The first run finds it cold."""
    url = "--url", bench.node.url
    for name, count in (("cold", 15_000), ("warm", 15_000), ("whole", len(bench.abstracts))):
        run, index = bench.enriched(count, name=name), f"{name}-{count}"
        peer = bench.peer(FASTEST, bench.file(records := bench.abstracts[:count]), "--top", 10)
        sizes = [_megabytes(bench.node, own) for own in (index, f"ucphrase-vocab-{index}")]
        idle = bench.product("enrich", index, *url)
        shortened = (r | {"abstract": r["abstract"].rpartition(". ")[0]} for r in records[::100])
        bench.product("load", index, bench.file(shortened), *url)
        edited = bench.product("enrich", index, *url)
        yield {
            "abstracts": count,
            "seconds": round(run.seconds),
            f"against {FASTEST}": round(peer.seconds / run.seconds, 2),
            "the parent's share": f"{run.parents_share:.1%}",
            "peak MB": run.peak_mb,
            "rerun": f"{idle.seconds / run.seconds:.0%}",
            "with 1% edited": f"{edited.seconds / run.seconds:.0%}",
            "vocabulary": run.json()["vocabulary"],
            "index MB": sizes[0],
            "vocabulary MB": sizes[1],
        }


def stores(bench):
    """The same 20,000 abstracts in a cluster and in the embedded store."""
    file, answers = bench.file(bench.abstracts[:20_000]), []
    for option, place in (("url", bench.node.url), ("db", f"{file}.db")):
        bench.product("load", "twin", file, f"--{option}", place)
        bench.product("enrich", "twin", *FIELDS, "--date-field", "date", f"--{option}", place)
        with Index("twin", **{option: place}) as index:
            trends = [t for way in (False, True) for t in index.trends(fading=way, top=50)]
            answers.append(
                {
                    "values of the facet": index.search(facets=1000).facets,
                    "values for a query": index.search(phrases="dialogue", facets=100).facets,
                    "vocabulary entries": index.vocab(top=None),
                    "trends": trends,
                }
            )
    for name, on_cluster in answers[0].items():
        same = sum(a == b for a, b in zip(on_cluster, answers[1][name], strict=False))
        yield {
            "answer": name,
            "cluster": len(on_cluster),
            "embedded": len(answers[1][name]),
            "identical": same,
        }


def faults(bench):
    """Every fault of the proxy, a concurrent writer, `kill -9` and a restart of the server."""
    records = bench.abstracts[:50_000]
    documents, storm = (
        {r["id"]: r for r in records},
        Storm(1, chance=0.03, stall=22, max_bytes=1_000_000),
    )
    with Proxy((node := bench.node).url, storm) as proxy:
        bench.product("load", "acl", bench.file(records), "--url", node.url)
        started = time.perf_counter()
        command = [
            *PRODUCT,
            "enrich",
            "acl",
            *FIELDS,
            "--url",
            proxy.url,
            "--timeout",
            "20",
            "--min-docs",
            "5",
        ]

        def has_written(count):
            time.sleep(1)
            query = {"query": {"exists": {"field": "ucphrase.recipe"}}}
            return node("POST", "/acl/_count", query)["count"] > count

        with Editor(node, "acl", documents, seed=1) as editor:
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as first:
                wait_for(lambda: has_written(12_000), 900)
                first.kill()
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as second:
                wait_for(lambda: has_written(25_000), 900)
                with editor.lock:
                    node.stop()
                    node.start()
        assert second.returncode == 0
        editor.assert_nothing_lost_or_stale(node.sources("acl"))
        left = bench.report("enrich", "acl", "--url", node.url)["written"]
        editor.assert_nothing_lost_or_stale(sources := node.sources("acl"))
        assert all("ucphrase" in source for source in sources.values())
        yield {
            "documents": len(documents),
            "concurrent edits": editor.edits,
            "faults": ", ".join(f"{kind}: {count}" for kind, count in sorted(storm.seen.items())),
            "left for a last run": left,
            "seconds": round(time.perf_counter() - started),
        }


def _megabytes(node, index):
    [found] = node("GET", f"/{index}/_segments")["indices"].values()
    segments = found["shards"]["0"][0]["segments"].values()
    return round(sum(s["size_in_bytes"] for s in segments if s["search"]) / 1e6)
