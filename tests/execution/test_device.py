"""One process runs the networks for all the workers. Here the CPU is its device."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support import FIELDS, corpus, run
from ucphrase_index._analysis.fields import texts_of
from ucphrase_index._base.options.enriching import Hardware, RecipeOptions
from ucphrase_index._execution.device_client import RemoteNetwork, SharedArrays
from ucphrase_index._execution.device_server import DeviceServer
from ucphrase_index._execution.process_executor import local_executor
from ucphrase_index._pipeline import device_placement as placing
from ucphrase_index._pipeline.device_placement import place_workers, with_device
from ucphrase_index._pipeline.recipe import recipe_for

BATCHES = [[texts_of(d, FIELDS) for d in corpus(size, size).values()] for size in (1, 7, 3, 12, 5)]


def spans(workers):
    results = [own for done in list(map(workers.enrich, BATCHES)) for own in done.result()]
    found = [json.loads(result.data) for result in results]
    return [[s["text"] for s in (*own["spans"], *own["typed_spans"])] for own in found]


@pytest.mark.torch
def test_workers_without_pytorch_share_one_copy_that_is_replaced_if_it_ends(type_model):
    import psutil  # The fast tests run without it.

    options = RecipeOptions(fields=FIELDS, tagger="attention", types=type_model, type_tagger="full")
    with local_executor(*recipe_for(options), Hardware(device="cpu", precision="fp32")) as alone:
        expected = spans(alone)
    before = set(psutil.Process().children())
    with local_executor(
        *recipe_for(options), Hardware(device="cpu", precision="fp32", workers=2)
    ) as fed:
        assert spans(fed) == expected
        assert fed.device_usage()[0].requests == 2 * len(BATCHES)
        children = set(psutil.Process().children()) - before
        [device] = [c for c in children if any("libtorch" in m.path for m in c.memory_maps())]
        assert len(children) == 3
        device.kill()
        assert spans(fed) == expected


@pytest.mark.torch
def test_enrich_through_a_device_and_a_fault_in_loading_it(embedded):
    documents = embedded.add(corpus(30))
    command = ["enrich", embedded.name, *embedded.flags, "--tagger", "attention", "--workers", 2]
    command += ["--field", "title", "--field", "abstract", "--device"]
    assert "There is no device cuda:63" in run(*command, "cuda:63", code=2).stderr
    embedded.assert_untouched(documents)
    run(*command, "cpu")
    embedded.assert_enriched(documents)


@pytest.mark.torch
def test_requests_that_wait_together_run_together_and_get_their_own_answers(shipped):
    process = DeviceServer(shipped, ["fast"], Hardware(device="cpu"))
    networks = [RemoteNetwork("fast", process.address) for _ in range(6)]
    requests = [np.random.default_rng(n).integers(60, size=(900 * n + 9, 8)) for n in range(6)]
    for request in requests:
        request[0] = request[-7:] = -1
    expected = [networks[0]([request]) for request in requests]
    with ThreadPoolExecutor(6) as threads:
        found = list(threads.map(lambda network, own: network([own]), networks, requests))
    for own, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(own[1:-7], wanted[1:-7], atol=1e-3)
    assert process.usage().requests == 12 > process.usage().runs


def test_shared_arrays_grow_from_either_end():
    with open("shared", "w+b") as first, open("shared", "r+b") as second:
        here, there = SharedArrays(first), SharedArrays(second)
        for writer, reader, size in ((here, there, 0), (there, here, 10**6), (here, there, 10**7)):
            arrays = [np.arange(3, dtype=np.int8), np.arange(size, dtype=np.float32).reshape(-1, 2)]
            for found, array in zip(reader.read(writer.write(arrays)), arrays, strict=True):
                np.testing.assert_array_equal(found, array, strict=True)


@pytest.mark.torch
def test_auto_takes_a_gpu_only_where_it_helps_and_says_so(monkeypatch):
    monkeypatch.setattr(placing, "_first_gpu", lambda note: "a test card")
    monkeypatch.setattr(placing, "usable_cores", lambda: 4)
    fast, attention = (
        recipe_for(RecipeOptions(fields="t", tagger=t)) for t in ("fast", "attention")
    )
    notes = []
    assert (with_device(*fast, Hardware(), notes.append).device, notes) == ("cpu", [])
    assert with_device(*attention, Hardware(precision="int8"), notes.append).device == "cpu"
    chosen = with_device(*attention, Hardware(), notes.append)
    assert place_workers(*attention, chosen) == (["cuda:0"] * 4, ("attention",))
    assert notes == ['Using the GPU cuda:0 (a test card). `device="cpu"` leaves it alone.']
    assert place_workers(*fast, Hardware(device="cuda:0,cuda:1")) == (
        ["cuda:0", "cuda:1"] * 2,
        ("fast",),
    )
