"""The plugin's rate beside `enrich`'s, and the service's latency and memory."""

import http.client
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import psutil

from benchmarks.bench import FIELDS
from tests.servers.service import service_for
from ucphrase_index._base.parallel import batches, usable_cores

COUNT, REQUESTS = 5000, 100_000


def ingest(bench):
    node, records, enrich = bench.node, bench.abstracts[:COUNT], bench.enriched(COUNT)
    node("PUT", "/live")
    with service_for(node, workers=usable_cores()) as service:
        bench.product("pipeline", "live", *FIELDS, "--set-default", "--url", node.url)
        started = time.perf_counter()
        for part in batches(records, 1000):
            node.add("live", {record["id"]: record for record in part})
        seconds = time.perf_counter() - started
        tagged = node("POST", "/live/_count", {"query": {"exists": {"field": "ucphrase.recipe"}}})
        assert tagged["count"] == COUNT
        rates = f"{COUNT / seconds:.0f}/s; enrich {COUNT / enrich.seconds:.0f}/s"
        yield {"measure": "bulk through the plugin", "result": rates}
        for clients, count in ((1, 300), (32, 2000)):
            times = _ask(service, bench.abstracts[COUNT : COUNT + count], clients)
            median, slow = (1000 * statistics.quantiles(times, n=100)[n] for n in (49, 98))
            yield {
                "measure": f"{clients} clients",
                "result": f"median {median:.0f} ms, 99th {slow:.0f} ms",
            }
        titles = [{"title": record["title"]} for record in bench.abstracts] * 2
        process = psutil.Process(service.process.pid)
        for language in ("en", "auto"):
            bench.product("enrich", "live", "--language", language, "--url", node.url)
            sizes = []
            for part in batches(titles[:REQUESTS], REQUESTS // 5):
                _ask(service, part, 32)
                family = [process, *process.children()]
                sizes.append(round(sum(member.memory_full_info().pss for member in family) / 1e6))
            yield {"measure": f"MB after each 20,000 titles, language {language}", "result": sizes}


def _ask(service, documents, clients):
    """The seconds that each request took."""

    def client(number):
        times, headers = [], {"authorization": f"Bearer {service.token}"}
        with closing(http.client.HTTPConnection(urlsplit(service.url).netloc)) as connection:
            for document in documents[number::clients]:
                body, started = (
                    json.dumps({"index": "live", "document": document}).encode(),
                    time.perf_counter(),
                )
                connection.request("POST", "/tag", body, headers)
                assert b"text_hash" in connection.getresponse().read()
                times.append(time.perf_counter() - started)
        return times

    with ThreadPoolExecutor(clients) as pool:
        return [seconds for times in pool.map(client, range(clients)) for seconds in times]
