"""What the benchmarks share: data, scratch space, and timing a command with all its processes."""

import gzip
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil

PRODUCT = [sys.executable, "-m", "ucphrase_index"]
FIELDS = ["--field", "title", "--field", "abstract"]


@dataclass
class Run:
    seconds: float
    peak_mb: int  # The summed proportional set size of the process and its children.
    output: Path

    def json(self):
        return json.loads(self.output.read_text())

    def lines(self):
        with self.output.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]


@dataclass
class Bench:
    data: Path
    scratch: Path
    spacy_model: str
    device: str

    def records(self, name):
        with gzip.open(self.data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    @cached_property
    def abstracts(self):
        """All of them, in a seeded random order."""
        years = sorted(path.name.split(".")[0] for path in self.data.glob("acl/*.jsonl.gz"))
        records = [record for year in years for record in self.records(f"acl/{year}")]
        random.Random(1).shuffle(records)
        return records

    def file(self, records):
        with tempfile.NamedTemporaryFile(
            "w", dir=self.scratch, suffix=".jsonl", delete=False
        ) as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return file.name

    def product(self, *arguments):
        return self.run(*PRODUCT, *arguments)

    def report(self, *arguments):
        return self.product(*arguments, "--format", "json").json()

    def peer(self, name, file, *options):
        return self.run(
            sys.executable,
            "-m",
            "benchmarks.peers",
            name,
            file,
            "--spacy-model",
            self.spacy_model,
            *options,
        )

    def run(self, *command):
        output, log, peak = Path(self.file([])), self.scratch / "log", 0
        with output.open("wb") as out, log.open("wb") as errors:
            started = time.perf_counter()
            process = psutil.Popen(list(map(str, command)), stdout=out, stderr=errors)
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_full_info().pss for member in family))
                with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                    process.wait(0.3)
            seconds = time.perf_counter() - started
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{log.read_text()[-3000:]}")
        return Run(seconds, round(peak / 1e6), output)
