"""Runs the benchmarks and prints a Markdown table for each."""

import argparse
import importlib.util
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As the command line has it; PyTorch is not affected.

from benchmarks import (
    ablation,
    accuracy,
    adapting,
    attention,
    chart,
    ingest,
    server,
    speed,
    subjects,
    topics,
    trends,
    typed,
)
from benchmarks.bench import Bench

SECTIONS = {
    section.__name__: section
    for section in (
        *(accuracy.accuracy, accuracy.peers, speed.speed, speed.stages),
        *(speed.long_documents, speed.models, accuracy.french),
        *(adapting.training, adapting.keywords, adapting.acter),
        *(topics.topics, topics.term_counts),
        *(subjects.subjects, subjects.large_thesaurus),
        *(attention.attention, attention.attention_memory),
        *(server.walkthrough, server.server, server.faults),
        *(ingest.ingest, trends.emerging, trends.browsing),
        *(typed.types_default, typed.types_speed, typed.types_bilstm, ablation.ablation),
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
parser.add_argument("--spacy-model", default="en_core_web_sm", help="its name or folder")
parser.add_argument("--annif-python", help="a Python that has annif[yake,stwfsa]")
parser.add_argument("--device", default="cpu")
parser.add_argument("--chart", default="docs/accuracy-speed.png")
options = parser.parse_args()
chosen = options.sections or list(SECTIONS)
if unknown := set(chosen) - set(SECTIONS):
    parser.error(f"there is no section {min(unknown)}")
if not (options.data / "acl").is_dir():
    parser.error(f"{options.data} lacks the corpora that docs/benchmarks.md lists")
if {"peers", "speed"} & set(chosen) and not (
    Path(options.spacy_model).exists() or importlib.util.find_spec(options.spacy_model)
):
    parser.error("the peers need spaCy's model: .venv/bin/python -m spacy download en_core_web_sm")

tables = {}
with tempfile.TemporaryDirectory() as scratch, ExitStack() as resources:
    bench = Bench(
        options.data.resolve(), Path(scratch), options.spacy_model, options.device, resources
    )
    bench.annif_python = options.annif_python
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        rows = tables[name] = []
        for row in SECTIONS[name](bench):
            if not rows:
                print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
            rows.append(row)
            cells = (
                "" if v is None else f"{v:,}" if isinstance(v, int) else str(v)
                for v in row.values()
            )
            print(f"| {' | '.join(cells)} |", flush=True)
if {"accuracy", "peers", "speed"} <= tables.keys():
    chart.draw(tables["accuracy"] + tables["peers"], tables["speed"], options.chart)
