"""Checks the bulk pass on a GPU, in under ten minutes. It needs no network, server or data.

With no GPU, the CPU stands in as the device, which shows the host's share and nothing of a GPU.
"""

import json
import os
import sys
import time
from dataclasses import replace
from typing import NamedTuple

os.environ["HF_HUB_OFFLINE"] = "1"

import numpy as np
import psutil
import torch

from benchmarks import made_up
from ucphrase_index._analysis.words import Splitter
from ucphrase_index._base.options.enriching import Hardware
from ucphrase_index._base.parallel import BATCH_DOCUMENTS, batches, in_order, usable_cores
from ucphrase_index._execution.device_server import MAX_JOINED_REQUESTS, DeviceUsage
from ucphrase_index._execution.process_executor import ProcessExecutor, local_executor
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._pipeline.device_placement import Placement, torch_networks
from ucphrase_index._pipeline.enricher import Enricher
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._tagging.registry import load_network
from ucphrase_index._tagging.torch.devices import find_device

SECONDS, COMPARED, MAX_SLICE_DOCUMENTS = 15, 60, 120_000


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float  # Of every process.
    usage: DeviceUsage


def gpu(scratch, device=None):
    device = device or str(find_device("auto"))
    hardware, shipped = Hardware(device=device, workers=max(2, usable_cores())), Model.named(None)
    name = torch.cuda.get_device_name(hardware.devices[0]) if hardware.on_gpu else "the CPU"
    print(f"On {name}, with {hardware.workers} workers.", file=sys.stderr)
    documents = made_up.abstracts(min(MAX_SLICE_DOCUMENTS, 8000 * hardware.workers))
    words = Splitter(shipped.lexicon).split([text.value for own in documents[:20] for text in own])
    attending, is_real = made_up.with_encoder(shipped, scratch / "encoder", words)
    for tagger, model, weights in (
        ("fast", shipped, "real"),
        ("attention", attending, "real" if is_real else "made up"),
        ("full types", made_up.with_types(shipped, words), "made up"),
    ):
        recipe = Recipe(model=model.id, tagger=tagger.replace("full types", "fast"), fields=())
        row = _measured(model, recipe, hardware, documents)
        yield {"tagger": tagger, "weights": weights, **row}


def _measured(model, recipe, hardware, documents):
    names, devices = torch_networks(model, recipe, on_gpu=True), hardware.devices
    layout = Placement([devices[n % len(devices)] for n in range(hardware.workers)], names)
    warming = documents[: BATCH_DOCUMENTS * hardware.workers * (8 if hardware.on_gpu else 1)]
    with ProcessExecutor(model, recipe, hardware, layout, print) as workers:
        workers.warm_up()
        found = [json.loads(r.data) for r in workers.enrich(documents[-COMPARED:]).result()]
        rate = len(warming) / _timed(workers, warming).seconds
        timed = documents[len(warming) :][: max(len(warming), int(SECONDS * rate))]
        fed = _timed(workers, timed)
    plain = replace(model, types=None), replace(recipe, tagger="fast")
    with local_executor(*plain, replace(hardware, device="cpu")) as workers:
        workers.warm_up()
        _timed(workers, warming)
        on_cpu = _timed(workers, timed)
    # On a GPU, all that the device's process does is the host's work too.
    host = fed.cpu_seconds - (0 if hardware.on_gpu else fed.usage.cpu_seconds)
    exact = Enricher(model, recipe, Hardware(device="cpu", precision="fp32"))
    joined = documents[: BATCH_DOCUMENTS * MAX_JOINED_REQUESTS if hardware.on_gpu else COMPARED]
    return {
        "agreement with the CPU": _agreement(found, exact.enrich(documents[-COMPARED:])),
        "documents/s": round(len(timed) / fed.seconds),
        "networks alone": round(_networks_alone(model, recipe, hardware, names, joined)),
        "device busy": f"{fed.usage.busy_seconds / len(devices) / fed.seconds:.0%}",
        "host ms a document": round(1000 * host / len(timed), 2),
        "against the fast tagger's whole time": round(host / on_cpu.cpu_seconds, 2),
        "the fast tagger on the CPU, documents/s": round(len(timed) / on_cpu.seconds),
    }


def _timed(workers, documents):
    def clocks():
        family = [own := psutil.Process(), *own.children()]
        usage = np.sum([DeviceUsage(), *workers.device_usage()], 0)
        return np.array([time.perf_counter(), sum(sum(p.cpu_times()[:2]) for p in family), *usage])

    before = clocks()
    for _ in in_order(workers.enrich, batches(documents, BATCH_DOCUMENTS), workers.queue_depth):
        pass
    seconds, cpu_seconds, *usage = (clocks() - before).tolist()
    return Timing(seconds, cpu_seconds, DeviceUsage(*usage))


def _networks_alone(model, recipe, hardware, names, documents):
    """Documents a second on one device, with requests that were made beforehand."""
    networks, requests = {name: load_network(name, model, hardware) for name in names}, {}

    def noting(name):
        def run(request):
            requests[name] = request
            return networks[name](request)

        run.tokenizer = networks[name].tokenizer
        return run

    Enricher(model, recipe, hardware, {name: noting(name) for name in names}).analyse(documents)
    started, rounds = time.perf_counter(), 0
    while time.perf_counter() - started < 3:
        rounds += 1
        for name, request in requests.items():
            networks[name](request)
    return rounds * len(documents) / (time.perf_counter() - started)


def _agreement(found, expected):
    """F1 of the spans, or of the typed ones if there are any."""
    name = "typed_spans" if "typed_spans" in expected[0] else "spans"
    ours, theirs = (
        {
            (n, s["field"], s["start"], s["end"], s.get("type"))
            for n, e in enumerate(own)
            for s in e[name]
        }
        for own in (found, expected)
    )
    return round(200 * len(ours & theirs) / (len(ours) + len(theirs)), 1) if theirs else None
