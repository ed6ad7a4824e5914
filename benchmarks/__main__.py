"""Runs the benchmarks and prints a Markdown table for each."""

import argparse
import compileall
import importlib
import importlib.util
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As the command line has it; PyTorch is not affected.

MODULES = {  # Each one's sections. `gpu` stands apart, since it needs none of their packages.
    "accuracy": "accuracy peers",
    "languages": "languages language_spans detection language_speed detection_cost",
    "speed": "speed stages long_documents",
    "adapting": "training listings keywords acter",
    "topics": "topics areas term_counts",
    "ranking": "ranking",
    "subjects": "subjects large_thesaurus",
    "attention": "attention attention_memory",
    "server": "walkthrough server stores faults",
    "scale": "million million_embedded",
    "ingest": "ingest",
    "trends": "emerging browsing",
    "typed": "types_folds types_default types_speed types_bilstm",
    "ablation": "ablation",
}
SECTIONS = {name: module for module, names in MODULES.items() for name in names.split()}


def printed(name, rows):
    print(f"\n## {name}\n", flush=True)
    kept = []
    for row in rows:
        if not kept:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        kept.append(row)
        cells = (
            "" if v is None else f"{v:,}" if isinstance(v, int) else str(v) for v in row.values()
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    return kept


def run_sections(chosen, scratch):
    from benchmarks import chart
    from benchmarks.bench import Bench

    with ExitStack() as resources:
        device = options.device or "cpu"
        bench = Bench(options.data.resolve(), scratch, options.spacy_model, device, resources)
        bench.annif_python, tables = options.annif_python, {}
        for name in chosen:
            section = getattr(importlib.import_module(f"benchmarks.{SECTIONS[name]}"), name)
            tables[name] = printed(name, section(bench))
    if {"accuracy", "peers", "speed"} <= tables.keys():
        chart.draw(tables["accuracy"] + tables["peers"], tables["speed"], options.chart)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"gpu alone, or by default: {', '.join(SECTIONS)}")
parser.add_argument("--data", type=Path, default=Path(), help="the folder of corpora")
parser.add_argument("--spacy-model", default="en_core_web_sm", help="its name or folder")
parser.add_argument("--annif-python", help="a Python that has annif[omikuji,yake]")
parser.add_argument("--device", help="default: cpu, and for the section gpu the first GPU")
parser.add_argument("--chart", default="docs/accuracy-speed.png")
options = parser.parse_args()
chosen = options.sections or list(SECTIONS)
if chosen != ["gpu"]:
    if unknown := set(chosen) - set(SECTIONS):
        parser.error(
            "gpu runs alone" if "gpu" in unknown else f"there is no section {min(unknown)}"
        )
    if not (options.data / "acl").is_dir():
        parser.error(f"{options.data} lacks the corpora that docs/benchmarks.md lists")
if {"peers", "speed"} & set(chosen) and not (
    Path(options.spacy_model).exists() or importlib.util.find_spec(options.spacy_model)
):
    parser.error("the peers need spaCy's model: .venv/bin/python -m spacy download en_core_web_sm")

for folder in ("ucphrase_index", "cli"):  # An install does this, and did for the peers.
    compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
with tempfile.TemporaryDirectory() as scratch:
    if chosen == ["gpu"]:
        from benchmarks.gpu import gpu

        printed("gpu", gpu(Path(scratch), options.device))
    else:
        run_sections(chosen, Path(scratch))
