"""`--ray` on real Ray clusters on loopback. No test here may let a request leave the machine."""

import json
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.clinical import clinical_corpus
from tests.multilingual import documents_in
from tests.servers.local import free_port
from tests.servers.recorder import Recorder
from tests.support import FIELD_FLAGS, FIELDS, ROOT, corpus, run, start, wait_for
from ucphrase_index import Index
from ucphrase_index._execution.ray_actors import actor_resources


@pytest.fixture(autouse=True)
def recorder(monkeypatch):
    with Recorder() as recorder:
        recorder.intercept(monkeypatch)
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        yield recorder
    assert recorder.requests == []


def descendants(process, named):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if named in " ".join(child.cmdline()):
                found.append(child)
    return found


def test_the_recorder_hears_the_library_that_ray_calls_out_with(recorder):
    url = f"http://127.0.0.1:{free_port()}/"
    subprocess.run([sys.executable, "-c", f"import requests; requests.get('{url}')"], check=True)
    assert recorder.requests.pop() == f"GET {url} HTTP/1.1"


def test_ray_survives_a_lost_worker_and_gives_the_single_result(elastic):
    documents = elastic.add(clinical_corpus(560) | documents_in("ru", 40))
    twin = Index(f"{elastic.name}-b", **elastic.location)
    elastic.add(documents, twin.name)
    twin.enrich(fields=FIELDS, workers=1)

    options = [*FIELD_FLAGS, *elastic.flags, "--max-rate", 100, "--format", "json"]
    process = start("enrich", "--ray", elastic.name, *options)
    try:
        wait_for(lambda: process.poll() is not None or elastic.index.status().current)
        for child in descendants(process, ""):
            listening = [c.laddr.ip for c in child.net_connections() if c.status == "LISTEN"]
            assert all(ip.endswith(("127.0.0.1", "::1")) for ip in listening), child.name()
        variables = descendants(process, "dashboard.py")[0].environ()
        assert Path(variables["HOME"], "ray_bootstrap_config.yaml").read_text() == "{}\n"
        assert not variables["XDG_CACHE_HOME"].startswith(variables["HOME"])
        descendants(process, "ray::_Actor")[0].kill()
        output, errors = process.communicate(timeout=240)
    finally:
        process.terminate()
    assert process.returncode == 0, errors
    assert json.loads(output)["documents"] == 600
    assert not Path(variables["HOME"]).exists()
    assert elastic.sources() == elastic.sources(twin.name)
    found = [source["ucphrase"] for source in elastic.sources().values()]
    assert [bool(own["topics"]) for own in found if own["language"] == "en"] == [True] * 560
    assert any("нейронная сеть" in own["topics"] for own in found)
    assert elastic.index.vocab(top=None) == twin.vocab(top=None)


@pytest.mark.long
def test_an_actor_that_cannot_be_placed_on_a_shared_cluster_holds_up_nothing(elastic, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    documents = elastic.add(corpus(120))
    command = [sys.executable, "-m", "tests.servers.ray_nodes"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as nodes:
        address = nodes.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        # The nodes have three cores, and the neighbour holds one.
        options = [*FIELD_FLAGS, *elastic.flags, "--workers", 3, "--format", "json"]
        done = run("enrich", elastic.name, "--ray", address, *options)
    assert json.loads(done.stdout)["written"] == 120
    elastic.assert_enriched(documents)


@pytest.mark.parametrize(
    ("free", "cores", "on_gpu", "workers", "sizes"),
    [
        ([{"CPU": 2}, {}, {"CPU": 1.5}], 1, False, None, [1, 1, 1]),
        ([{"CPU": 2}, {"CPU": 9}, {"CPU": 3}], 4, False, None, [4, 4, 3, 2]),
        ([{"CPU": 2}, {"CPU": 9}], 4, False, 1, [4]),
        ([{"CPU": 8, "GPU": 2}, {"GPU": 1}, {"CPU": 4}], 8, True, None, [4, 4]),
        ([{}], 4, False, None, [1]),
    ],
)
def test_actors_are_sized_to_what_is_free_on_each_node(free, cores, on_gpu, workers, sizes):
    needs = actor_resources(free, cores, on_gpu, workers)
    assert needs == [{"num_cpus": size, "num_gpus": int(on_gpu)} for size in sizes]
