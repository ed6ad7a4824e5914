"""A GPU that does not work or runs out of memory. Those faults are staged on the CPU."""

import http.server
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch

from tests.labelled import labelled_records
from tests.support import corpus, write_lines
from ucphrase_index import ModelError, UsageError, train_types
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._tagging.fast import FastTagger, fast_parts
from ucphrase_index._tagging.passages import Passages
from ucphrase_index._tagging.registry import load_network
from ucphrase_index._tagging.torch import batches, devices, fast
from ucphrase_index._training.types import trainer

has_gpu = torch.cuda.is_available()
CPU = torch.device("cpu")


@pytest.mark.skipif(has_gpu, reason="the GPU of this machine works")
def test_a_gpu_that_cannot_run_a_kernel_is_passed_over_or_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    notes = []
    assert devices.find_device("auto", notes.append) == CPU
    assert "cannot run on the GPU" in notes[0]
    with pytest.raises(UsageError, match="cannot run on cuda"):
        devices.find_device("cuda")


@pytest.mark.parametrize(("count", "after"), [(3, 4096), (256, 2048)])
def test_one_failure_at_most_halves_the_budget_and_it_grows_back(monkeypatch, count, after):
    def use(batch):
        if failures:
            raise failures.pop()
        return len(batch.chosen)

    monkeypatch.setattr(batches, "FIXED_ON", ("cpu",))
    batcher, failures = batches.PassageBatcher(CPU, {"cpu": 4096}, 8), [torch.OutOfMemoryError()]
    ones = np.ones(count, np.int64)
    passages = Passages(ids=ones, sizes=ones, cases=ones, lengths=ones)
    assert (sum(batcher.each(passages, use)), batcher.budget) == (count, after)
    for _ in range(50):
        list(batcher.each(passages, use))
    assert batcher.budget == 4096


def test_the_fast_tagger_takes_smaller_blocks_when_memory_runs_out(shipped, splitter, monkeypatch):
    def cramped(self, codes):
        if len(codes) > limit:
            raise torch.OutOfMemoryError
        return block(self, codes)

    words = splitter.split([document["abstract"] for document in corpus(40).values()])
    tagger = FastTagger(*fast_parts(shipped), load_network("fast", shipped, Hardware(device="cpu")))
    expected, block, limit = tagger.score(words).phrase, fast.FastNetwork._block, 256
    monkeypatch.setattr(fast, "_BLOCKS", {"cpu": (256, 8192)})
    monkeypatch.setattr(fast.FastNetwork, "_block", cramped)
    np.testing.assert_allclose(tagger.score(words).phrase, expected, atol=1e-3)
    limit = 1
    with pytest.raises(ModelError, match="no memory left"):
        tagger.score(words)


def full_gpu(name, *_):
    if name != "cpu":
        raise torch.OutOfMemoryError
    return CPU


def test_a_network_that_does_not_fit_the_gpu_is_loaded_on_the_cpu(shipped, monkeypatch, caplog):
    monkeypatch.setattr(fast, "find_device", full_gpu)
    assert load_network("fast", shipped, Hardware(device="cuda:0"))._device == CPU
    assert "cuda:0 ran out of memory" in caplog.text


def test_training_asks_for_deterministic_kernels_and_outlives_a_full_gpu(monkeypatch):
    class TrainedError(Exception):
        pass

    def train(*given):
        tries.append((given[-2].device, torch.are_deterministic_algorithms_enabled()))
        full_gpu(given[-2].device)
        raise TrainedError

    tries = []
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(trainer, "find_device", lambda *_: torch.device("cuda:0"))
    monkeypatch.setattr(trainer, "_train", train)
    with pytest.raises(TrainedError):
        train_types(write_lines("a.jsonl", labelled_records(30)), out="model")
    assert tries == [("cuda:0", True), ("cpu", False)]


@pytest.mark.skipif(not has_gpu, reason="there is no CUDA device")
def test_one_seed_gives_one_model_on_cuda():
    labels = write_lines("a.jsonl", labelled_records(100))
    assert len({train_types(labels, out=out, device="cuda").model_id for out in "ab"}) == 1


def test_the_model_hub_is_told_nothing_about_the_machine(tmp_path):
    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            agents.append(self.headers["user-agent"])
            self.send_error(404)

        do_GET = do_HEAD

    agents, hub = [], http.server.HTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    program = """import huggingface_hub.constants
from ucphrase_index._tagging.torch.checkpoint import Checkpoint
Checkpoint("some/encoder")"""
    env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=env, capture_output=True)
    hub.shutdown()
    assert agents
    assert not any("torch/" in agent for agent in agents)
