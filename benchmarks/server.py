"""`enrich` on a real Elasticsearch that shares the cores: speed, and safety under faults."""

import subprocess
import time

from benchmarks.bench import FIELDS, PRODUCT
from tests.servers.local import local_server
from tests.servers.proxy import Proxy, Storm
from tests.servers.writer import Editor
from tests.support import assert_matches_its_text, wait_for, without_enrichment


def _running():
    return local_server("elasticsearch-8", heap="2g", quick_start=False)


def _check(server, index, records):
    sources = server.sources(index)
    assert without_enrichment(sources) == {record["id"]: record for record in records}
    for source in sources.values():
        assert_matches_its_text(source)
    return sum(len(source["ucphrase"]["spans"]) for source in sources.values())


def walkthrough(bench):
    """Load, train, enrich and facet 10,000 abstracts, and check every document."""
    with _running() as server:
        url, records, model = ["--url", server.url], bench.abstracts[:10_000], bench.scratch / "acl"
        for arguments in (
            ["load", "acl", bench.file(records)],
            ["train", "acl", *FIELDS, "--out", model],
            ["enrich", "acl", *FIELDS, "--model", model, "--date-field", "date"],
            ["enrich", "acl"],
        ):
            run = bench.product(*arguments, *url)
            yield {"step": arguments[0], "result": f"{run.seconds:.0f} s, {run.peak_mb} MB"}
        yield {"step": "check", "result": f"{_check(server, 'acl', records):,} spans slice back"}
        facets = {"size": 0, "aggs": {"top": {"terms": {"field": "ucphrase.keyphrases"}}}}
        buckets = server("POST", "/acl/_search", facets)["aggregations"]["top"]["buckets"]
        yield {
            "step": "facet",
            "result": ", ".join(f"{b['key']} {b['doc_count']}" for b in buckets),
        }


def server(bench):
    with _running() as node:
        url = ["--url", node.url]
        for index, count, options in (
            ("all", None, []),
            ("part", 15_000, []),
            ("common", 15_000, ["--min-docs", 2]),
        ):
            records = bench.abstracts[:count]
            file = bench.file(records)
            bench.product("load", index, file, *url)
            before = _megabytes(node, index)
            tag = bench.product("tag", file, *FIELDS)
            run = bench.product("enrich", index, *FIELDS, *options, *url, "--format", "json")
            again = bench.product("enrich", index, *url)
            _check(node, index, records)
            yield {
                "abstracts": len(records),
                "options": " ".join(map(str, options)),
                "seconds": round(run.seconds),
                "abstracts/s": round(len(records) / run.seconds),
                "of tag's rate": f"{tag.seconds / run.seconds:.0%}",
                "peak MB": run.peak_mb,
                "vocabulary": run.json()["vocabulary"],
                "index MB": f"{before} to {_megabytes(node, index)}",
                "rerun seconds": round(again.seconds),
            }


def faults(bench):
    """Every fault of the proxy, a concurrent writer, `kill -9` and a restart of the server."""
    records = bench.abstracts[:50_000]
    documents, storm = (
        {r["id"]: r for r in records},
        Storm(1, chance=0.03, stall=22, max_bytes=1_000_000),
    )
    with _running() as node, Proxy(node.url, storm) as proxy:
        bench.product("load", "acl", bench.file(records), "--url", node.url)
        started = time.perf_counter()
        command = [*PRODUCT, "enrich", "acl", *FIELDS, "--url", proxy.url, "--timeout", "20"]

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
    node("POST", f"/{index}/_forcemerge?max_num_segments=1")
    node("POST", f"/{index}/_refresh")
    segments = node("GET", f"/{index}/_segments")["indices"][index]["shards"]["0"][0]["segments"]
    return round(sum(s["size_in_bytes"] for s in segments.values() if s["search"]) / 1e6)
