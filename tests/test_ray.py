"""`--ray` on a real local Ray cluster."""

import json
from contextlib import suppress

import psutil

from tests.support import FIELDS, corpus, start, wait_for
from ucphrase_index import Index


def writing_actors(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if " ".join(child.cmdline()).startswith("ray::_Actor"):
                found.append(child)
    return found


def test_ray_survives_a_lost_worker_and_gives_the_single_result(elastic):
    documents, twin = elastic.add(corpus(600)), Index(f"{elastic.name}-b", **elastic.where)
    elastic.add(documents, twin.name)
    twin.enrich(fields=FIELDS, workers=1)

    fields = ["--field", "title", "--field", "abstract"]
    process = start(
        "enrich",
        "--ray",
        elastic.name,
        *fields,
        *elastic.flags,
        "--max-rate",
        100,
        "--format",
        "json",
    )
    try:
        wait_for(lambda: process.poll() is not None or elastic.index.status().current)
        for child in psutil.Process(process.pid).children(recursive=True):
            listening = [c.laddr.ip for c in child.net_connections() if c.status == "LISTEN"]
            assert all(ip.endswith(("127.0.0.1", "::1")) for ip in listening), child.name()
        writing_actors(process)[0].kill()
        output, errors = process.communicate(timeout=240)
    finally:
        process.terminate()
    assert process.returncode == 0, errors
    assert json.loads(output)["documents"] == 600
    assert elastic.sources() == elastic.sources(twin.name)
    assert elastic.index.vocab(top=None) == twin.vocab(top=None)
